"""Mail and saved web pages: the headers and the body, with the attachments as members.

Outlook's MSG is first restated as MIME. The libraries for it either miss attached messages and RTF
bodies or bring a GUI toolkit along.
"""

import base64
import email
import email.errors
import email.policy
import io
import mimetypes
import quopri
import re
import struct
from datetime import UTC, datetime, timedelta
from email.header import Header
from email.message import Message
from email.mime.base import MIMEBase
from email.utils import format_datetime

import compressed_rtf
import olefile

from veredas_desktop.corpus.parsers.base import ParseOptions, unsupported
from veredas_desktop.corpus.parsers.flow import Block, Flow, plain_text
from veredas_desktop.corpus.parsers.html import html_blocks
from veredas_desktop.corpus.parsers.markup import code_page, declared_encoding, hidden, one_line
from veredas_desktop.corpus.parsers.word.rtf import rtf_blocks
from veredas_desktop.domain.documents import Extraction
from veredas_desktop.domain.messages import message
from veredas_desktop.text.decoding import decode_text

_HEADERS = ("From", "To", "Cc", "Bcc", "Date", "Subject")
_BODIES = ("text/plain", "text/html", "text/rtf", "text/rfc822-headers")
_NOT_CONTENT = ("application/pkcs7-signature", "application/x-pkcs7-signature", "application/pgp-signature")
_REPORTS = ("message/delivery-status", "message/disposition-notification")
# The built-in table alone, as the system's would make names differ between machines.
_SUFFIXES = mimetypes.MimeTypes()
_UNFOLDED = email.policy.compat32.clone(max_line_length=None, mangle_from_=False)

_SUBJECT, _SENT, _RECEIVED, _TRANSPORT_HEADERS = 0x0037, 0x0039, 0x0E06, 0x007D
_SENDER_NAMES, _SENDER_ADDRESSES = (0x0042, 0x0C1A), (0x5D02, 0x5D01, 0x0065, 0x0C1F)
_RECIPIENT_KIND, _DISPLAY_NAME, _ADDRESSES = 0x0C15, 0x3001, (0x39FE, 0x3003)
_PLAIN, _RTF, _HTML = 0x1000, 0x1009, 0x1013
_INTERNET_CODE_PAGE, _MESSAGE_CODE_PAGE = 0x3FDE, 0x3FFD
_FILE_DATA, _FILE_NAMES, _CONTENT_ID = 0x3701, (0x3707, 0x3704, 0x3001), 0x3712
_RECIPIENT_HEADERS = {1: ("To", 0x0E04), 2: ("Cc", 0x0E03), 3: ("Bcc", 0x0E02)}
_INNER_STORAGE = "__substg1.0_3701000D"
# The table of fixed-size properties starts after a header, whose size depends on what it describes.
_TOP_HEADER, _INNER_HEADER, _ITEM_HEADER = 32, 24, 8


def parse_eml(data: bytes, options: ParseOptions) -> Extraction:
    if data.startswith((b"\xff\xfe", b"\xfe\xff")):
        data = decode_text(data).encode()
    return parse_message(email.message_from_bytes(data.removeprefix(b"\xef\xbb\xbf").lstrip()), Flow(), "eml")


def parse_message(mail: Message, flow: Flow, file_format: str) -> Extraction:
    flow.blocks += [f"{name}: {value}" for name in _HEADERS if (value := _header(mail, name))]
    body = _blocks(mail, flow)
    flow.blocks += [f"Attachment: {member.name}" for member in flow.members.found]
    flow.blocks += body
    if any(isinstance(defect, email.errors.CloseBoundaryNotFoundDefect) for defect in mail.defects):
        flow.loss = message("reason.message_cut_short")
    return flow.extraction(file_format)


def _blocks(part: Message, flow: Flow) -> list[Block]:
    kind = part.get_content_type()
    if kind in _REPORTS:
        return [f"{name}: {value}" for block in _children(part) for name, value in block.items()]
    if part.is_multipart() and part.get_content_maintype() == "message":
        _attach_message(part, flow)
    elif part.is_multipart():
        versions = [_blocks(child, flow) for child in _children(part)]
        is_choice = kind == "multipart/alternative"
        return _best_version(versions) if is_choice else [block for blocks in versions for block in blocks]
    elif kind not in _NOT_CONTENT:
        return _leaf_blocks(part, flow)
    return []


