"""A sound chain is not yet a run: anyone can hash nonsense, and once imported it would stay for ever."""

from collections.abc import Iterator
from datetime import datetime

from pydantic import BaseModel

from veredas_desktop.domain.custody_events import WORKSPACE_EVENTS
from veredas_desktop.domain.events import Planned, RunStarted
from veredas_desktop.domain.messages import Message
from veredas_desktop.i18n.language import Language
from veredas_desktop.review.chain_check import CheckedChain
from veredas_desktop.runs.history import Replay


def makes_sense(chain: CheckedChain) -> bool:
    """It opens as a run, and all that it says can be put into words."""
    events = [event for _, event in chain.records]
    if [type(event) for event in events[:2]] != [RunStarted, Planned]:
        return False
    if any(isinstance(event, (RunStarted, *WORKSPACE_EVENTS)) for event in events[1:]):
        return False
    try:
        replay = Replay(chain.chain, chain.entries[0].time)
        for entry, event in chain.records:
            if entry.time.tzinfo is None:
                return False
            replay.apply(event, entry.position, entry.time)
        for part in _worded((events, replay.run(alive=False).answer, [e.time for e in chain.entries])):
            for words in (Language("en"), Language("pt")):
                words.say(part) if isinstance(part, Message) else words.moment(part)
    except (ArithmeticError, AssertionError, LookupError, OSError, RecursionError, TypeError, ValueError):
        return False
    return True


def _worded(value: object) -> Iterator[Message | datetime]:
    if isinstance(value, Message | datetime):
        yield value
    elif isinstance(value, BaseModel):
        yield from _worded(vars(value))
    elif isinstance(value, dict | tuple | list):
        for item in value.values() if isinstance(value, dict) else value:
            if not isinstance(item, str | int | float | None):
                yield from _worded(item)
