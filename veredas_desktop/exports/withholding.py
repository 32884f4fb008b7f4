"""Keeps other sites out of a site's extract: spots text that speaks of them, and withholds it.

Each copy names the fields that it takes, so that a field added later stays out until someone decides on it.
"""

import re
import unicodedata
from collections.abc import Callable, Collection, Iterable, Mapping, Set
from dataclasses import replace
from functools import cache
from pathlib import PurePosixPath

from veredas_desktop.domain.coverage import Covered
from veredas_desktop.domain.errors import VeredasError
from veredas_desktop.domain.facts import DATED, SUPPLIED, SuppliedFact
from veredas_desktop.domain.findings import Citation, Correction, Decision, FieldValue, Finding
from veredas_desktop.domain.messages import Message, message
from veredas_desktop.domain.review import Act, ReviewPoint, SecondReview
from veredas_desktop.search.terms import pages_with_term
from veredas_desktop.store import Store
from veredas_desktop.text.folding import fold, folded_words

_LINKING_WORDS = frozenset("das dos the and del".split())
_WORD = re.compile(r"[^\W_]+")
_LINE_END_HYPHEN = re.compile(r"-\s*\n\s*")

Phrase = tuple[str, ...]


class Screen:
    """Tells whether a text speaks of any site but one. In doubt, it says yes.

    `paths` and `ids` are other sites'. `is_own_word` tells whether the site's documents use a word.
    """

    def __init__(
        self,
        site: str,
        own_paths: Iterable[str],
        others: Collection[str],
        paths: Iterable[str],
        ids: Iterable[str],
        is_own_word: Callable[[str], bool],
    ) -> None:
        self._own = _phrase(site)
        self._is_own_word = cache(is_own_word)
        names = set(map(_phrase, others))
        # A site called "A" would be found in every sentence, unless its capital counts.
        self._initials = {name for name in others if len(name) < 3} - {site}
        self._parts = (
            {word for name in names for word in name if len(word) > 2} - _LINKING_WORDS - {*self._own}
        )
        names = {name for name in names if len("".join(name)) > 2}
        files, stems = _file_names(paths)
        own_files, own_stems = _file_names(own_paths)
        named = names | {("".join(name),) for name in names} | (files - own_files) | set(map(_phrase, ids))
        self._named, self._hinted = _by_length(named), _by_length(named | (stems - own_stems))
        self._first_words = {word for phrase in (*named, *stems, self._own) for word in phrase[:1]}

    def names_another(self, text: str) -> bool:
        """For what the site's own documents say: another site's whole name, or one of its files."""
        return self._finds(self._named, text)

    def hints_at_another(self, text: str) -> bool:
        """For what was written with every site in view, where "Buriti" means "Vale do Buriti"."""
        words = _WORD.findall(unicodedata.normalize("NFC", text))
        parts = (word for word in words if fold(word) in self._parts)
        return self._finds(self._hinted, text) or any(
            not word.islower() or not self._is_own_word(word) for word in parts
        )

    def names_only_this(self, text: str) -> bool:
        named = f" {' '.join(self._own)} " in f" {' '.join(folded_words(text))} "
        return named and not self.hints_at_another(text)

    def _finds(self, phrases: dict[int, set[Phrase]], text: str) -> bool:
        if self._initials and not self._initials.isdisjoint(_WORD.findall(text)):
            return True
        return any(
            self._scan(phrases, _phrase(reading)) for reading in {text, _LINE_END_HYPHEN.sub("", text)}
        )

    def _scan(self, phrases: dict[int, set[Phrase]], words: Phrase) -> bool:
        """Where one name is part of another, as "Serra" is of "Serra Azul", the longer one is meant."""
        own_end = 0
        for at in (at for at, word in enumerate(words) if word in self._first_words):
            if words[at : at + len(self._own)] == self._own:
                own_end = at + len(self._own)
            if any(at + size > own_end and words[at : at + size] in known for size, known in phrases.items()):
                return True
        return False


def term_test(store: Store, extractions: Set[str]) -> Callable[[str], bool]:
    """Gives a function that tells whether a term occurs in any of the extractions."""

    def occurs(term: str) -> bool:
        try:
            return any(map(pages_with_term(store, term).get, extractions))
        except VeredasError:
            return False

    return occurs


