"""Undoes the tricks of typesetting that make a text layer say something other than what the page shows.

These are accents drawn apart, bold made by printing twice, exponents painted out of order, and spaced
letters. Working glyph by glyph is slow, so each repair first picks its few suspect lines by a cheap test.
"""

import re
import unicodedata
from bisect import bisect_left, bisect_right, insort
from collections.abc import Iterator
from itertools import groupby, pairwise
from operator import attrgetter, itemgetter
from statistics import median
from typing import Any, NamedTuple

from veredas_desktop.corpus.layout.shapes import enclosing
from veredas_desktop.corpus.parsers.pdf.content import PAINTED, Content, Glyph

_ACCENTS = dict(
    zip("´`˜~ˆ^¸¨ˇ˚", "\u0301\u0300\u0303\u0303\u0302\u0302\u0327\u0308\u030c\u030a", strict=True)
)
_ACCENT = re.compile(f"[{re.escape(''.join(_ACCENTS))}]")
_SMALL_PRINT = re.compile(r"[-−–+]?\d{1,3}|[-−–oa]")
_SPACED = re.compile(r" (?:\d (?:[,./] )?\d|[^\W\d] [^\W\d] [^\W\d]) ")
_VOWELS = set("aeiouáàâãéêíóôõú")
# In ems. Glyphs nearer than _TOUCHING are one word, and no word space is narrower than _THINNEST_SPACE.
_TOUCHING, _THINNEST_SPACE, _WIDEST_TRACKING, _REPRINT_OFFSET = 0.12, 0.22, 0.7, 0.15
# In points.
_SAME_BASELINE = 1.5

_Word = list[Glyph]


class TypedLine(NamedTuple):
    """One of MuPDF's lines: its block's place in the order of painting, its "dict" and its "words"."""

    order: int
    line: dict[str, Any]
    words: list[Any]


class _Place(NamedTuple):
    baseline: float
    x0: float
    x1: float
    size: float
    number: int


def repaired(content: Content, lines: list[TypedLine]) -> list[TypedLine]:
    page = _Page(content, lines)
    text = f" {' '.join(map(itemgetter(4), content.words))} "
    page.drop_reprints()
    if _ACCENT.search(text):
        page.attach_accents()
    page.place_exponents()
    page.join_pieces()
    if _SPACED.search(text):
        page.close_up_letters()
    return page.result()


