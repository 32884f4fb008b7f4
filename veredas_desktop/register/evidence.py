"""Whether what a decision cites is still in the corpus, though its file may have been saved again."""

from collections.abc import Sequence
from difflib import SequenceMatcher
from itertools import accumulate
from typing import NamedTuple

from veredas_desktop.domain.coverage import Covered
from veredas_desktop.domain.findings import Span
from veredas_desktop.domain.register import Cause
from veredas_desktop.register.sites import Folder


class Cited(NamedTuple):
    """A file as a run saw it. With no `spans`, as for a stamp or a photograph, only its bytes will do."""

    file: Covered
    spans: tuple[Span, ...]


class Evidence:
    def __init__(self, folder: Folder) -> None:
        self._folder = folder
        self._by_id = {document.id: document for document in folder.with_common}
        self._filed = {(document.site, document.sha256) for document in folder.with_common}
        self._files = {sha256 for _, sha256 in self._filed}

    def is_untouched(self, cited: Sequence[Cited]) -> bool:
        """The first file gives the row, and so must also be at its site."""
        first = cited[0].file
        return (first.site, first.sha256) in self._filed and all(c.file.sha256 in self._files for c in cited)

    def file_now(self, was: Covered) -> str:
        """The hash of the file, or else of the one that has taken its path."""
        now = self._by_id.get(was.doc)
        return now.sha256 if now and (was.site, was.sha256) not in self._filed else was.sha256

    def fault(self, cited: Sequence[Cited]) -> tuple[Cause, str] | None:
        """The first reason why these citations no longer stand, with the file's path."""
        for was, spans in cited:
            now, is_somewhere = self._by_id.get(was.doc), was.sha256 in self._files
            if (was.site, was.sha256) in self._filed or (is_somewhere and was.doc != cited[0].file.doc):
                continue
            if now is None or now.site != was.site:
                return "moved" if now or is_somewhere else "gone", was.path
            if not spans or any(self._has_changed(was.extraction, now.extraction, span) for span in spans):
                return "changed", was.path
        return None

    def _has_changed(self, old: str, new: str, span: Span) -> bool:
        """Whole lines are compared, since a quote may stop just short of the words that changed."""

        def kept_stretches() -> list[tuple[int, int]]:
            pages = (self._folder.store.extractions.page(e, span.page, geometry=False) for e in (old, new))
            before, after = (page.text.splitlines(keepends=True) if page else [] for page in pages)
            was, now = ([tuple(line.split()) for line in lines] for lines in (before, after))
            starts = [0, *accumulate(map(len, before))]
            blocks = SequenceMatcher(None, was, now, autojunk=False).get_matching_blocks()
            return [(starts[block.a], starts[block.a + block.size]) for block in blocks]

        kept = self._folder.cache.value(f"kept lines {old} {span.page}", new, kept_stretches)
        return not any(start <= span.start and span.end <= end for start, end in kept)
