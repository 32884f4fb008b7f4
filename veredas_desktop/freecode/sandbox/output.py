"""Keeps the head and the tail of what a step prints."""

OUTPUT_CHARACTERS = 20_000
_MARKER = "\n[… {:,} characters cut …]\n"


class Output:
    """Holds little more than `limit` characters, however much is written."""

    def __init__(self, limit: int = OUTPUT_CHARACTERS) -> None:
        self.written = 0
        self._limit = limit
        self._head = ""
        self._tail = ""

    def write(self, text: str) -> None:
        self.written += len(text)
        self._head += text[: self._limit - len(self._head)]
        self._tail = (self._tail + text[-self._limit :])[-self._limit :]

    def text(self) -> str:
        """At most `limit` characters, the marker included."""
        if self.written <= self._limit:
            return self._head
        half = (self._limit - len(_MARKER.format(self.written))) // 2
        return self._head[:half] + _MARKER.format(self.written - 2 * half) + self._tail[-half:]


def shortened(text: str, limit: int) -> str:
    output = Output(limit)
    output.write(text)
    return output.text()