class _Page:
    def __init__(self, content: Content, lines: list[TypedLine]) -> None:
        self._content, self._lines = content, lines
        self._glyphs: dict[int, list[Glyph]] = {}
        self._changed: set[int] = set()
        self._places = sorted(
            [
                tuple.__new__(_Place, (span["origin"][1], words[0][0], words[-1][2], span["size"], number))
                for number, (_, line, words) in enumerate(lines)
                if line["dir"][0] > 0.999
                for span in (line["spans"][0],)
            ]
        )
        self._baselines = [place.baseline for place in self._places]

    def result(self) -> list[TypedLine]:
        if not self._changed:
            return self._lines
        lines = (
            _rebuilt(line, self._glyphs[number]) if number in self._changed else line
            for number, line in enumerate(self._lines)
        )
        return [line for line in lines if line.words]

    def drop_reprints(self) -> None:
        """Keeps the first copy of each glyph. A line that types something else over another is left whole."""
        for row in self._overlapping_rows():
            printed: list[Glyph] = []
            for number in sorted(place.number for place in row):
                earlier, copies, is_retyped = set(printed), set(), False
                for glyph in filter(_is_painted, self._of(number)):
                    near = _near(printed, glyph)
                    if any(_reprints(glyph, old) for old in near):
                        copies.add(glyph)
                    else:
                        is_retyped |= any(old in earlier and _covers(old, glyph) for old in near)
                        insort(printed, glyph, key=attrgetter("x0"))
                if copies and not is_retyped:
                    self._set(number, [glyph for glyph in self._of(number) if glyph not in copies])

    def attach_accents(self) -> None:
        """An accent belongs to the letter that it is drawn over. Beside one, it is an apostrophe."""
        for place in self._places:
            if not _ACCENT.search(self._text(place.number)):
                continue
            hosts = [place, *self._between(place.baseline - place.size / 2, place.baseline + place.size / 2)]
            for accent in [glyph for glyph in self._of(place.number) if glyph.text in _ACCENTS]:
                if any(self._attach(accent, host) for host in hosts):
                    self._set(
                        place.number, [glyph for glyph in self._of(place.number) if glyph is not accent]
                    )

    def place_exponents(self) -> None:
        """Moves a few raised or lowered characters, painted on their own, after the glyph that they touch."""
        for place in sorted(self._lone_small_print(), key=attrgetter("x0")):
            y, size = place.baseline, place.size
            above, below = (
                self._between(y - 0.6 * size, y - 0.2 * size),
                self._between(y + 0.2 * size, y + size),
            )
            for host in below + above:
                is_beside = host.x0 < place.x0 < host.x1 + 1.5 * size
                if (
                    is_beside
                    and size < (1.05 if host.baseline > y else 0.9) * host.size
                    and self._insert(place, host)
                ):
                    break

    def join_pieces(self) -> None:
        """MuPDF starts a new line wherever the pen went back or drew, even in the middle of a word."""
        nearby = {near for number in self._changed for near in (number - 1, number, number + 1)}
        suspects = sorted(nearby.union(self._cut_by_a_stroke()))
        open_line = None
        for number in suspects:
            if not 0 <= number < len(self._lines) or not _solid(glyphs := self._of(number)):
                continue
            before = self._of(open_line) if open_line is not None else []
            if open_line is not None and _touches(_solid(before)[-1], _solid(glyphs)[0]):
                self._set(open_line, before + glyphs)
                self._set(number, [])
            else:
                open_line = number

    def close_up_letters(self) -> None:
        for place in self._places:
            if _SPACED.search(f" {self._text(place.number)} ") and (glyphs := self._of(place.number)):
                closed = _closed_up(glyphs)
                if len(closed) < len(glyphs):
                    self._set(place.number, closed)

    def _of(self, number: int) -> list[Glyph]:
        if number not in self._glyphs:
            self._glyphs[number] = self._content.glyphs(self._lines[number].line)
        return self._glyphs[number]

    def _set(self, number: int, glyphs: list[Glyph]) -> None:
        self._glyphs[number] = _without_false_spaces(glyphs)
        self._changed.add(number)

    def _text(self, number: int) -> str:
        if number in self._changed:
            return "".join(glyph.text for glyph in self._glyphs[number])
        return " ".join([word[4] for word in self._lines[number].words])

    def _between(self, top: float, bottom: float) -> list[_Place]:
        return self._places[bisect_left(self._baselines, top) : bisect_right(self._baselines, bottom)]

    def _overlapping_rows(self) -> Iterator[list[_Place]]:
        """The lines of each baseline on which one runs over another."""
        start = 0
        while start < len(self._places):
            end = bisect_right(self._baselines, self._baselines[start] + _SAME_BASELINE)
            if end - start > 1:
                row = sorted(self._places[start:end], key=itemgetter(1))
                if any(right.x0 < left.x1 - 1 for left, right in pairwise(row)):
                    yield row
            start = end

    def _cut_by_a_stroke(self) -> Iterator[int]:
        """The lines on either side of the end of an underline or a strike, if no space parts them."""
        for number, (left, right) in enumerate(pairwise(self._lines)):
            _, top, end, bottom = left.words[-1][:4]
            if abs(right.words[0][0] - end) < 0.3 and left.order != right.order:
                bars = (bar["bbox"] for bar in self._content.bars)
                if any(x0 + 2 < x1 and abs(x1 - end) < 1 and top < y0 < bottom for x0, y0, x1, _ in bars):
                    yield from (number, number + 1)

    def _lone_small_print(self) -> Iterator[_Place]:
        for place in self._places:
            words = self._lines[place.number].words
            if len(words) == 1 and len(words[0][4]) < 5 and _SMALL_PRINT.fullmatch(words[0][4]):
                yield place

    def _attach(self, accent: Glyph, host: _Place) -> bool:
        middle = (accent.x0 + accent.x1) / 2
        for letter in self._of(host.number) if host.x0 < middle < host.x1 else ():
            if letter.x0 < middle < letter.x1 and letter.text.isalpha() and letter is not accent:
                both = unicodedata.normalize("NFC", letter.text.replace("ı", "i") + _ACCENTS[accent.text])
                if len(both) == 1:
                    letter.text = both
                    self._changed.add(host.number)
                    return True
        return False

    def _insert(self, small: _Place, host: _Place) -> bool:
        glyphs, moved = self._of(host.number), _solid(self._of(small.number))
        solid = _solid(glyphs)
        if not moved or any(_covers(glyph, other) for glyph in solid for other in moved):
            return False
        base = next((g for g in solid[::-1] if -0.2 < (moved[0].x0 - g.x1) / host.size < 0.25), None)
        if base is None:
            return False
        after = glyphs.index(base) + 1
        self._set(host.number, glyphs[:after] + moved + glyphs[after:])
        self._set(small.number, [])
        return True


