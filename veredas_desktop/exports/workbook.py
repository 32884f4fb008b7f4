"""A run as an XLSX workbook: a summary, and a table each for findings, citations, coverage and review."""

from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

from veredas_desktop.domain.coverage import Outcome
from veredas_desktop.domain.findings import Finding
from veredas_desktop.domain.messages import message
from veredas_desktop.domain.progress import CancelToken, OnProgress, Progress
from veredas_desktop.exports import account
from veredas_desktop.exports.account import Snapshot
from veredas_desktop.exports.cells import Book, Value, typed, written_book
from veredas_desktop.i18n import review_wording, wording
from veredas_desktop.i18n.custody_wording import checked_text
from veredas_desktop.i18n.language import Language

Row = Sequence[Value]

# Each column's title, and its greatest width in characters.
_FINDINGS = {
    "paper.number": 6,
    "column.site": 28,
    "own_field.state": 26,
    "own_field.statement": 60,
    "paper.decision": 13,
}
_FINDINGS_AFTER_FIELDS = {
    "workbook.by": 20,
    "column.when": 19,
    "column.reason": 36,
    "paper.original": 40,
    "workbook.review": 60,
    "paper.reasoning": 150,
    "workbook.warnings": 50,
    "column.document": 45,
    "column.page": 8,
    "column.id": 22,
}
_CITATIONS = {
    "paper.finding": 8,
    "workbook.citation": 8,
    "paper.decision": 13,
    "column.document": 50,
    "column.page": 8,
    "workbook.cell": 16,
    "column.status": 22,
    "workbook.quote": 90,
    "workbook.confidence": 10,
    "workbook.warnings": 50,
    "workbook.hash": 76,
}
_COVERAGE = {
    "column.document": 62,
    "column.site": 28,
    "paper.outcome": 20,
    "column.reason": 60,
    "workbook.findings": 10,
    "workbook.hash": 76,
    "column.id": 22,
}
_VERDICTS = {"column.document": 62, "paper.verdict": 18, "paper.findings": 30}
_REVIEW = {
    "column.when": 19,
    "workbook.by": 22,
    "paper.finding": 8,
    "column.what": 110,
    "workbook.addendum": 14,
}
_FACTS = {"column.site": 28, **account.FACT_COLUMNS, "column.when": 19, "workbook.findings": 30}
_SAMPLES = {
    "workbook.sample": 8,
    "column.document": 62,
    "paper.result": 18,
    "workbook.by": 22,
    "column.when": 19,
    "workbook.note": 60,
}


def write_workbook(
    snapshot: Snapshot, file: Path, words: Language, on_progress: OnProgress, cancel: CancelToken
) -> None:
    on_progress(Progress(message("workbook.writing")))
    run, stamp = snapshot.run, account.stamp(snapshot, words)
    banner = " · ".join(filter(None, (stamp, snapshot.site and words("extract.stamp"), run.id)))
    with written_book(file, words, banner, cancel, on_progress) as book:
        _fill(book, snapshot, words)


def _fill(book: Book, snapshot: Snapshot, words: Language) -> None:
    def titled(columns: dict[str, int]) -> list[tuple[str, int]]:
        return [(words(code), width) for code, width in columns.items()]

    run = snapshot.run
    book.facts(words("workbook.summary"), _summary(snapshot, words))
    names = list(dict.fromkeys(field.name for finding in run.findings for field in finding.fields))
    fields = [(wording.field_name(name, words), 45 if name == "subject" else 28) for name in names]
    columns = [*titled(_FINDINGS), *fields, *titled(_FINDINGS_AFTER_FIELDS)]
    book.table(
        words("workbook.findings"), columns, (_finding(*pair, names, words) for pair in snapshot.inside)
    )
    if snapshot.outside:
        rows = ([*_finding(n, f, names, words), account.why_outside(f, words)] for n, f in snapshot.outside)
        book.table(words("paper.outside"), [*columns, (words("paper.why_outside"), 24)], rows)
    if run.result.documents:
        book.table(words("paper.documents"), titled(_VERDICTS), account.verdicts(snapshot, words))
    book.table(words("workbook.citations"), titled(_CITATIONS), _citations(snapshot, words))
    book.table(words("paper.coverage"), titled(_COVERAGE), _coverage(snapshot, words))
    if run.facts:
        book.table(words("handover.facts"), titled(_FACTS), _facts(snapshot, words))
    if run.acts:
        book.table(words("workbook.review"), titled(_REVIEW), _review(snapshot, words))
    if run.samples:
        book.table(words("workbook.samples"), titled(_SAMPLES), _samples(snapshot, words))


