"""Scores one run against its question's key."""

from collections.abc import Sequence

from veredas_desktop.domain.evaluations import Question, Score, Verdict
from veredas_desktop.domain.findings import Finding
from veredas_desktop.domain.runs import Run, RunStatus
from veredas_desktop.evaluation.agreement_with_key import asserts_a_value, figure_stated, holds, number_in


def score(question: Question, run: Run) -> Score:
    # The machine's own findings, even if a person has reviewed them since.
    findings = [f.original or f for f in run.findings if "not_chosen" not in f.flags and not f.added_by]
    citations = [citation for finding in findings for citation in finding.citations]
    located = [citation for citation in citations if citation.located]
    # Identical files are read once, so any copy stands for the others.
    by_path = {entry.path: entry for entry in run.coverage.documents}
    expected = {by_path[path].sha256: by_path[path].doc for path in question.expected_docs}
    cited = {by_path[c.path].sha256: by_path[c.path].doc for c in located if c.path}
    agrees = _agrees(question, run, [finding for finding in findings if finding.located], len(cited))
    if not expected:
        verdict = _without_an_answer(question, run, findings, agrees)
    elif not cited and agrees and question.expected_answer:
        verdict = Verdict.NO_EVIDENCE
    elif cited.keys() != expected.keys():
        verdict = Verdict.WRONG_DOCUMENTS
    else:
        verdict = Verdict.RIGHT if agrees else Verdict.WRONG_ANSWER
    return Score(
        verdict=verdict,
        status=run.status,
        found=tuple(doc for content, doc in expected.items() if content in cited),
        missed=tuple(doc for content, doc in expected.items() if content not in cited),
        extra=tuple(doc for content, doc in cited.items() if content not in expected),
        citations=len(citations),
        located=len(located),
        usd=run.spend.usd,
        seconds=run.seconds,
    )


def _without_an_answer(question: Question, run: Run, findings: Sequence[Finding], agrees: bool) -> Verdict:
    said = [run.conclusion or "", *(finding.statement for finding in findings if not finding.searched)]
    if any(f.citations for f in findings) or any(asserts_a_value(text, question.question) for text in said):
        return Verdict.INVENTED
    if run.status is not RunStatus.COMPLETE:
        return Verdict.UNFINISHED
    if agrees:
        return Verdict.RIGHT
    # The fixed mode has no words of its own for "there is none": an empty table says it.
    says_none = not run.free and figure_stated(question.expected_answer or "", "") == 0
    return Verdict.RIGHT if says_none else Verdict.WRONG_ANSWER


def _agrees(question: Question, run: Run, findings: Sequence[Finding], documents: int) -> bool:
    """In free code the answer is the model's conclusion; in the fixed mode, the table of findings."""
    expected = question.expected_answer
    if expected is None:
        return True
    number = number_in(expected)
    if run.free:
        said = run.conclusion or ""
        return holds(said, expected) if number is None else figure_stated(said, question.question) == number
    counts = {"findings": len(findings), "documents": documents}
    count = counts.get(question.counted, sum(finding.state == question.counted for finding in findings))
    if number is not None and question.kind == "counting":
        return count == number
    texts = (text for finding in findings for text in _texts(finding, only_values=number is not None))
    return (question.kind is None and count == number) or any(holds(text, expected) for text in texts)


def _texts(finding: Finding, *, only_values: bool) -> list[str]:
    """A bare number must be a value: in a subject it could be an item's own number."""
    fields = [field for field in finding.fields if not (only_values and field.name == "subject")]
    values = [text for field in fields for text in (field.text, field.value) if text]
    return values if only_values else [finding.statement, *values]