def _solid(glyphs: list[Glyph]) -> list[Glyph]:
    return [glyph for glyph in glyphs if not glyph.text.isspace()]


def _is_painted(glyph: Glyph) -> bool:
    return bool(glyph.span["alpha"] and glyph.span["char_flags"] & PAINTED) and not glyph.text.isspace()


def _near(printed: list[Glyph], glyph: Glyph) -> list[Glyph]:
    key = attrgetter("x0")
    return printed[
        bisect_left(printed, glyph.x0 - glyph.size, key=key) : bisect_right(printed, glyph.x1, key=key)
    ]


def _reprints(glyph: Glyph, old: Glyph) -> bool:
    reach = min(_REPRINT_OFFSET * glyph.size, 0.6 * (glyph.x1 - glyph.x0))
    return glyph.text == old.text and abs(glyph.x0 - old.x0) <= reach and abs(glyph.size - old.size) < 0.5


def _covers(glyph: Glyph, other: Glyph) -> bool:
    return glyph.x0 < (other.x0 + other.x1) / 2 < glyph.x1 and _ACCENTS.keys().isdisjoint(
        glyph.text + other.text
    )


def _gap(left: Glyph, right: Glyph) -> float:
    """In ems."""
    return (right.x0 - left.x1) / max(left.size, right.size, 0.1)


def _touches(left: Glyph, right: Glyph) -> bool:
    rise = 0.6 * right.size if left.size < right.size else _SAME_BASELINE
    return abs(_gap(left, right)) < _TOUCHING and abs(left.baseline - right.baseline) < rise


def _without_false_spaces(glyphs: list[Glyph]) -> list[Glyph]:
    """Drops the spaces between glyphs that now touch, and those of a line that holds nothing else."""
    kept: list[Glyph] = []
    spaces: list[Glyph] = []
    for glyph in glyphs:
        if glyph.text.isspace():
            spaces.append(glyph)
            continue
        if not kept or abs(_gap(kept[-1], glyph)) > _TOUCHING:
            kept += spaces
        kept.append(glyph)
        spaces = []
    return kept + spaces if kept else []


def _closed_up(glyphs: list[Glyph]) -> list[Glyph]:
    """The glyphs without the spaces that stand between the letters of one word."""
    groups = [list(group) for _, group in groupby(glyphs, lambda glyph: glyph.text.isspace())]
    groups = groups[groups[0][0].text.isspace() :]
    words, spaces = groups[::2], groups[1::2]
    gaps = [_gap(left[-1], right[0]) for left, right in pairwise(words)]
    typed = [not all(space.inferred for space in between) for between in spaces[: len(gaps)]]
    joints = {*_tracked(words, gaps, typed)}
    joints.update(_spelled_out(words, gaps, joints))
    dropped = {space for joint in joints for space in spaces[joint]}
    return [glyph for glyph in glyphs if glyph not in dropped]


