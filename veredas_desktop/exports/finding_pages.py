"""The list of findings, and each one with its reasoning, its evidence and what people decided."""

from collections.abc import Container, Iterator, Sequence
from dataclasses import replace

from veredas_desktop.domain.findings import Citation, Finding
from veredas_desktop.domain.messages import Message
from veredas_desktop.domain.recipes import recipe_named, states
from veredas_desktop.domain.review import name_key
from veredas_desktop.exports import account
from veredas_desktop.exports.account import Snapshot
from veredas_desktop.exports.pictures import Exhibits
from veredas_desktop.exports.typesetting import parts
from veredas_desktop.exports.typesetting.blocks import ACCENT, ALERT, GREY, SHADE, Block, Row, Style, Words
from veredas_desktop.exports.typesetting.parts import SMALL, SMALL_BOLD, SMALL_MUTED, cell, paragraph
from veredas_desktop.i18n import wording
from veredas_desktop.i18n.language import Language
from veredas_desktop.i18n.review_wording import review_lines, title_of

_QUOTE = Style("tiit", 9, GREY)
_LISTED_CHARS = 240
_GRAVE = [name for name, state in states().items() if state.tone == "grave"]


def listing(
    numbered: Sequence[tuple[int, Finding]], in_full: Container[str], words: Language
) -> Iterator[Block]:
    """One line for each finding, which leads to its pages if it is among those set `in_full`."""
    findings = [finding for _, finding in numbered]

    def statement(finding: Finding) -> str:
        return finding.statement[:_LISTED_CHARS] + "…" * (len(finding.statement) > _LISTED_CHARS)

    def page(finding: Finding) -> parts.Text:
        return parts.page_of(finding.id) if finding.id in in_full else ""

    def source(finding: Finding) -> str:
        first = next((c for c in finding.citations if c.located and finding.id not in in_full), None)
        return f"{(first.path or '').rpartition('/')[2]}, {wording.place_of(first, words)}" if first else ""

    has_sites = len({finding.site for finding in findings}) > 1
    columns: list[tuple[str, float, Sequence[parts.Text]]] = [
        ("paper.number", 1.1, [str(number) for number, _ in numbered]),
        ("column.site", 2.7, [finding.site or "—" for finding in findings if has_sites]),
        (
            "own_field.state",
            2.5,
            [_state(f, words, SMALL) if wording.state_name(f.state, words) else "" for f in findings],
        ),
        ("paper.finding", 7, list(map(statement, findings))),
        ("paper.due", 2.1, [_due(finding, words) for finding in findings]),
        ("paper.why_outside", 2.5, [account.why_outside(f, words) if f.outside else "" for f in findings]),
        ("column.document", 4, list(map(source, findings))),
        (
            "paper.decision",
            2.2,
            ["" if f.outside and not f.decision else account.verdict(f, words) for f in findings],
        ),
        ("column.page", 1.3, list(map(page, findings))),
    ]
    columns = [column for column in columns if any(column[2])]
    rows = zip(*(texts for _, _, texts in columns), strict=True)
    right = [at for at, (code, _, _) in enumerate(columns) if code == "column.page"]
    yield from parts.table([(words(code), share) for code, share, _ in columns], rows, right)


def _due(finding: Finding, words: Language) -> str:
    """An obligation's due date, or the day on which a licence ends."""
    fields = {field.name: field for field in finding.fields}
    is_a_licence = "row" in fields and fields["row"].text == "validity"
    field = fields.get("expires" if is_a_licence else "due")
    return wording.field_value(field, words) if field else ""


def _state(finding: Finding, words: Language, style: Style) -> Words:
    grave = finding.state in _GRAVE and finding.stands
    return Words(
        wording.state_name(finding.state, words), Style("hebo", style.size, ALERT) if grave else style
    )


def superseded(snapshot: Snapshot, words: Language) -> Iterator[Block]:
    rows = (
        (title_of(f, words), "\n".join([wording.decision_text(f.decision, words), *review_lines(f, words)]))
        for f in snapshot.run.superseded
    )
    yield from parts.table([(words("paper.finding"), 3), (words("paper.decision"), 2)], rows)


