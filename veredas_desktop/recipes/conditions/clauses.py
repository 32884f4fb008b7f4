"""Finds a condition's whole clause, its number and its deadline, starting from any of its lines."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from veredas_desktop.recipes.texts import DocumentText, SourceLine, cells_of, text_of
from veredas_desktop.recipes.vocabulary import column_role, plain, says

_NUMBER = r"\d{1,3}(?:\.\d{1,2})*"
_OPENING = re.compile(
    rf"\s*(?:(?:condicionante|item) (?:n[o°.]* ?)?({_NUMBER}) ?[-–—.):]*|({_NUMBER}) ?[-–—.)]+"
    r"|(\d\d?\.\d\d?))\s+(?:\d+\. )?(?=[^\W\d])"
)
_REFERENCE = re.compile(
    r"\b(?:condicionantes?|cond\.|ite(?:m|ns)|exigencias?)(?: de)?[ :|]*(?:n[o°.]*s?\.? ?)?"
    rf"({_NUMBER}(?:(?:, ?| e | a )(?:n[o°.]* ?)?{_NUMBER})*)(?![\d/]| (?:dias|meses|anos))"
)
_DEADLINE_LABEL = re.compile(r"\bprazo ?[:–-] ?")
_LONGEST_CLAUSE = 25
_NARROWEST_PAGE = 70
_NEARLY = 0.9


@dataclass(frozen=True)
class Wording:
    """`deadline` is a whole cell, or all that follows "Prazo:". None where the clause sets nothing apart."""

    lines: tuple[SourceLine, ...]
    item: str | None
    text: str
    deadline: str | None


def item_number(text: str) -> str | None:
    found = re.fullmatch(rf"(?:condicionante |item )?(?:n[o°.]* ?)?({_NUMBER})[.)o°]?", plain(text).strip())
    return ".".join(str(int(part)) for part in found[1].split(".")) if found else None


def items_named(text: str) -> list[str]:
    """Such as 2, 4, 5 and 6 for "condicionantes 02 e 04 a 06"."""
    items: list[str | None] = []
    for listed in _REFERENCE.findall(plain(text)):
        items += map(item_number, re.findall(_NUMBER, listed))
        for first, last in re.findall(r"(?<![\d.])(\d+) a (\d+)(?!\.\d)", listed):
            items += map(str, range(int(first), int(last)))
    return list(dict.fromkeys(filter(None, items)))


def roles_of(line: SourceLine) -> list[str | None]:
    return [column_role("conditions", title) for title in cells_of(line.head or "")]


def is_condition_row(line: SourceLine) -> bool:
    return line.is_row and {"deadline", "text"} <= set(roles_of(line)) and bool(item_number(line.first_cell))


def wording_at(paper: DocumentText, cited: Sequence[SourceLine]) -> Wording:
    if cited[0].is_row:
        return _row(cited[0])
    lines = _numbered_clause(paper, cited[0]) or paper.sentence(cited[0])
    after = paper.lines[lines[-1].index + 1 :][:1]
    if after and _DEADLINE_LABEL.match(plain(after[0].text)):
        lines = [*lines, *after]
    if not lines[-1].ends_sentence:
        # The rest may be overleaf, beyond a footer and a header that only the reader can tell apart.
        lines = [*lines, *(line for line in cited if line.index > lines[-1].index)]
    text = text_of(lines)
    opening = _OPENING.match(plain(text))
    item = item_number(next(filter(None, opening.groups()))) if opening else None
    text = text[opening.end() :] if opening else text
    labels = list(_DEADLINE_LABEL.finditer(plain(text)))
    if len(labels) == 1:
        return Wording(tuple(lines), item, text[: labels[0].start()].strip(), text[labels[0].end() :])
    return Wording(tuple(lines), item, text, None)


def _row(line: SourceLine) -> Wording:
    cells, roles = line.cells, roles_of(line)
    item = item_number(line.first_cell)
    timing = [at for at, role in enumerate(roles) if role == "deadline"]
    if not timing or len(cells) > len(roles):
        return Wording((line,), item, " ".join([cell for cell in cells if cell][bool(item) :]), None)
    others = [cell for at, cell in enumerate(cells) if at not in timing]
    deadline = "; ".join(cells[at] for at in timing if at < len(cells) and cells[at].strip("-– "))
    return Wording((line,), item, max(others, key=len, default=""), deadline)


def _opens(line: SourceLine) -> bool:
    return not line.is_row and bool(_OPENING.match(plain(line.text)))


def _numbered_clause(paper: DocumentText, line: SourceLine) -> list[SourceLine]:
    above = paper.lines[max(line.index - _LONGEST_CLAUSE, 0) : line.index + 1]
    first = next(filter(_opens, reversed(above)), None)
    if first is None:
        return []
    lines = [first]
    for following in paper.lines[first.index + 1 : first.index + _LONGEST_CLAUSE]:
        if following.is_row or following.place.page != first.place.page:
            lines = _to_the_full_stop(lines)
            break
        if _opens(following):
            break
        lines.append(following)
    else:
        lines = _to_the_full_stop(lines)
    # A numbered heading opens a section, not a clause.
    is_heading = len(first.text) < 40 and not first.ends_sentence and text_of(lines[1:2])[:1].isupper()
    return lines if line in lines and not is_heading else []


def _to_the_full_stop(lines: list[SourceLine]) -> list[SourceLine]:
    """No next item marks the end of a list's last one. A full stop at the margin may not end it either."""
    ends = [at + 1 for at, line in enumerate(lines) if line.ends_sentence]
    margin = _NEARLY * max(_NARROWEST_PAGE, *(len(line.text) for line in lines))
    short = (end for end in ends if len(lines[end - 1].text) < margin)
    return lines[: next(short, ends[-1] if ends else len(lines))]


def evident_conditions(paper: DocumentText, *, in_prose: bool) -> Iterator[SourceLine]:
    """The lines that are conditions by their place: in a table of them, or numbered under their title."""
    listing = False
    for line in paper.lines:
        if is_condition_row(line):
            yield line
        elif says("conditions_title", line.text):
            listing = in_prose
        elif says("conditions_end", line.text):
            listing = False
        elif listing and _opens(line):
            yield line
