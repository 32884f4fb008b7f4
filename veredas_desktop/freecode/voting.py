"""Chooses among independent attempts, and counts how many of them made each finding."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from itertools import combinations

from veredas_desktop.domain.findings import Agreement, Finding
from veredas_desktop.domain.messages import Message, message
from veredas_desktop.evidence.agreement import Gist, paired

_UNSTATED_CONFIDENCE = 0.5
# Certainty would make the length count for nothing, and zero has no logarithm.
_LEAST_CONFIDENCE, _MOST_CONFIDENCE = 0.01, 0.99


@dataclass(frozen=True)
class Opinion:
    """What an attempt came to. `length` is the tokens that its root model wrote."""

    number: int
    text: str
    findings: tuple[Finding, ...]
    complete: bool
    ready: bool
    confidence: float | None
    length: int

    @property
    def standing(self) -> tuple[bool, bool, bool, bool]:
        """Ranks before agreement: an attempt that was cut short, or located no quote, cannot win by votes."""
        is_grounded = self.has_evidence or not self.findings
        return self.complete, self.ready, bool(self.text or self.findings), is_grounded

    @property
    def has_evidence(self) -> bool:
        return any(finding.located for finding in self.findings)

    @property
    def assurance(self) -> float:
        """Log of the stated confidence times the length, so a surer and shorter attempt ranks higher."""
        stated = _UNSTATED_CONFIDENCE if self.confidence is None else self.confidence
        return math.log(min(max(stated, _LEAST_CONFIDENCE), _MOST_CONFIDENCE)) * max(self.length, 1)


def best_first(opinions: Sequence[Opinion]) -> list[Opinion]:
    """By agreement with the others that gave an answer. Evidence settles a tie, and then assurance."""
    support = {opinion.number: Fraction() for opinion in opinions}
    for one, other in combinations((opinion for opinion in opinions if opinion.ready), 2):
        share = accord(one, other)
        support[one.number] += share
        support[other.number] += share
    return sorted(
        opinions, key=lambda o: (o.standing, support[o.number], o.has_evidence, o.assurance), reverse=True
    )


def accord(one: Opinion, other: Opinion) -> Fraction:
    """From 0 to 1: the share of their findings in common, halved if the answers' own words conflict."""
    difference = Gist.of(one.text).difference(Gist.of(other.text))
    if not (total := len(one.findings) + len(other.findings)):
        return Fraction(difference is None)
    agreed = sum(pair.difference is None for pair in paired(one.findings, other.findings))
    return Fraction(agreed if difference and difference.contradicts else 2 * agreed, total)


@dataclass
class _Votes:
    finding: Finding
    by: list[int]
    remarks: list[Message] = field(default_factory=list)
    disputed: bool = False


def merged(ranking: Sequence[Opinion], attempts: int) -> list[Finding]:
    """The first one's findings, and every other that it lacks. An attempt that gave none counts against."""
    votes: list[_Votes] = []
    for opinion in ranking:
        pairs = {pair.right: pair for pair in paired([each.finding for each in votes], opinion.findings)}
        for position, finding in enumerate(opinion.findings):
            pair, said = pairs.get(position), finding.statement
            if pair and pair.difference is None:
                (same := votes[pair.left]).by.append(opinion.number)
                if said != same.finding.statement:
                    same.remarks.append(message("attempts.worded", number=opinion.number, text=said))
                continue
            votes.append(new := _Votes(finding, [opinion.number]))
            if pair and pair.difference and pair.difference.contradicts:
                _dispute(votes[pair.left], new)
                _dispute(new, votes[pair.left])
    return [_counted(each, ranking[0].number, attempts) for each in votes]


def remarks_on(ranking: Sequence[Opinion], findings: Sequence[Finding], attempts: int) -> Iterator[Message]:
    chosen, answered = ranking[0], [opinion for opinion in ranking if opinion.ready]
    if not answered:
        yield message("attempts.none_answered", count=attempts)
    else:
        alike = sum(opinion is chosen or accord(chosen, opinion) == 1 for opinion in answered)
        yield message(
            "attempts.chosen", number=chosen.number, count=attempts, answered=len(answered), alike=alike
        )
        if alike < len(answered):
            yield message("answer.attempts_differ", count=len(answered) - alike)
    if others := sum("not_chosen" in finding.flags for finding in findings):
        yield message("attempts.others_found", count=others)


def _dispute(one: _Votes, other: _Votes) -> None:
    one.disputed = True
    one.remarks.append(message("attempts.disputes", number=other.by[0], text=other.finding.statement))


def _counted(each: _Votes, chosen: int, attempts: int) -> Finding:
    finding = each.finding
    flags = (*["not_chosen"] * (chosen not in each.by), *["disputed"] * each.disputed, *finding.flags)
    made_by = message("attempts.made_by", count=len(each.by), numbers=", ".join(map(str, sorted(each.by))))
    return finding.model_copy(
        update={
            "agreement": Agreement(count=len(each.by), attempts=attempts),
            "flags": flags,
            "state": "flagged" if flags else finding.state,
            "explanation": (*finding.explanation, made_by, *each.remarks),
        }
    )
