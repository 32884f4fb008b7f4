"""Rich Text Format. The usual strippers keep deleted text and drop exponents, notes and pictures."""

import re
from dataclasses import dataclass, field, replace

from veredas_desktop.corpus.parsers import failures, limits
from veredas_desktop.corpus.parsers.base import ParseOptions
from veredas_desktop.corpus.parsers.decoding import code_page, decode_text
from veredas_desktop.corpus.parsers.flow import Block, Flow, plain_text
from veredas_desktop.corpus.parsers.markup import Look, in_font
from veredas_desktop.corpus.parsers.office.objects import COMPOUND_SIGNATURE, unwrap_native
from veredas_desktop.corpus.parsers.word.rtf_story import Story
from veredas_desktop.corpus.parsers.word.rtf_tokens import Token, tokens
from veredas_desktop.domain.documents import Extraction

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
}
_CODE_PAGES = {77: 10000, 128: 932, 134: 936, 161: 1253, 162: 1254, 186: 1257, 204: 1251, 238: 1250, 254: 437}
_DEEPEST_TABLE = 50


@dataclass
class _Group:
    story: Story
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
    return _Parser(flow).parse(_escape_utf8(data[data.index(b"{") :]))


def _escape_utf8(data: bytes) -> bytes:
    """Systems that fill in a template write UTF-8 straight into it, against the format's rules."""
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
        self._group = _Group(Story())
        self._outer: list[_Group] = []
        self._encoding = "cp1252"
        self._font_names: dict[int, str] = {}
        self._font_encodings: dict[int, str | None] = {}
        self._default_font = self._to_skip = self._footnotes = self._files = 0
        self._is_optional = self._cell_continues = False
        self._file: list[bytes] = []
        self._margins: dict[str, list[Block]] = {}

    def parse(self, data: bytes) -> list[Block]:
        for token in tokens(data):
            if token.word == "{":
                self._outer.append(self._group)
                self._group, self._to_skip = replace(self._group, opened=""), 0
            elif token.word == "}":
                self._close()
            elif self._group.target != "skip":
                self._accept(token)
        if self._outer and not data.rstrip(b"\x00\r\n\t ").endswith(b"}"):
            raise failures.damaged()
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

    def _accept(self, token: Token) -> None:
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
            self._group = replace(group, story=Story(), target="text", look=Look(), opened=word)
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
