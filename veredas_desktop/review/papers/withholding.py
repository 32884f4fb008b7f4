"""Copies findings and what people did to them into an extract, withholding what speaks of another site.

Each copy names the fields that it takes, so that one added later stays out until someone decides on it.
"""

from collections.abc import Mapping

from veredas_desktop.domain.acts import Act
from veredas_desktop.domain.coverage import Covered
from veredas_desktop.domain.findings import Citation, Correction, Decision, FieldValue, Finding
from veredas_desktop.domain.messages import Message, message
from veredas_desktop.review.papers.screen import Screen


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
        added_by, flags = finding.added_by, finding.flags
        rest = {"site": self._site, "citations": citations, "decision": decision}
        return told.model_copy(update=rest | {"flags": flags, "added_by": added_by})

    def act(self, act: Act) -> Act | None:
        """None for one that is about no finding or document of the site."""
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

    def _is_shared(self, finding: Finding) -> bool:
        """A recipe words a finding from its first citation. A model may have drawn on any."""
        sources = finding.citations[:1] if finding.explanation else finding.citations
        return any(
            (c.doc and c.doc not in self._homes) or self._screen.names_another(c.quote) for c in sources
        )

    def _told(self, finding: Finding, positions: Mapping[int, int]) -> Finding:
        # A reader is shown one site at a time. A free-code model, or a person, has seen them all.
        screened = self.written if self._free or finding.added_by or finding.original else self.quoted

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
