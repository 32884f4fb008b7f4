"""The messages between the app and a sandbox: a one-letter tag, a length, and that many bytes."""

import json
from typing import Any, Callable  # noqa: UP035

# Requests to the REPL, each answered by DONE or FAULT.
CONFIGURE = "S"
LOAD = "L"
RUN = "R"
REPORT = "P"
VALUE = "V"
RESTORE = "T"
# A request to the container's supervisor, and the one by which it has a process copy itself.
CHECKPOINT = "K"
FORK = "F"
# From the sandbox. CALL is answered by RETURN.
DONE = "D"
FAULT = "X"
OUTPUT = "O"
CALL = "C"
RETURN = "A"

MAX_MESSAGE_BYTES = 64 * 2**20
MAX_OUTPUT_BYTES = 20 * 10**6
MAX_ANSWER_CHARACTERS = 2 * 10**6
MAX_VARIABLES = 1000


def to_json(value: Any) -> bytes:
    """Half a surrogate pair becomes a question mark, since neither Monty nor SQLite takes one."""
    return json.dumps(value, ensure_ascii=False).encode("utf-8", "replace")


def frame(tag: str, payload: bytes = b"") -> bytes:
    return tag.encode() + len(payload).to_bytes(4, "big") + payload


def read_frame(receive: Callable[[int], bytes], expected: str = "") -> tuple[str, bytes]:
    """With `expected` tags, the sender is not trusted: any other, or too long a frame, is a `ValueError`."""
    header = read_exactly(receive, 5)
    tag, size = chr(header[0]), int.from_bytes(header[1:], "big")
    if expected and (tag not in expected or size > MAX_MESSAGE_BYTES):
        raise ValueError("not a frame")
    return tag, read_exactly(receive, size)


def read_exactly(receive: Callable[[int], bytes], size: int) -> bytes:
    pieces = []
    while size:
        piece = receive(min(size, 2**20))
        if not piece:
            raise OSError("the stream has ended")
        pieces.append(piece)
        size -= len(piece)
    return b"".join(pieces)