def _phrase(text: str) -> Phrase:
    return tuple(folded_words(text))


def _file_names(paths: Iterable[str]) -> tuple[set[Phrase], set[Phrase]]:
    """With their suffixes and, where that still tells a file from ordinary words, without."""
    files, stems = set(), set()
    for path in map(PurePosixPath, paths):
        files |= {phrase for phrase in map(_phrase, (str(path), path.name)) if len(phrase) > 1}
        if len(stem := _phrase(path.stem)) > 1 and any(map(str.isdigit, path.stem)):
            stems.add(stem)
    return files, stems


def _by_length(phrases: Iterable[Phrase]) -> dict[int, set[Phrase]]:
    grouped: dict[int, set[Phrase]] = {}
    for phrase in filter(None, phrases):
        grouped.setdefault(len(phrase), set()).add(phrase)
    return grouped


def screened_fact(
    fact: SuppliedFact, quoted: Callable[[str], str], written: Callable[[str], str]
) -> SuppliedFact:
    """`quoted` screens what comes from a document, and `written` what the reviewer typed."""
    cited = fact.citation
    return SuppliedFact(
        id=fact.id,
        kind=fact.kind,
        site=fact.site,
        about=quoted(fact.about),
        value=fact.value if fact.kind in DATED else written(fact.value),
        name=quoted(fact.name),
        doc=None,
        by=fact.by,
        reason=written(fact.reason),
        at=fact.at,
        citation=cited
        and Citation(status=cited.status, quote="", path=quoted(cited.path or ""), page=cited.page),
    )


