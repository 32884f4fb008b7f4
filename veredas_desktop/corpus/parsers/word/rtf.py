"""Rich Text Format. The usual strippers keep deleted text and drop exponents, notes and pictures."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from veredas_desktop.corpus.parsers import limits
from veredas_desktop.corpus.parsers.base import ParseOptions, damaged
from veredas_desktop.corpus.parsers.flow import Block, Flow, Grid, TableCell, plain_text
from veredas_desktop.corpus.parsers.markup import Look, code_page, in_font, styled
from veredas_desktop.corpus.parsers.members import COMPOUND_SIGNATURE, unwrap_native
from veredas_desktop.domain.documents import Extraction
from veredas_desktop.domain.messages import message
from veredas_desktop.text.decoding import decode_text

_TOKEN = re.compile(
    rb"\\([a-zA-Z]+)(-?\d{1,10})? ?|((?:\\'[0-9a-fA-F]{2})+)|\\(.)|([{}])|([^\\{}]+)", re.DOTALL
)

_CHARACTERS = {
    "tab": " ", "line": " ", "~": " ", "_": "-", "emspace": " ", "enspace": " ", "emdash": "—",
    "endash": "–", "bullet": "•", "lquote": "‘", "rquote": "’", "ldblquote": "“", "rdblquote": "”",
}  # fmt: skip
_SKIPPED = {
    "colortbl", "stylesheet", "info", "listtable", "listoverridetable", "revtbl", "fldinst",
    "nonshppict", "shprslt", "nonesttables", "sn", "xe", "tc", "pn",
}  # fmt: skip
_MARGINS = {kind + side for kind in ("header", "footer") for side in ("", "l", "r", "f")}
_STORIES = {"footnote", "annotation", "shptxt", "dptxbxtext", *_MARGINS}
# What else follows "\*" is for other programs.
_WANTED = {"shppict", "shpinst", "nesttableprops", "objdata", "do", "listtext", *_STORIES}
_PICTURES = {"pngblip": "png", "jpegblip": "jpg", "emfblip": "emf", "wmetafile": "wmf"}
_LOOKS = {
    "super": "is_raised",
    "up": "is_raised",
    "strike": "is_struck",
    "striked": "is_struck",
    "v": "is_hidden",
    "ul": "is_underlined",
    "ulw": "is_underlined",
}
_CODE_PAGES = {77: 10000, 128: 932, 134: 936, 161: 1253, 162: 1254, 186: 1257, 204: 1251, 238: 1250, 254: 437}
_DEEPEST_TABLE = 50


class _Token(NamedTuple):
    """`word` is a brace, a control word or symbol, or empty for the text in `data`."""

    word: str
    number: int | None = None
    data: bytes = b""


def _tokens(source: bytes, trusts_lengths: bool) -> Iterator[_Token]:
    position = 0
    while match := _TOKEN.search(source, position):
        position = match.end()
        word, number, escaped, symbol, brace, text = match.groups()
        if word == b"bin":
            end = position + (max(int(number or 0), 0) if trusts_lengths else 0)
            yield _Token("bin", data=source[position:end])
            position = end
        elif word:
            yield _Token(word.decode(), int(number) if number else None)
        elif escaped:
            yield _Token("", data=bytes.fromhex(escaped.replace(b"\\'", b"").decode()))
        elif symbol and symbol in b"\\{}":
            yield _Token("", data=symbol)
        elif symbol or brace:
            yield _Token("par" if symbol in (b"\r", b"\n") else (symbol or brace).decode("latin-1"))
        elif text := text.translate(None, b"\r\n"):
            yield _Token("", data=text)


@dataclass
class _Level:
    """The blocks gathered at one depth of table nesting, and the finished cells of the row around them."""

    blocks: list[Block] = field(default_factory=list)
    row: list[TableCell] = field(default_factory=list)


class _Story:
    """One stream of paragraphs and tables: the body, or a note, header or text box."""

    def __init__(self) -> None:
        self.depth = 0
        # For each cell of the current row, whether it continues the one above.
        self.merges: list[bool] = []
        self.asides: list[Block] = []
        self._runs: list[tuple[Look, str]] = []
        self._levels = [_Level()]

    def write(self, look: Look, text: str) -> None:
        self._runs.append((look, text))

    def end_paragraph(self, depth: int | None = None) -> None:
        depth = self.depth if depth is None else depth
        # A character beyond the basic plane comes as two halves.
        text = styled(self._runs).encode("utf-16", "surrogatepass").decode("utf-16", "replace")
        self._runs = []
        if not depth:
            self._close_tables()
        self._level(depth).blocks.append(text)
        if not depth:
            self._levels[0].blocks += self.asides
            self.asides = []

    def end_cell(self, *, nested: bool) -> None:
        depth = max(self.depth, 2) if nested else 1
        self.end_paragraph(depth)
        self._close_tables(depth)
        level = self._level(depth)
        level.row.append(TableCell(level.blocks))
        level.blocks = []

    def end_row(self, *, nested: bool) -> None:
        self._end_row(max(self.depth, 2) if nested else 1)

    def finish(self) -> list[Block]:
        self.end_paragraph(0)
        return self._levels[0].blocks

    def _level(self, depth: int) -> _Level:
        self._levels += [_Level() for _ in range(len(self._levels), depth + 1)]
        return self._levels[depth]

    def _end_row(self, depth: int) -> None:
        level, outer = self._level(depth), self._level(depth - 1).blocks
        row = level.row + ([TableCell(level.blocks)] if level.blocks else [])
        self._levels[depth] = _Level()
        for cell, continues in zip(row, self.merges, strict=False):
            cell.continues = continues
        if outer and isinstance(outer[-1], Grid):
            outer[-1].rows.append(row)
        elif row:
            outer.append(Grid([row]))

    def _close_tables(self, depth: int = 0) -> None:
        """Keeps the text of a row that the file never ends."""
        while len(self._levels) > depth + 1:
            if self._levels[-1].row or self._levels[-1].blocks:
                self._end_row(len(self._levels) - 1)
            self._levels.pop()


@dataclass
class _Group:
    story: _Story
    # "text", "skip", "fonts", "property", or the name of a file being gathered.
    target: str = "text"
    look: Look = field(default_factory=Look)
    font: int = 0
    is_deleted: bool = False
    fallback_length: int = 1
    # The control word that began a story or a file in this very group.
    opened: str = ""


def parse_rtf(data: bytes, options: ParseOptions) -> Extraction:
    flow = Flow()
    flow.blocks += rtf_blocks(data, flow)
    return flow.extraction("rtf")


def rtf_blocks(data: bytes, flow: Flow) -> list[Block]:
    limits.check_markup(len(data))
    data = _escape_utf8(data[data.index(b"{") :])
    # A \bin longer than its data swallows the braces and the text after it.
    overruns = b"\\bin" in data and _leaves_groups_open(data)
    if overruns:
        flow.loss = message("reason.rtf_damaged")
    return _Parser(flow).parse(data, trusts_lengths=not overruns)


def _leaves_groups_open(data: bytes) -> bool:
    words = Counter(token.word for token in _tokens(data, trusts_lengths=True))
    return words["bin"] > 0 and words["{"] > words["}"]


def _escape_utf8(data: bytes) -> bytes:
    """Escapes raw UTF-8, which systems that fill in a template write against the format's rules."""
    try:
        text = data.decode()
    except UnicodeDecodeError:
        return data
    if data.isascii() or "\\bin" in text:
        return data
    return re.sub(r"[\x80-\uffff]", lambda found: f"{{\\uc0\\u{ord(found[0])}}}", text).encode()