def _leaf_blocks(part: Message, flow: Flow) -> list[Block]:
    kind, name = part.get_content_type(), _file_name(part)
    payload = part.get_payload(decode=True)
    data = payload if isinstance(payload, bytes) else b""
    is_attached = part.get_content_disposition() == "attachment"
    # A multipart whose boundary is wrong arrives here whole.
    if (kind in _BODIES or kind.startswith("multipart/")) and not name and not is_attached:
        if kind == "text/html":
            return html_blocks(data, flow, part.get_content_charset())
        if kind == "text/rtf":
            return rtf_blocks(data, flow)
        return list(
            _unwrapped(decode_text(data, declared_encoding(part.get_content_charset())), part).splitlines()
        )
    name = name or "attachment" + (_SUFFIXES.guess_extension(kind) or "")
    if kind.startswith("image/") and not is_attached:
        flow.embed(name, data)
    else:
        flow.members.add(
            name.replace("\\", "/").rpartition("/")[2] if "\\" in name else name.replace("/", "-"), data
        )
    return []


def _unwrapped(text: str, part: Message) -> str:
    if str(part.get_param("format")).lower() != "flowed":
        return text
    return re.sub(
        r"(?<!^--) \r?\n", "" if str(part.get_param("delsp")).lower() == "yes" else " ", text, flags=re.M
    )


def _best_version(versions: list[list[Block]]) -> list[Block]:
    """Mail programs show the last version. An earlier one is kept, as hidden, if it says something else."""
    *others, shown = [blocks for blocks in versions if plain_text(blocks)] or [[]]
    known = _words(plain_text(shown))
    lines = (plain_text([block]) for blocks in others for block in blocks)
    return shown + [hidden(line) for line in lines if len(_words(line) - known) > len(_words(line)) / 2]


def _words(text: str) -> set[str]:
    # The plain version spells out the links and pictures that the other one draws.
    return set(
        re.findall(
            r"[^\W_]+", re.sub(r"\[(?:cid|image):[^\]]*\]|<?(?:https?|mailto|tel):\S+", "", text.lower())
        )
    )


def _attach_message(part: Message, flow: Flow) -> None:
    for inner in _children(part):
        data = inner.as_bytes(policy=_UNFOLDED)
        # The standard forbids encoding an attached message, so the parser does not undo it.
        encoding = str(part.get("Content-Transfer-Encoding", "")).strip().lower()
        if encoding == "base64":
            data = base64.b64decode(data + b"==")
        elif encoding == "quoted-printable":
            data = quopri.decodestring(data)
        name = _file_name(part) or f"{_header(inner, 'Subject')[:100] or 'message'}.eml"
        flow.members.add(re.sub(r"[/\\]", "-", name), data)


def _children(part: Message) -> list[Message]:
    return [child for child in part.get_payload() if isinstance(child, Message)]


def _raw_headers(part: Message, name: str) -> list[str]:
    """Older systems write accents into headers as bare bytes."""
    values = (str(value) for key, value in part.raw_items() if key.lower() == name.lower())
    return [one_line(decode_text(value.encode("utf-8", "surrogateescape"))) for value in values]


def _header(part: Message, name: str) -> str:
    # Parsed as a subject, an address or a date stays as it was written, however malformed.
    return ", ".join(
        str(email.policy.default.header_factory("Subject", raw)) for raw in _raw_headers(part, name)
    )


def _file_name(part: Message) -> str:
    decoded = Message()
    for name in ("Content-Disposition", "Content-Type"):
        for raw in _raw_headers(part, name):
            decoded[name] = raw
    return str(email.policy.default.header_factory("Subject", one_line(decoded.get_filename(""))))


def parse_msg(data: bytes, options: ParseOptions) -> Extraction:
    flow = Flow()
    with olefile.OleFileIO(io.BytesIO(data), raise_defects=olefile.DEFECT_INCORRECT) as compound:
        mail = _as_mime(_Properties(compound, [], _TOP_HEADER), flow)
    return parse_message(mail, flow, "msg")


