"""Mail and saved web pages in MIME form: the headers and the body, with the attachments as members."""

import base64
import email
import email.errors
import email.policy
import mimetypes
import quopri
import re
from dataclasses import replace
from email.message import Message

from veredas_desktop.corpus.parsers.base import ParseOptions, from_pages
from veredas_desktop.corpus.parsers.decoding import decode_text
from veredas_desktop.corpus.parsers.flow import Block, Flow, plain_text
from veredas_desktop.corpus.parsers.html import html_blocks
from veredas_desktop.corpus.parsers.markup import hidden, one_line
from veredas_desktop.corpus.parsers.word.rtf import rtf_blocks
from veredas_desktop.domain.documents import Extraction
from veredas_desktop.domain.messages import message

_HEADERS = ("From", "To", "Cc", "Bcc", "Date", "Subject")
_BODIES = ("text/plain", "text/html", "text/rtf", "text/rfc822-headers")
_NOT_CONTENT = ("application/pkcs7-signature", "application/x-pkcs7-signature", "application/pgp-signature")
_REPORTS = ("message/delivery-status", "message/disposition-notification")
# The built-in table alone, as the system's would make names differ between machines.
_SUFFIXES = mimetypes.MimeTypes()
_UNFOLDED = email.policy.compat32.clone(max_line_length=None, mangle_from_=False)


def parse_eml(data: bytes, options: ParseOptions) -> Extraction:
    if data.startswith((b"\xff\xfe", b"\xfe\xff")):
        data = decode_text(data).encode()
    return parse_message(email.message_from_bytes(data.removeprefix(b"\xef\xbb\xbf").lstrip()), Flow(), "eml")


def parse_message(mail: Message, flow: Flow, file_format: str) -> Extraction:
    flow.blocks += [f"{name}: {value}" for name in _HEADERS if (value := _header(mail, name))]
    body = _blocks(mail, flow)
    flow.blocks += [f"Attachment: {member.name}" for member in flow.members.found]
    flow.blocks += body
    if not any(isinstance(defect, email.errors.CloseBoundaryNotFoundDefect) for defect in mail.defects):
        return flow.extraction(file_format)
    page = replace(flow.page(), unread=True)
    return from_pages(
        file_format, [page], members=flow.members.found, reason=message("reason.message_cut_short")
    )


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
        return list(_unwrapped(decode_text(data, part.get_content_charset()), part).splitlines())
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