class FindingPages:
    def __init__(self, snapshot: Snapshot, words: Language, exhibits: Exhibits) -> None:
        self._snapshot, self._words, self._exhibits = snapshot, words, exhibits
        self._names = {name_key(act.by): act.by for act in snapshot.run.acts if act.signatures}
        # The number of the finding under which each place was first shown.
        self._shown: dict[object, int] = {}

    def blocks(self, number: int, finding: Finding) -> Iterator[Block]:
        words = self._words
        name = words("paper.finding_number", number=number)
        plain = Style(size=10)
        heading = [Words(name, Style("hebo", 10, ACCENT))]
        for part in (_state(finding, words, plain), Words(finding.site or "", plain)):
            heading += [Words("  ·  ", plain), part] * bool(part.text)
        yield Row(
            (cell(heading, 4), cell(account.verdict(finding, words), 1, Style("hebo", 10), right=True)),
            padding=3.5,
            inset=6,
            fill=SHADE,
            before=16,
            with_next=True,
            anchor=finding.id,
            bookmark=(2, f"{number}. {' '.join(title_of(finding, words).split())[:90]}"),
        )
        continued = Row((cell(words("paper.continued", name=name), style=SMALL_MUTED),), padding=4)
        yield from (replace(block, head=continued) for block in self._body(number, finding))

    def _body(self, number: int, finding: Finding) -> Iterator[Block]:
        yield paragraph(finding.statement, parts.BOLD, with_next=True)
        yield from self._values(finding)
        yield from self._facts(finding)
        if finding.original:
            yield from self._correction(finding.original, finding)
        yield from parts.warnings(account.doubts(finding, self._words))
        for position, citation in enumerate(finding.citations, 1):
            yield from self._evidence(number, position, citation)

    def _values(self, finding: Finding) -> Iterator[Row]:
        """Each with the numbers of the citations that it comes from."""
        words, cells = self._words, []
        hidden = recipe_named(self._snapshot.run.request.recipe).hidden_fields
        for field in (field for field in finding.fields if field.name not in hidden):
            if field.text and not (field.name == "subject" and field.text in finding.statement):
                name, value = wording.field_name(field.name, words), wording.field_value(field, words)
                cited = "".join(f"[{at + 1}]" for at in sorted(field.citations) if len(finding.citations) > 1)
                texts = Words(f"{name}: ", SMALL_MUTED), Words(value, SMALL), Words(f" {cited}", SMALL_MUTED)
                cells.append(cell(texts, 2.28))
        for at in range(0, len(cells), 3):
            label = cell("" if at else words("paper.values"), 1, SMALL_MUTED)
            yield Row((label, *[*cells[at : at + 3], *[cell("", 2.28)] * 2][:3]), padding=1.2, with_next=True)

    def _facts(self, finding: Finding) -> Iterator[Row]:
        words, decision = self._words, finding.decision
        decided = wording.decision_text(decision, words)
        if decision and decision.reason and decision.reason not in decided:
            decided += f": {decision.reason}"
        decided += f" ({words.moment(decision.at)})" if decision else ""
        review = review_lines(finding.model_copy(update={"original": None}), words)
        ticks = self._snapshot.run.second_review.ticks
        checkers = (self._names[person] for person, checked in ticks.items() if finding.id in checked)
        review += [words("second.checked_by", by=name) for name in checkers]
        origin = [finding.id, *([words("paper.from_step", step=finding.step)] if finding.step else [])]
        if finding.agreement:
            origin.append(words("attempts.agree", **dict(finding.agreement)))
        facts: dict[str, parts.Text] = {
            "paper.reasoning": "\n".join(wording.reasoning_of(finding, words)),
            "paper.decision": "\n".join([decided, *review]),
            "paper.reference": " · ".join(origin),
        }
        for code, text in facts.items():
            if text:
                yield Row(
                    (cell(words(code), 1, SMALL_MUTED), cell(text, 7.11, SMALL)), padding=1.2, with_next=True
                )

    def _correction(self, original: Finding, corrected: Finding) -> Iterator[Block]:
        words = self._words

        def values(finding: Finding) -> dict[str, str]:
            fields = {
                wording.field_name(f.name, words): wording.field_value(f, words) for f in finding.fields
            }
            state = wording.state_name(finding.state, words)
            return {
                words("own_field.state"): state,
                **fields,
                words("own_field.statement"): finding.statement,
            }

        was, now = values(original), values(corrected)
        rows = [(name, was.get(name) or "—", now[name] or "—") for name in now if was.get(name) != now[name]]
        titles = (("paper.correction", 2), ("paper.original", 6), ("decision.correct", 6))
        yield from parts.table([(words(code), share) for code, share in titles], rows)

    def _evidence(self, number: int, position: int, citation: Citation) -> Iterator[Block]:
        words = self._words
        entry = self._snapshot.documents.get(citation.doc or "")
        place = wording.place_of(citation, words) if citation.located else ""
        where = f"[{position}] " + ", ".join(filter(None, (citation.path, place)))
        status = words(
            "paper.marked" if citation.located and not citation.quote else f"citation.{citation.status}"
        )
        digest = f" · SHA-256 {entry.sha256[:12]}…" if entry else ""
        caption = (Words(where, SMALL_BOLD), Words(f"  {status}{digest}", SMALL_MUTED))
        yield paragraph(caption, before=6, with_next=True)
        remarks = list(account.citation_remarks(citation, words))
        has_picture = citation.located and citation.extraction
        first = self._shown.setdefault((citation.extraction, citation.spans, citation.boxes), number)
        if has_picture and position > 1 and first != number:
            # Such as a table's head, which each of its rows cites.
            has_picture = False
            remarks.append(words("paper.shown_at", number=first))
        for exhibit in self._exhibits.of(citation) if has_picture else ():
            if isinstance(exhibit, Message):
                remarks.append(words.say(exhibit))
            else:
                yield replace(exhibit, with_next=True)
        quote = f"“{' '.join(citation.quote.split())}”" if citation.quote else ""
        text = [Words(quote, _QUOTE)] * bool(quote)
        text += [Words("\n" * bool(quote) + " ".join(remarks), Style(size=7.5, colour=GREY))] * bool(remarks)
        yield paragraph(text, before=1)
