"""What became of every document, what the run may have missed, and what has changed since."""

from collections.abc import Iterator

from veredas_desktop.domain.coverage import Covered, Outcome
from veredas_desktop.domain.samples import Sample
from veredas_desktop.i18n.language import Language
from veredas_desktop.i18n.review_wording import act_text, change_text, sample_lines, sampled_text
from veredas_desktop.review.papers import account
from veredas_desktop.review.papers.paper import Paper
from veredas_desktop.review.papers.typesetting import parts
from veredas_desktop.review.papers.typesetting.blocks import Block, Style, Words
from veredas_desktop.review.papers.typesetting.parts import paragraph, subheading, table

_MOST_FILTERED_OUT = 500
_HASH = Style("cour", 7.5)
_ORDER = (
    Outcome.READ,
    Outcome.PARTLY_READ,
    Outcome.NOT_READ,
    Outcome.UNREADABLE,
    Outcome.FILTERED_OUT,
    Outcome.DUPLICATE,
    Outcome.OUT_OF_SCOPE,
)


def coverage(paper: Paper, words: Language) -> Iterator[Block]:
    run, counts = paper.run, paper.run.coverage.counts
    rows: list[tuple[parts.Text, ...]] = [
        (words(f"outcome.{outcome}"), words(f"paper.means_{outcome}"), words.number(counts[outcome]))
        for outcome in _ORDER
        if not (paper.site and outcome is Outcome.OUT_OF_SCOPE)
    ]
    total = words("paper.total"), "", words.number(len(run.coverage.documents))
    rows.append(tuple(Words(text, parts.SMALL_BOLD) for text in total))
    yield from table([(words("paper.outcome"), 3), ("", 10), (words("paper.documents"), 2)], rows, right=(2,))
    yield subheading(words("paper.gaps"))
    gaps = [*run.coverage.unreadable, *run.coverage.having(Outcome.NOT_READ, Outcome.PARTLY_READ)]
    if gaps := list({entry.doc: entry for entry in gaps}.values()):
        columns = [(words("column.document"), 6), (words("paper.outcome"), 2), (words("column.reason"), 7)]
        yield from table(
            columns, ((e.path, words(f"outcome.{e.outcome}"), account.gap(e, words)) for e in gaps)
        )
    else:
        yield paragraph(words("paper.no_gaps"))
    if not paper.site:
        yield subheading(words("paper.samples"))
        for sample in run.samples:
            yield from _sample(sample, words)
        yield (
            paragraph(words("paper.how_drawn"), parts.SMALL_MUTED)
            if run.samples
            else paragraph(words("paper.no_sample"))
        )
    if run.changes:
        yield subheading(words("paper.changes"))
        yield from parts.numbered(change_text(change, words) for change in run.changes)


def _sample(sample: Sample, words: Language) -> Iterator[Block]:
    drawn, *results = sample_lines(sample, words)
    yield paragraph(drawn, with_next=True)
    yield paragraph(" ".join(results), parts.BOLD, before=0, with_next=True)
    rows = (
        (
            item.path,
            sampled_text(item, words),
            "\n".join(filter(None, (f"{c.by}, {words.moment(c.at)}", c.note))) if (c := item.check) else "",
        )
        for item in sample.items
    )
    yield from table(
        [(words("column.document"), 7), (words("paper.result"), 3), (words("paper.checked_by"), 5)], rows
    )


def addenda(paper: Paper, words: Language) -> Iterator[Block]:
    yield paragraph(words("paper.addenda_intro"), before=6, with_next=True)
    signatures = paper.run.signatures
    rows = (
        (
            f"{words.moment(act.at)}\n{act.by}",
            act_text(act, words),
            signatures[act.signatures].by
            if act.signatures < len(signatures)
            else Words(words("paper.unsigned"), parts.ALARM._replace(size=8)),
        )
        for act in paper.run.addenda
    )
    yield from table(
        [(words("column.when"), 3), (words("column.what"), 9), (words("paper.signed_by"), 3)], rows
    )


def documents(paper: Paper, words: Language) -> Iterator[Block]:
    entries = list(paper.documents.values())
    cited = {doc for finding in paper.run.findings for doc in finding.documents}
    passed_over = {e.doc for e in entries if e.outcome is Outcome.FILTERED_OUT and e.doc not in cited}
    yield paragraph(words("paper.documents_intro"), before=6, with_next=True)
    if len(passed_over) > _MOST_FILTERED_OUT:
        yield paragraph(words("paper.documents_left_out", count=len(passed_over)), with_next=True)
        entries = [entry for entry in entries if entry.doc not in passed_over]

    def row(entry: Covered) -> tuple[parts.Text, ...]:
        named = Words(f"{entry.path}\n", parts.SMALL), Words(entry.sha256, _HASH)
        return named, entry.site or "—", words(f"outcome.{entry.outcome}")

    columns = [
        (words("paper.document_and_hash"), 10),
        (words("column.site"), 2.7),
        (words("paper.outcome"), 2.6),
    ]
    yield from table(columns, map(row, entries))