class _Parser:
    def __init__(self, flow: Flow) -> None:
        self._flow = flow
        self._group = _Group(_Story())
        self._outer: list[_Group] = []
        self._encoding = "cp1252"
        self._font_names: dict[int, str] = {}
        self._font_encodings: dict[int, str | None] = {}
        self._default_font = self._to_skip = self._footnotes = self._files = 0
        self._is_optional = self._cell_continues = False
        self._file: list[bytes] = []
        self._margins: dict[str, list[Block]] = {}

    def parse(self, data: bytes, *, trusts_lengths: bool) -> list[Block]:
        last_target = "text"
        for token in _tokens(data, trusts_lengths):
            if token.word == "{":
                self._outer.append(self._group)
                self._group, self._to_skip = replace(self._group, opened=""), 0
            elif token.word == "}":
                last_target = self._group.target
                self._close()
            elif self._group.target != "skip":
                self._accept(token)
        if self._outer and not data.rstrip(b"\x00\r\n\t ").endswith(b"}"):
            raise damaged()
        if self._outer and last_target != "text":
            # A picture or a skipped group was never closed, and took in the rest of the text.
            self._flow.loss = message("reason.rtf_damaged")
        while self._outer:
            self._close()
        return [
            *(block for blocks in self._margins.values() for block in blocks),
            *self._group.story.finish(),
        ]

    def _close(self) -> None:
        closed, self._to_skip = self._group, 0
        if self._outer:
            self._group = self._outer.pop()
        if closed.opened in _STORIES:
            self._end_story(closed.opened, closed.story.finish())
        elif closed.opened:
            self._end_file(closed.target)

    def _end_story(self, kind: str, blocks: list[Block]) -> None:
        story, text = self._group.story, plain_text(blocks)
        if kind in _MARGINS:
            self._margins[text] = blocks
        elif kind == "footnote":
            self._footnotes += 1
            story.write(Look(), f"[{self._footnotes}]")
            story.asides.append(f"[{self._footnotes}] {text}")
        else:
            story.asides += [f"[{text}]"] if kind == "annotation" else blocks

    def _end_file(self, suffix: str) -> None:
        digits = re.sub(rb"[^0-9a-fA-F]", b"", b"".join(self._file))
        data = bytes.fromhex(digits[: len(digits) // 2 * 2].decode())
        self._files += 1
        name = f"{'object' if suffix == 'bin' else 'image'}{self._files}.{suffix}"
        if suffix == "bin" and COMPOUND_SIGNATURE in data[:256]:
            data = data[data.index(COMPOUND_SIGNATURE) :]
        elif suffix == "bin" and data[12:20] == b"Package\x00":
            name, data = unwrap_native(name, data[28:])
        self._flow.embed(name, data)

    def _accept(self, token: _Token) -> None:
        group, word = self._group, token.word
        is_optional, self._is_optional = self._is_optional, word == "*"
        if word in _SKIPPED or (is_optional and word not in _WANTED):
            group.target = "skip"
        elif not word:
            self._text(token.data)
        elif word == "bin":
            self._file.append(token.data.hex().encode())
        elif word == "u":
            self._write(chr((token.number or 0) % 0x10000))
            self._to_skip = group.fallback_length
        elif word in _CHARACTERS:
            self._write(_CHARACTERS[word])
        else:
            number = 1 if token.number is None else token.number
            self._set_target(word)
            self._set_font(word, number)
            self._set_look(word, number)
            if self._group.target == "text":
                self._set_layout(word, number)

    def _text(self, data: bytes) -> None:
        group = self._group
        data, self._to_skip = data[self._to_skip :], max(self._to_skip - len(data), 0)
        if group.target == "fonts":
            self._font_names.setdefault(group.font, data.decode("latin-1").partition(";")[0])
        elif group.target == "text":
            try:
                self._write(data.decode(self._font_encodings.get(group.font) or self._encoding))
            except UnicodeDecodeError:
                # Outlook declares UTF-8 and then writes Windows bytes.
                self._write(decode_text(data))
        elif group.target != "property":
            self._file.append(data)

    def _write(self, text: str) -> None:
        group = self._group
        if group.target == "text" and not group.is_deleted:
            group.story.write(group.look, in_font(text, self._font_names.get(group.font, "")))

    def _set_target(self, word: str) -> None:
        group = self._group
        if word in _STORIES:
            self._group = replace(group, story=_Story(), target="text", look=Look(), opened=word)
        elif word in ("pict", "objdata"):
            group.target, group.opened, self._file = "bin" if word == "objdata" else "dib", word, []
        elif word in _PICTURES:
            group.target = _PICTURES[word]
        elif word in ("fonttbl", "sv"):
            group.target = "fonts" if word == "fonttbl" else "property"

    def _set_font(self, word: str, number: int) -> None:
        if word == "f":
            self._group.font = number
        elif word == "deff":
            self._group.font = self._default_font = number
        elif word == "fcharset":
            self._font_encodings[self._group.font] = code_page(_CODE_PAGES.get(number, 0))
        elif word == "ansicpg":
            self._encoding = code_page(number) or self._encoding
        elif word in ("mac", "pca"):
            self._encoding = "mac_roman" if word == "mac" else "cp850"
        elif word == "uc":
            self._group.fallback_length = max(number, 0)

    def _set_look(self, word: str, number: int) -> None:
        group = self._group
        if word in _LOOKS:
            group.look = group.look._replace(**{_LOOKS[word]: number != 0})
        elif word in ("nosupersub", "sub"):
            group.look = group.look._replace(is_raised=False)
        elif word == "ulnone":
            group.look = group.look._replace(is_underlined=False)
        elif word == "plain":
            group.look, group.font, group.is_deleted = Look(), self._default_font, False
        elif word in ("deleted", "revised"):
            group.is_deleted = number != 0 if word == "deleted" else group.is_deleted
            self._flow.warnings.add("tracked_changes")

    def _set_layout(self, word: str, number: int) -> None:
        story = self._group.story
        if word in ("par", "sect", "page"):
            story.end_paragraph()
        elif word in ("cell", "nestcell"):
            story.end_cell(nested=word == "nestcell")
        elif word in ("row", "nestrow"):
            story.end_row(nested=word == "nestrow")
        elif word in ("pard", "intbl", "itap"):
            depths = {"pard": 0, "intbl": max(story.depth, 1), "itap": min(max(number, 0), _DEEPEST_TABLE)}
            story.depth = depths[word]
        elif word == "trowd":
            story.merges = []
        elif word in ("clvmrg", "cellx"):
            story.merges += [self._cell_continues] if word == "cellx" else []
            self._cell_continues = word == "clvmrg"
