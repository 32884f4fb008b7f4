"""Scores a run against its question's key, however the answer writes numbers and dates. No model judges."""

import re
from collections.abc import Iterator, Sequence
from decimal import Decimal
from typing import NamedTuple

from veredas_desktop.domain.evaluations import Question, Score, Verdict
from veredas_desktop.domain.findings import SAYS_NO, Finding
from veredas_desktop.domain.runs import Run, RunStatus
from veredas_desktop.text.dates import dates_in
from veredas_desktop.text.folding import fold
from veredas_desktop.text.numbers import COUNT_WORDS

# These are articles and pronouns too, so they are the answer only where it has no other figure.
_WEAK = {"um", "uma", "one", "nenhum", "nenhuma", "none"}
_DENIALS = {"nao", "nenhum", "nenhuma", "nada", "sem", "not", "none", "nothing", "cannot", "t"}
_BEFORE_A_TOTAL = {"dos", "das", "entre", "dentre", "among"}
_TOKEN = re.compile(r"(?P<number>(?:(?<![\w/])-)?\d+(?:[.,]\d+)*)|[^\W\d_]+")
_GROUPED = re.compile(r"-?[1-9]\d{0,2}(?:([.,])\d{3})(?:\1\d{3})*(?:(?!\1)[.,]\d+)?")
_IN_A_NAME = re.compile(r"(?:\w[-/]|[^\W\d])\Z")
_RANGE = re.compile(r"(?i)(?:entre|between) (\w+) (?:e|and) (\w+)|(?<![\w/-])(\d\d?)[-–](\d\d?)(?![\w/-])")
_CLAUSE_END = re.compile(r"[.;,!]\s(?!\d{4})|\n")
_WHAT_WAS_SEARCHED = ("document", "arquivo", "file", "page", "pagina")
_FIRST_YEAR = 1900


class _Token(NamedTuple):
    text: str
    # None for a word, and for digits that are part of a name, such as PM-01 or 412/2021.
    figure: Decimal | None = None
    weak: bool = False
    is_date: bool = False


def number_in(expected: str) -> Decimal | None:
    """The number, if that is all that the key says."""
    tokens = _tokens(expected)
    return tokens[0].figure if len(tokens) == 1 else None


def holds(text: str, expected: str) -> bool:
    """Whole words in order: "30 dias" is in "em 30 (trinta) dias", and not in "130 dias"."""
    wanted, given = (" ".join(token.text for token in _tokens(side)) for side in (expected, text))
    return f" {wanted} " in f" {given} " if wanted else expected.strip() in text


def figure_stated(answer: str, question: str) -> Decimal | None:
    """The first figure that is not the question's own, nor a total ("of the 8"). A hedge states none."""
    tokens = _tokens(_RANGE.sub(r"\g<1>\g<3> or \g<2>\g<4>", answer))
    own = list(_own_figures(tokens, _tokens(question)))
    at = next((at for at in own if not tokens[at].weak), own[0] if own else None)
    if at is None:
        return Decimal(0) if _denies(answer) else None
    is_hedged = at + 2 in own and tokens[at + 1].text in ("ou", "or", "a", "to")
    return None if is_hedged else tokens[at].figure


def asserts_a_value(answer: str, question: str) -> bool:
    """It gives a figure or a date of its own, in a clause before any that denies."""
    asked = _tokens(question)
    for clause in _CLAUSE_END.split(answer):
        if _denies(clause):
            return False
        tokens = [*_tokens(clause), _Token("")]
        own = (at for at in _own_figures(tokens, asked) if tokens[at].figure and not tokens[at].weak)
        if any(not tokens[at + 1].text.startswith(_WHAT_WAS_SEARCHED) for at in own):
            return True
        if any(token.is_date and token not in asked for token in tokens):
            return True
    return False


def _denies(answer: str) -> bool:
    words = [token.text for token in _tokens(answer)]
    # "No" is also Portuguese for "in the", so it counts only beside a word that is English alone.
    is_english = bool({"the", "is", "are", "was", "were", "found", "has", "have"}.intersection(words))
    return bool(_DENIALS.intersection(re.findall(r"\w+", fold(answer)))) or ("no" in words and is_english)


def _own_figures(tokens: list[_Token], asked: list[_Token]) -> Iterator[int]:
    question = f" {' '.join(token.text for token in asked)} "
    words = ["", "", *(token.text for token in tokens), ""]
    for at, token in enumerate(tokens):
        if token.figure is None:
            continue
        earlier, before, word, after = words[at : at + 4]
        echoes = [f" {before} {word} ", f" {word} {after} "] + [f" {word} "] * (token.figure >= _FIRST_YEAR)
        is_total = before in _BEFORE_A_TOTAL or (earlier, before) in (
            ("of", "the"),
            ("out", "of"),
            ("", "of"),
        )
        if not is_total and not any(echo in question for echo in echoes):
            yield at


def _tokens(text: str) -> list[_Token]:
    tokens: list[_Token] = []
    position = 0
    for start, end, day in dates_in(text):
        if start >= position:
            tokens += [*_plain_tokens(text[position:start]), _Token(day.isoformat(), is_date=True)]
            position = end
    return tokens + _plain_tokens(text[position:])


def _plain_tokens(text: str) -> list[_Token]:
    text = fold(text)
    tokens: list[_Token] = []
    for match in _TOKEN.finditer(text):
        if match["number"]:
            value = _decimal(match[0])
            is_name = _IN_A_NAME.search(text[max(match.start() - 2, 0) : match.start()])
            is_name = is_name or re.match(r"/\d", text[match.end() : match.end() + 2])
            tokens.append(_Token(match[0] if value is None else f"{value:f}", None if is_name else value))
        elif match[0] in COUNT_WORDS:
            _add_numeral(tokens, match[0])
        else:
            tokens.append(_Token(match[0]))
    return tokens


def _add_numeral(tokens: list[_Token], word: str) -> None:
    value = COUNT_WORDS[word]
    # "Quarenta e cinco" and "forty-five" are one number.
    tens = len(tokens) - (2 if tokens and tokens[-1].text == "e" else 1)
    if 0 < value < 10 and tens >= 0 and tokens[tens].figure in range(20, 100, 10):
        value += int(tokens[tens].text)
        del tokens[tens:]
    # So is "45 (quarenta e cinco)".
    if not tokens or tokens[-1].figure != value:
        tokens.append(_Token(str(value), Decimal(value), word in _WEAK and value < 2))


def _decimal(digits: str) -> Decimal | None:
    """Either mark may be the decimal one. Before exactly three digits, it is taken to group thousands."""
    if grouped := _GROUPED.fullmatch(digits):
        digits = digits.replace(grouped[1], "")
    digits = digits.replace(",", ".")
    if digits.count(".") > 1:
        return None
    return Decimal(digits.rstrip("0").rstrip(".") if "." in digits else digits)


def score(question: Question, run: Run) -> Score:
    # The machine's own findings, even if a person has reviewed them since.
    findings = [f.original or f for f in run.findings if "not_chosen" not in f.flags and not f.added_by]
    # What lies outside the question, or says no, is not offered as an answer.
    findings = [f for f in findings if not f.misses and (f.state != SAYS_NO or run.request.kind == "yes_no")]
    citations = [citation for finding in findings for citation in finding.citations]
    located = [citation for citation in citations if citation.located]
    # Identical files are read once, so any copy stands for the others.
    by_path = {entry.path: entry for entry in run.coverage.documents}
    expected = {by_path[path].extraction: by_path[path].doc for path in question.expected_docs}
    cited = {by_path[c.path].extraction: by_path[c.path].doc for c in located if c.path}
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
