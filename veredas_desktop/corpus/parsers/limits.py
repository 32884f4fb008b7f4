"""How much one file may ask of the machine. Each limit is well above what auditors really bring."""

from veredas_desktop.corpus.parsers.base import Unreadable
from veredas_desktop.domain.documents import DocumentStatus
from veredas_desktop.domain.messages import Message, message

MEGABYTE = 10**6

MAX_FILE_BYTES = 1000 * MEGABYTE
MAX_CONTAINER_DEPTH = 8
MAX_MEMBERS = 20_000
# All that one archive or office file unpacks to, which is held in memory.
MAX_EXPANDED_BYTES = 2000 * MEGABYTE
# Scans barely shrink and sheets shrink about twenty times; only padding shrinks this much.
MAX_EXPANSION_RATIO = 200
# Below this size the ratio is harmless, and a blank bitmap may well pass it.
RATIO_APPLIES_FROM_BYTES = 100 * MEGABYTE
# A part that is parsed whole takes about ten times its size in memory. Sheets are streamed instead.
MAX_MARKUP_BYTES = 200 * MEGABYTE
MAX_CELLS = 10_000_000
MAX_COLUMNS = 16_384
MAX_CHARACTERS = 250_000_000
CONVERSION_SECONDS = 120


def file_too_large() -> Message:
    return message("reason.over_file_limit", limit=MAX_FILE_BYTES // MEGABYTE)


def expands_too_far(packed: int, unpacked: int) -> bool:
    suspicious = unpacked > RATIO_APPLIES_FROM_BYTES and unpacked > packed * MAX_EXPANSION_RATIO
    return suspicious or unpacked > MAX_EXPANDED_BYTES


def over_expansion_limit() -> Unreadable:
    limit = MAX_EXPANDED_BYTES // MEGABYTE
    reason = message("reason.over_expansion_limit", limit=limit, ratio=MAX_EXPANSION_RATIO)
    return Unreadable(DocumentStatus.TOO_LARGE, reason)


def check_members(count: int) -> None:
    _check(count, MAX_MEMBERS, "reason.over_member_limit")


def check_markup(size: int) -> None:
    _check(size / MEGABYTE, MAX_MARKUP_BYTES // MEGABYTE, "reason.over_markup_limit")


def check_cells(count: int) -> None:
    _check(count, MAX_CELLS, "reason.over_cell_limit")


def check_columns(count: int) -> None:
    _check(count, MAX_COLUMNS, "reason.over_column_limit")


def check_characters(count: int) -> None:
    _check(count, MAX_CHARACTERS, "reason.over_text_limit")


def _check(amount: float, limit: int, code: str) -> None:
    if amount > limit:
        raise Unreadable(DocumentStatus.TOO_LARGE, message(code, limit=limit))
