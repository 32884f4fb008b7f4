"""What the window and the commands show of ranked search and of its index."""

from dataclasses import dataclass

from veredas_desktop.domain.documents import SearchHit
from veredas_desktop.domain.messages import Message, message


@dataclass(frozen=True)
class RankedPages:
    """Distinct pages, best first. A hit's `start` and `end` are those of the page's best passage.

    `by_meaning` is the share of the scope that had embeddings. `trouble` says why they could not be used.
    """

    hits: tuple[SearchHit, ...]
    by_meaning: float
    trouble: Message | None

    @property
    def caveat(self) -> Message | None:
        """Says so if any of the scope was searched by its words alone."""
        if self.trouble:
            return message("index.words_only", cause=self.trouble)
        if self.by_meaning >= 1:
            return None
        percent = int(100 * self.by_meaning)
        return message("index.partly", percent=percent) if self.by_meaning else message("index.not_built")


@dataclass(frozen=True)
class IndexStatus:
    """How far the embeddings of some documents have got. `share` goes by characters, from 0 to 1.

    `host` is the server that makes them, or None for the embedded model. Until that model is fetched,
    `download_bytes` is its download's size, of which `kept_bytes` stay on disk.
    """

    model: str
    host: str | None
    passages: int
    share: float
    documents_left: int
    chars_left: int
    download_bytes: int
    kept_bytes: int
    building: bool