def _tracked(words: list[_Word], gaps: list[float], typed: list[bool]) -> Iterator[int]:
    """The gaps that are only wide letter spacing: no space was typed in them, and they follow every glyph.

    One-digit values in close columns look the same. So digits, and pairs of letters, also need a gap
    narrower than a space, or a word on the line that is spaced alike, or typed spaces around them.
    """
    stretches = []
    for is_typed, group in groupby(range(len(gaps)), typed.__getitem__):
        joints = list(group)
        pieces = words[joints[0] : joints[-1] + 2]
        usual = median(gaps[joint] for joint in joints)
        if not is_typed and usual < _WIDEST_TRACKING and sum(len(p) == 1 for p in pieces) > 0.6 * len(pieces):
            stretches.append((joints, usual, _could_be_a_word(pieces, shortest=3)))
    spacings = [usual for _, usual, is_word in stretches if is_word]
    for joints, usual, _ in stretches:
        is_inside_a_sentence = joints[0] > 0 and joints[-1] < len(gaps) - 1 and usual < 0.45
        if (
            usual < _THINNEST_SPACE
            or is_inside_a_sentence
            or any(abs(usual - other) < 0.08 for other in spacings)
        ):
            yield from (joint for joint in joints if gaps[joint] < usual + 0.15)


def _spelled_out(words: list[_Word], gaps: list[float], joined: set[int]) -> Iterator[int]:
    """The gaps in a word that was typed with a space after each letter. Digits so typed stay apart."""
    stretches: list[list[int]] = [[]]
    for index, word in enumerate(words):
        is_letter = word[0].text.isalpha() and all(glyph.text in ".,:;!" for glyph in word[1:])
        if is_letter and not {index - 1, index} & joined:
            stretches[-1].append(index)
        if stretches[-1] and (stretches[-1][-1] != index or len(word) > 1):
            stretches.append([])
    for stretch in stretches:
        if _could_be_a_word([words[index][:1] for index in stretch], shortest=5):
            usual = median(gaps[index] for index in stretch[:-1])
            # In "o R E S O L V E", the change of case is the only sign of the article.
            yield from (
                index
                for index in stretch[:-1]
                if gaps[index] < usual + 0.15
                and not (words[index][0].text.islower() and words[index + 1][0].text.isupper())
            )


def _could_be_a_word(pieces: list[_Word], shortest: int) -> bool:
    """Not so a list of options ("a b c d e") or a row of marks ("S N S N")."""
    letters = "".join(glyph.text for piece in pieces for glyph in piece if glyph.text.isalpha()).lower()
    in_order = sum(ord(after) - ord(before) == 1 for before, after in pairwise(letters))
    vowels = sum(letter in _VOWELS for letter in letters)
    is_varied = len(set(letters)) > 2 and in_order < 0.6 * (len(letters) - 1)
    return len(letters) >= shortest and 0.2 * len(letters) <= vowels < len(letters) and is_varied


def _rebuilt(typed: TypedLine, glyphs: list[Glyph]) -> TypedLine:
    spans, words = [], []
    for _, group in groupby(glyphs, lambda glyph: id(glyph.span)):
        own = list(group)
        text, box = "".join(glyph.text for glyph in own), enclosing(glyph.box for glyph in own)
        spans.append({**own[0].span, "text": text, "bbox": box, "origin": (own[0].x0, own[0].baseline)})
    for is_space, group in groupby(glyphs, lambda glyph: glyph.text <= " " or glyph.text == "\xa0"):
        if not is_space:
            own = list(group)
            words.append((*enclosing(glyph.box for glyph in own), "".join(glyph.text for glyph in own)))
    return TypedLine(typed.order, {**typed.line, "spans": spans}, words)
