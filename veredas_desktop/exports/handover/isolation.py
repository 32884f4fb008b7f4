"""Withholds, from one site's rows and facts, any text that speaks of another site."""

from collections.abc import Sequence
from functools import cache
from typing import Any, TypeVar

from veredas_desktop.custody.erasure import past_erasures
from veredas_desktop.domain.documents import Document
from veredas_desktop.domain.register import LicenceRow, ObligationRow, RegisterView, ResultRow
from veredas_desktop.exports.withholding import Screen, screened_fact, term_test
from veredas_desktop.i18n.language import Language
from veredas_desktop.register.sites import Folder

R = TypeVar("R", LicenceRow, ObligationRow, ResultRow)

# Every other text of a row is screened, so a field added later is too.
_CODES = frozenset(("id", "obligation", "licence_id", "site", "state"))
_WRITTEN_BY_A_PERSON = frozenset(("owner", "action"))


class Isolation:
    """`sites` are the spellings of one site's name. A document with no site may be shown to any."""

    def __init__(self, folder: Folder, sites: Sequence[str | None], words: Language) -> None:
        own = [document for document in folder.documents if document.site in (*sites, None)]
        foreign = [document for document in folder.documents if document.site not in (*sites, None)]
        erased = (past.erasure.site for past in past_erasures(folder.store))
        screen = Screen(
            sites[0] or "",
            own_paths=(document.path for document in own),
            others=[name for name in {*folder.sites, *erased} if name and name not in sites],
            paths=(document.path for document in foreign),
            ids=(document.id for document in foreign),
            is_own_word=term_test(folder.store, {document.extraction for document in own}),
        )
        mark, self._words = words("handover.withheld"), words
        self._quoted = cache(lambda text: mark if screen.names_another(text) else text)
        self._written = cache(lambda text: mark if screen.hints_at_another(text) else text)

    def view(self, view: RegisterView) -> RegisterView:
        return RegisterView(
            as_of=view.as_of,
            sites=view.sites,
            licences=list(map(self.row, view.licences)),
            obligations=list(map(self.row, view.obligations)),
            violations=list(map(self.row, view.violations)),
            needs=(),
            unread=list(map(self._document, view.unread)),
            unreadable=list(map(self._document, view.unreadable)),
            files_not_loaded=view.files_not_loaded,
            facts=[screened_fact(fact, self._quoted, self._written) for fact in view.facts],
            has_been_read=view.has_been_read,
            stranded=[screened_fact(fact, self._quoted, self._written) for fact in view.stranded],
            # Exports only count them.
            unapplied=view.unapplied,
        )

    def row(self, row: R) -> R:
        # A reviewer who corrects or adds a row has every site in view.
        is_edited = row.verdict is not None and row.verdict.kind in ("corrected", "added")
        changes: dict[str, Any] = {"verdict": row.verdict._replace(reason=None)} if row.verdict else {}
        for name, text in zip(row._fields, row, strict=True):
            if isinstance(text, str) and name not in _CODES:
                is_written = name in _WRITTEN_BY_A_PERSON or (is_edited and name not in ("path", "proof"))
                if (shown := (self._written if is_written else self._quoted)(text)) != text:
                    changes[name] = shown
        return row._replace(**changes) if changes else row

    def _document(self, document: Document) -> Document:
        said = self._words.say(document.reason) if document.reason else ""
        reason = document.reason if self._quoted(said) == said else None
        return document._replace(path=self._quoted(document.path), reason=reason)
