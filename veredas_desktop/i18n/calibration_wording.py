"""A calibration in words, alike in the window and the commands."""

import re
from collections.abc import Iterator, Sequence
from decimal import Decimal

from veredas_desktop.domain.calibrations import Adoption, Calibration, CalibrationPlan, Point, proposal
from veredas_desktop.domain.errors import VeredasError
from veredas_desktop.i18n.evaluation_wording import share_text
from veredas_desktop.i18n.language import Language
from veredas_desktop.text.folding import storable

COLUMNS = ("size", "needle", "passed", "calls", "cost", "time")
_SIZE = re.compile(r"(\d{1,9})(k?)")
_FEW_TRIALS = 10


def parse_sizes(text: str) -> list[int]:
    """Such as "8k, 32000". "none" gives no size."""
    parts = re.split(r"[,;\s]+", text.strip().lower())
    if parts in (["none"], ["nenhum"]):
        return []
    sizes = [_SIZE.fullmatch(part) for part in parts if part]
    if not sizes or not all(sizes):
        raise VeredasError("error.bad_sizes", text=storable(text))
    return [int(size[1]) * (1000 if size[2] else 1) for size in sizes if size]


def plan_lines(plan: CalibrationPlan, words: Language) -> list[str]:
    design, limit = plan.design, plan.ceiling.limit
    return [
        words(
            "calibration.ceiling",
            usd=words.money(limit.usd),
            calls=plan.calls,
            most=limit.calls,
            tokens=plan.ceiling.input.tokens,
            time=words.duration(round(plan.seconds)),
        ),
        words(
            "calibration.design",
            lengths=_sizes_text(design.lengths, words),
            chunks=_sizes_text(design.chunks, words),
            trials=design.trials,
        ),
        f"{design.conditions.reader.limits.name} · {words.say(plan.destination.summary)}",
        words("calibration.own_text" if design.own_text else "calibration.fictional_text"),
        *map(words.say, plan.notices),
    ]


def point_cells(point: Point, words: Language) -> tuple[str, ...]:
    """In the order of `COLUMNS`."""
    return (
        words.number(point.size),
        words(f"needle.{point.needle}"),
        share_text(point.passed, words),
        words.number(point.calls, 1 if point.calls % 1 else 0),
        words.money(Decimal(str(point.usd))),
        words.duration(point.seconds),
    )


def warnings(calibration: Calibration, words: Language) -> Iterator[str]:
    if calibration.reason:
        yield words.say(calibration.reason)
    if left := calibration.trials_left:
        yield words("calibration.trials_left", count=len(left))
    elif proposal(calibration) is None:
        yield words("calibration.nothing_holds")
    if calibration.design.trials < _FEW_TRIALS:
        yield words("calibration.few_trials", count=calibration.design.trials)


def outcome_lines(calibration: Calibration, words: Language) -> Iterator[str]:
    if proposed := proposal(calibration):
        yield words("calibration.proposed", sizes=adoption_text(proposed, words))
        if proposed.working_budget == max(calibration.design.lengths, default=0):
            yield words("calibration.never_fell")
    if calibration.adoption:
        yield words("calibration.adopted", sizes=adoption_text(calibration.adoption, words))


def adoption_text(adoption: Adoption, words: Language) -> str:
    sizes = {"budget": adoption.working_budget, "k": adoption.chunk_tokens}
    return ", ".join(words(f"calibration.{name}", size=size) for name, size in sizes.items() if size)


def _sizes_text(sizes: Sequence[int], words: Language) -> str:
    return " / ".join(map(words.number, sizes)) or "—"