class _Properties:
    def __init__(
        self, compound: "olefile.OleFileIO[str]", path: list[str], header: int, encoding: str = ""
    ) -> None:
        self._compound, self.path = compound, path
        table = self.stream("__properties_version1.0")[header:]
        entries = struct.iter_unpack("<HHIQ", table[: len(table) // 16 * 16])
        self.numbers: dict[int, int] = {
            tag: value if kind == 0x40 else value & 0xFFFFFFFF for kind, tag, _, value in entries
        }
        self._encoding = code_page(self.numbers.get(_MESSAGE_CODE_PAGE, 0)) or encoding

    def stream(self, *names: str) -> bytes:
        path = [*self.path, *names]
        is_stream = self._compound.get_type(path) == olefile.STGTY_STREAM
        return self._compound.openstream(path).read() if is_stream else b""

    def binary(self, tag: int) -> bytes:
        return self.stream(f"__substg1.0_{tag:04X}0102")

    def text(self, *tags: int) -> str:
        """The first of these properties that has a value."""
        for tag in tags:
            wide = self.stream(f"__substg1.0_{tag:04X}001F").decode("utf-16-le", "replace")
            text = wide or decode_text(
                self.stream(f"__substg1.0_{tag:04X}001E"), declared_encoding(self._encoding)
            )
            if text := text.rstrip("\x00"):
                return text
        return ""

    def children(self, prefix: str, header: int = _ITEM_HEADER) -> list["_Properties"]:
        paths = self._compound.listdir(streams=False, storages=True)
        own = sorted(path for path in paths if path[:-1] == self.path and path[-1].startswith(prefix))
        return [_Properties(self._compound, path, header, self._encoding) for path in own]


def _as_mime(properties: _Properties, flow: Flow) -> Message:
    mail = MIMEBase("multipart", "mixed", boundary=f"=_part_{len(properties.path)}_")
    for name, value in _headers(properties).items():
        if value := one_line(value):
            mail[name] = value if value.isascii() else Header(value, "utf-8").encode()
    mail.attach(_body(properties))
    for attachment in properties.children("__attach_version1.0_"):
        if part := _attachment(attachment, flow):
            mail.attach(part)
    return mail


def _headers(properties: _Properties) -> dict[str, str]:
    headers = {"From": _person(properties.text(*_SENDER_NAMES), properties.text(*_SENDER_ADDRESSES))}
    recipients = properties.children("__recip_version1.0_")
    for kind, (name, summary) in _RECIPIENT_HEADERS.items():
        people = [each for each in recipients if each.numbers.get(_RECIPIENT_KIND, 1) & 0xF == kind]
        named = (_person(each.text(_DISPLAY_NAME), each.text(*_ADDRESSES)) for each in people)
        headers[name] = ", ".join(named) or properties.text(summary)
    # The original header keeps the sender's time zone, which may decide the day.
    written = email.message_from_string(properties.text(_TRANSPORT_HEADERS)).get("Date", "")
    ticks = properties.numbers.get(_SENT) or properties.numbers.get(_RECEIVED)
    stored = (
        format_datetime(datetime(1601, 1, 1, tzinfo=UTC) + timedelta(seconds=ticks // 10**7)) if ticks else ""
    )
    return headers | {"Date": str(written) or stored, "Subject": properties.text(_SUBJECT)}


def _person(name: str, address: str) -> str:
    # Exchange also stores directory paths as addresses.
    return f"{name} <{address}>" if "@" in address and address != name else name or address


def _body(properties: _Properties) -> Message:
    if html := properties.binary(_HTML):
        charset = code_page(properties.numbers.get(_INTERNET_CODE_PAGE, 0))
        return _part("text/html", decode_text(html, declared_encoding(charset)).encode())
    if markup := properties.text(_HTML):
        return _part("text/html", markup.encode())
    plain = properties.text(_PLAIN)
    if packed := properties.binary(_RTF):
        try:
            return _part("text/rtf", compressed_rtf.decompress(packed))
        except Exception:
            # The library raises bare exceptions, and the plain copy says the same.
            if not plain:
                raise
    return _part("text/plain", plain.encode())


def _attachment(attachment: _Properties, flow: Flow) -> Message | None:
    name = one_line(attachment.text(*_FILE_NAMES)) or "attachment"
    if attachment.stream(_INNER_STORAGE, "__properties_version1.0"):
        part: Message = MIMEBase("message", "rfc822")
        part.attach(_as_mime(attachment.children(_INNER_STORAGE, _INNER_HEADER)[0], flow))
        return part
    data = attachment.binary(_FILE_DATA) or attachment.stream(_INNER_STORAGE, "CONTENTS")
    if not data:
        flow.members.add(name, failure=unsupported("reason.attachment_not_stored").extraction("unknown"))
        return None
    is_pasted = bool(attachment.text(_CONTENT_ID)) and name.lower().endswith(
        (".png", ".jpg", ".jpeg", ".gif")
    )
    part = _part("image/unknown" if is_pasted else "application/octet-stream", data)
    part.add_header("Content-Disposition", "inline" if is_pasted else "attachment", filename=name)
    return part


def _part(kind: str, data: bytes) -> Message:
    part = MIMEBase(kind.partition("/")[0], kind.partition("/")[2])
    part.set_payload(base64.encodebytes(data).decode("ascii"))
    part["Content-Transfer-Encoding"] = "base64"
    return part
