"""The result of checking one installed part, and the wording of the doctor's report."""

from collections import Counter
from collections.abc import Sequence
from typing import Literal, NamedTuple

from veredas_desktop.domain.messages import Message
from veredas_desktop.i18n.language import Language

# Veredas works, in a lesser way, without a part that is only `missing`.
State = Literal["ok", "missing", "broken"]
MARKS = {"ok": "✓", "missing": "–", "broken": "⚠"}


class Check(NamedTuple):
    """An error names its own remedy, and then `remedy` is None."""

    part: str
    state: State
    found: Message
    remedy: Message | None = None

    def account(self, words: Language) -> str:
        return " ".join(words.say(said) for said in (self.found, self.remedy) if said)


def verdict(checks: Sequence[Check], words: Language) -> str:
    counts = Counter(check.state for check in checks)
    if counts["broken"]:
        return words("doctor.unusable", count=counts["broken"])
    return words("doctor.usable", count=counts["missing"]) if counts["missing"] else words("doctor.all_well")


def report(checks: Sequence[Check], words: Language) -> list[str]:
    lines = (
        f"{MARKS[c.state]} {words(f'part.{c.part}')}: {words(f'doctor.{c.state}')}. {c.account(words)}"
        for c in checks
    )
    return [*lines, "", verdict(checks, words)]