class Withholder:
    """`homes` gives the site's document that stands for an id. `mark` takes the place of withheld text."""

    def __init__(
        self, site: str, screen: Screen, homes: Mapping[str, Covered], mark: str, terms: str, *, free: bool
    ) -> None:
        self._site, self._screen, self._homes = site, screen, homes
        self._mark, self._terms, self._free = mark, terms, free

    def quoted(self, text: str) -> str:
        return self._mark if self._screen.names_another(text) else text

    def written(self, text: str) -> str:
        return self._mark if self._screen.hints_at_another(text) else text

    def message(self, said: Message) -> Message:
        if said.code == "absence.not_loaded":
            return message("extract.not_loaded")
        params = {name: self._parameter(value) for name, value in said.params.items()}
        if said.code.startswith(("fact.", "fact_said.")):
            params |= {
                name: self.written(str(params[name])) for name in ("value", "reason") if name in params
            }
        # The terms may have been drawn from a question that is withheld.
        return message(said.code, **params | ({"terms": self._terms or "—"} if "terms" in params else {}))

    def _parameter(self, value: int | str | Message) -> int | str | Message:
        if isinstance(value, Message):
            return self.message(value)
        return self.quoted(value) if isinstance(value, str) else value

    def concerns(self, finding: Finding) -> bool:
        cited = finding.documents
        return not cited.isdisjoint(self._homes) if cited else finding.site == self._site

    def finding(self, finding: Finding) -> Finding:
        kept = {at: self._citation(c) for at, c in enumerate(finding.citations) if self._is_own(c)}
        citations = tuple(kept.values())
        if self._is_shared(finding):
            # Its words rest on another site's too, and there is no telling which of them do.
            shared = (message("extract.shared_finding"),)
            told = Finding(id=finding.id, statement=self._mark, state=finding.state, explanation=shared)
            decision = finding.decision and self._decision(finding.decision, shared=True)
        else:
            told = self._told(finding, {at: position for position, at in enumerate(kept)})
            decision = finding.decision and self._decision(finding.decision, shared=False)
        relevance = {"misses": finding.misses, "unsure": finding.unsure, "rank": finding.rank}
        added_by, flags = finding.added_by, finding.flags
        rest = {"site": self._site, "citations": citations, "decision": decision}
        return told.model_copy(update=rest | {"flags": flags, "added_by": added_by} | relevance)

    def fact(self, fact: SuppliedFact) -> SuppliedFact | None:
        """None for one that is about another site."""
        is_own = fact.doc in self._homes if fact.doc else fact.site == self._site
        own = fact.model_copy(update={"site": self._site})
        return screened_fact(own, self.quoted, self.written) if is_own else None

    def act(self, act: Act) -> Act | None:
        """None for one that is about no finding, document or fact of the site."""
        if supplied := (act.undoes or act).fact:
            fact, undoes = self.fact(supplied), act.undoes and self.act(act.undoes)
            told = Act(0, act.kind, act.by, act.at, act.signatures, undoes=undoes, undone=act.undone)
            return replace(told, count=act.count, fact=None if undoes else fact) if fact else None
        home = self._homes.get(act.doc or "")
        if not (self.concerns(act.finding) if act.finding else home):
            return None
        before, after = (side and self.finding(side) for side in (act.before, act.after))
        shared = any(side and side.statement == self._mark for side in (before, after))
        return Act(
            *(0, act.kind, act.by, act.at, act.signatures, before, after),
            text=act.text and (self._mark if shared else self.written(act.text)),
            sample=act.sample,
            path=home.path if home else None,
            undoes=act.undoes and self.act(act.undoes),
            undone=act.undone,
        )

    def second_review(self, whole: SecondReview, findings: Set[str]) -> SecondReview:
        """Of what is about the whole run, only that it is still open."""

        def told(act: Act, text: str) -> Act:
            return Act(0, act.kind, act.by, act.at, act.signatures, text=text)

        points: list[ReviewPoint] = []
        for point in whole.points:
            is_own, cleared = point.finding in findings, point.cleared
            if is_own or not (point.finding or cleared):
                answer = cleared and told(cleared, self.written(cleared.text or ""))
                text = self.written(point.text) if is_own else self._mark
                points.append(replace(point, number=len(points) + 1, text=text, cleared=answer))
        ticks = {person: checked & findings for person, checked in whole.ticks.items()}
        return SecondReview(ticks, tuple(points), whole.returned and told(whole.returned, ""))

    def _is_shared(self, finding: Finding) -> bool:
        """A recipe words a finding from its first citation. A model may have drawn on any."""
        sources = finding.citations[:1] if finding.explanation else finding.citations
        return any(
            (c.doc and c.doc not in self._homes) or self._screen.names_another(c.quote) for c in sources
        )

    def _told(self, finding: Finding, positions: Mapping[int, int]) -> Finding:
        # A reader is shown one site at a time. A free-code model, or a person, has seen them all.
        is_edited = finding.added_by or finding.original or SUPPLIED in finding.flags
        screened = self.written if self._free or is_edited else self.quoted

        def field(given: FieldValue) -> FieldValue:
            cited = tuple(positions[at] for at in given.citations if at in positions)
            changes = {"name": self.written(given.name), "text": screened(given.text), "citations": cited}
            return given.model_copy(update=changes)

        return Finding(
            id=finding.id,
            statement=screened(finding.statement),
            state=finding.state,
            fields=tuple(map(field, finding.fields)),
            searched=finding.searched and self.message(finding.searched),
            explanation=(
                *map(self.message, finding.explanation),
                *[message("extract.citation_left_out")] * (len(positions) < len(finding.citations)),
            ),
            agreement=finding.agreement,
            notes=tuple(note.model_copy(update={"text": self.written(note.text)}) for note in finding.notes),
            original=finding.original and self.finding(finding.original),
        )

    def _decision(self, decision: Decision, *, shared: bool) -> Decision:
        return Decision(
            finding=decision.finding,
            verdict=decision.verdict,
            by=decision.by,
            at=decision.at,
            reason=decision.reason and (self._mark if shared else self.written(decision.reason)),
            # What was corrected shows in the finding and its original.
            correction=decision.correction and Correction(),
            carried_from=decision.carried_from,
            by_sample=decision.by_sample,
        )

    def _is_own(self, citation: Citation) -> bool:
        return citation.doc in self._homes if citation.doc else not self._free

    def _citation(self, citation: Citation) -> Citation:
        home = self._homes.get(citation.doc or "")
        changes: dict[str, object] = {"doc": home.doc, "path": home.path} if home else {}
        if not citation.located:
            changes["quote"] = self._mark if self._free else self.written(citation.quote)
        elif self._screen.names_another(
            f"{citation.quote}\n{citation.found_text or ''}\n{citation.cell or ''}"
        ):
            # With no extraction it has no picture.
            changes |= {"quote": self._mark, "found_text": None, "extraction": None, "cell": None}
        return citation.model_copy(update=changes)