def _summary(snapshot: Snapshot, words: Language) -> Iterator[tuple[str, Value]]:
    run = snapshot.run
    yield account.title(snapshot, words), words("extract.notice") if snapshot.site else run.id
    yield words("paper.sign_off"), words(f"paper.standing_{snapshot.standing}")
    yield words("column.question"), run.request.question
    yield words("paper.models_answer" if run.conclusion else "paper.answer"), words.say(run.answer[0])
    yield from ((words("understood.not_applied"), text) for text in account.not_applied(snapshot, words))
    yield from (("", text) for text in account.grounds(snapshot, words))
    if conclusion := run.conclusion_by_reviewer:
        yield words("reviewed.conclusion"), conclusion.text
        yield "", account.concluded_by(conclusion, words)
    yield from ((words("workbook.caution"), text) for text in account.cautions(snapshot, words))
    yield words("paper.the_work"), " ".join(account.remarks(snapshot, words))
    yield words("paper.scope"), account.scope(run.request, words)
    yield from account.understood(snapshot, words)
    if len(run.result.groups) > 1:
        yield from ((f"{words('paper.total')}: {name}", count) for name, count in run.result.groups)
    yield words("paper.as_of"), run.request.as_of
    yield words("paper.asked"), run.started
    yield words("column.status"), words(f"run_status.{run.status}")
    standing = [finding for _, finding in snapshot.inside if finding.stands]
    yield words("workbook.standing"), len(standing)
    states = Counter(wording.state_name(finding.state, words) for finding in standing)
    yield from ((f"{words('workbook.findings')}: {state}", count) for state, count in states.items() if state)
    yield words("paper.rejected"), len(snapshot.inside) - len(standing)
    if snapshot.outside:
        yield words("paper.outside"), len(snapshot.outside)
    yield words("decision.undecided"), run.undecided
    for outcome, count in run.coverage.counts.items():
        if not (snapshot.site and outcome is Outcome.OUT_OF_SCOPE):
            yield f"{words('paper.documents')}: {words(f'outcome.{outcome}')}", count
    yield from (
        (words("workbook.sample"), " ".join(review_wording.sample_lines(s, words))) for s in run.samples
    )
    for sample in run.rest_samples:
        yield words("rest.title"), " ".join(review_wording.rest_sample_lines(sample, words))
    yield from account.method_facts(snapshot, words)
    yield from ((words("workbook.note_given"), words.say(note)) for note in snapshot.notes)
    yield from _cost(snapshot, words)
    yield from _signatures(snapshot, words)


def _cost(snapshot: Snapshot, words: Language) -> Iterator[tuple[str, Value]]:
    for role, model in account.models(snapshot, words):
        yield f"{words('column.model')}: {role}", model.name
        yield words("workbook.input_price"), model.input_price
        yield words("workbook.output_price"), model.output_price
    if not snapshot.site:
        yield words("workbook.cost"), snapshot.run.spend.usd
        yield words("workbook.ceiling"), snapshot.run.ceiling.limit.usd
        yield words("alternative.calls"), snapshot.run.spend.calls


def _signatures(snapshot: Snapshot, words: Language) -> Iterator[tuple[str, Value]]:
    for signature in snapshot.run.signatures:
        yield (
            words(f"paper.role_{signature.role}"),
            " · ".join(filter(None, (signature.by, signature.registration))),
        )
        yield words("column.when"), signature.at
        yield words("paper.fingerprint"), signature.fingerprint
        if checked := checked_text(signature, words):
            yield words("second.title"), checked.capitalize()
        if signature.reservation:
            yield words("paper.reservation"), signature.reservation
    yield words("paper.run"), snapshot.run.id
    yield words("paper.head"), snapshot.head
    yield words("paper.made"), snapshot.made
    yield words("workbook.time_zone"), account.time_zone(snapshot)


def _finding(number: int, finding: Finding, names: Sequence[str], words: Language) -> Row:
    values = {field.name: typed(field) for field in finding.fields}
    decision, first = finding.decision, next((c for c in finding.citations if c.located), None)
    return [
        *(number, finding.site, wording.state_name(finding.state, words), finding.statement),
        account.verdict(finding, words),
        *map(values.get, names),
        *((decision.by, decision.at, decision.reason) if decision else (None,) * 3),
        review_wording.title_of(finding.original, words) if finding.original else None,
        "\n".join(review_wording.review_lines(finding, words)),
        " ".join(wording.reasoning_of(finding, words)),
        "\n".join(account.doubts(finding, words)),
        *((first.path, first.page) if first else (None, None)),
        finding.id,
    ]


def _citations(snapshot: Snapshot, words: Language) -> Iterator[Row]:
    for number, finding in snapshot.numbered:
        for position, citation in enumerate(finding.citations, 1):
            entry, changed = snapshot.documents.get(citation.doc or ""), wording.differences(citation)
            warnings = [words(f"warning.{code}") for code in citation.warnings]
            warnings += [words("citation.differs", differences=changed)] * bool(changed)
            yield [
                *(
                    number,
                    position,
                    account.verdict(finding, words),
                    citation.path,
                    citation.page,
                    citation.cell,
                ),
                *(words(f"citation.{citation.status}"), citation.quote, citation.confidence),
                *("\n".join(warnings), entry.sha256 if entry else None),
            ]


def _coverage(snapshot: Snapshot, words: Language) -> Iterator[Row]:
    cited = Counter(doc for finding in snapshot.run.standing for doc in finding.documents)
    for doc, entry in snapshot.documents.items():
        outcome = account.outcome_name(entry, words)
        yield entry.path, entry.site, outcome, account.gap(entry, words), cited[doc], entry.sha256, doc


def _facts(snapshot: Snapshot, words: Language) -> Iterator[Row]:
    for fact, numbers in account.supplied_facts(snapshot):
        yield fact.site, *account.fact_texts(fact, words), fact.at, numbers


def _review(snapshot: Snapshot, words: Language) -> Iterator[Row]:
    for act in snapshot.run.acts:
        signed = act.signatures < len(snapshot.run.signatures)
        is_addendum = act.signatures and not act.is_second_review
        addendum = words("workbook.signed" if signed else "paper.unsigned") if is_addendum else None
        number = snapshot.numbers.get(act.finding.id) if act.finding else None
        yield act.at, act.by, number, review_wording.act_text(act, words), addendum


def _samples(snapshot: Snapshot, words: Language) -> Iterator[Row]:
    for sample in snapshot.run.samples:
        for item in sample.items:
            checked = (item.check.by, item.check.at, item.check.note) if item.check else (None,) * 3
            yield sample.number, item.path, review_wording.sampled_text(item, words), *checked
