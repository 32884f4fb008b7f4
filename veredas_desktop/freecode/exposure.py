"""Works out which parts of which documents a free-code run sent to a model, for the run's coverage.

Code builds prompts however it likes, so the text itself is matched. Text that could be from several
documents is credited to none: coverage may understate what was read, and never overstates it.
"""

import re
import threading
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from os.path import commonprefix

from veredas_desktop.domain.coverage import LEFT_BY_RANK, Outcome
from veredas_desktop.domain.events import DocumentsCovered
from veredas_desktop.domain.messages import Message, message
from veredas_desktop.freecode.context import PAGE_MARK, Context
from veredas_desktop.runs.recorder import Recorder
from veredas_desktop.store import Store
from veredas_desktop.store.blobs import text_hash
from veredas_desktop.text.folding import folded_words

Stretch = tuple[int, int]
Stretches = dict[str, list[Stretch]]

_DOCUMENT_ID = re.compile(r"d[0-9a-f]{12}")
_ANCHOR = 32
_MOST_PROBES = 150
_MOST_CANDIDATES = 8
_MOST_OCCURRENCES = 50
_PHRASE_WORDS = 14


def stretches_in(prompt: str, context: Context, store: Store) -> Stretches:
    found: Stretches = defaultdict(list)
    for doc in dict.fromkeys(_DOCUMENT_ID.findall(prompt)):
        if f"id={doc} " in prompt and doc in context and (text := context.recent(doc)) in prompt:
            found[doc].append((0, len(text)))
            prompt = prompt.replace(text, "\0")
    # Printed inside a list, a text has its line ends escaped.
    for doc, stretch in _pieces(prompt.replace("\\n", "\n"), context, store):
        if stretch[1] > context.recent(doc).index("\n") + 1:
            found[doc].append(stretch)
    return found


def is_covered(text: str, wanted: Stretch, stretches: Iterable[Stretch]) -> bool:
    """Whether the stretches leave out nothing but the header, spacing and page marks."""
    position = max(wanted[0], text.index("\n"))
    for start, end in [*sorted(stretches), (wanted[1], wanted[1])]:
        if PAGE_MARK.sub("", text[position : min(start, wanted[1])]).strip():
            return False
        position = max(position, end)
    return True


def _pieces(prompt: str, context: Context, store: Store) -> Iterator[tuple[str, Stretch]]:
    mentions = [(m.start(), doc) for m in _DOCUMENT_ID.finditer(prompt) if (doc := context.resolve(m[0]))]
    position, stride = 0, max(_ANCHOR // 2, len(prompt) // _MOST_PROBES)
    while position + _ANCHOR <= len(prompt):
        before = bisect_right(mentions, position, key=lambda mention: mention[0])
        named = mentions[before - 1][1] if before else None
        matches = {
            doc: match
            for doc in {*_candidates(prompt, position, context, store), *filter(None, [named])}
            if (match := _longest_match(prompt, position, context.recent(doc)))
        }
        longest = max((end - start for start, end, _ in matches.values()), default=0)
        best = [doc for doc, (start, end, _) in matches.items() if end - start == longest]
        if named in best or len(best) == 1:
            doc = named if named in best else best[0]
            yield doc, matches[doc][:2]
        position += max(matches[best[0]][2] if best else 0, stride)


def _candidates(prompt: str, position: int, context: Context, store: Store) -> list[str]:
    window = PAGE_MARK.split(prompt[position : position + 10 * _PHRASE_WORDS])[0]
    # The words at the window's edges may be cut, and a short quote may end before the window does.
    words = folded_words(window)[1:-1]
    for length in (_PHRASE_WORDS, 4) if len(words) >= 3 else ():
        pages = store.index.pages_with([words[:length]])
        if docs := {doc for extraction, _ in pages if (doc := context.holder_of.get(extraction))}:
            return list(docs) if len(docs) <= _MOST_CANDIDATES else []
    return []


def _longest_match(prompt: str, position: int, text: str) -> tuple[int, int, int] | None:
    """Its start and end in the text, and how far it runs on from `position`."""
    anchor, at = prompt[position : position + _ANCHOR], -1
    matches: list[tuple[int, int, int]] = []
    while len(matches) < _MOST_OCCURRENCES and (at := text.find(anchor, at + 1)) >= 0:
        reach = min(position, at)
        back = _shared(prompt[position - reach : position][::-1], text[at - reach : at][::-1])
        on = _shared(prompt[position:], text[at : at + len(prompt) - position])
        matches.append((at - back, at + on, on))
    return max(matches, key=lambda match: match[1] - match[0], default=None)


def _shared(one: str, other: str) -> int:
    return len(commonprefix([one, other]))  # noqa: RUF071


Verdict = tuple[Outcome, Message | None]
_OF_SIZE = ("call.prompt_too_long", "call.too_long", "call.prompt_cut", "call.subcall_cut")


def failed_for_its_size(reason: Message) -> bool:
    return reason.code in _OF_SIZE


@dataclass(frozen=True)
class Failure:
    stretches: Stretches
    reason: Message
    sent_since: Stretches = field(default_factory=lambda: defaultdict(list))


class Exposure:
    """The text that was sent to a model, and the calls that failed. Safe to call from several threads.

    If `live`, coverage is recorded as it changes; otherwise only by `close`.
    """

    def __init__(self, store: Store, context: Context, recorder: Recorder, *, live: bool) -> None:
        self._live = live
        self._store = store
        self._context = context
        self._recorder = recorder
        self._lock = threading.Lock()
        self._sent: Stretches = defaultdict(list)
        self._failed: dict[str, Failure] = {}
        self._so_far: dict[str, Verdict] = {}
        self._recorded: dict[str, Verdict] = {}

    def answered(self, prompt: str, *, by_the_reader: bool, holding: Stretches | None = None) -> None:
        """`holding` is what the prompt shows, when the app built it and need not match its text."""
        found = holding or stretches_in(prompt, self._context, self._store)
        with self._lock:
            self._failed.pop(text_hash(prompt), None)
            for doc, stretches in found.items():
                self._sent[doc] += stretches
                for failure in self._failed.values() if by_the_reader else ():
                    if failed_for_its_size(failure.reason) and doc in failure.stretches:
                        failure.sent_since[doc] += stretches
            self._so_far |= (verdicts := {doc: self._how_much(doc) for doc in found})
            if self._live:
                self._record(verdicts)

    def made_good(self, prompt: str) -> None:
        """Forgets a prompt's failure, because its answer has now reached the code."""
        with self._lock:
            self._failed.pop(text_hash(prompt), None)

    def failed(self, prompt: str, reason: Message, holding: Stretches | None = None) -> None:
        failure = Failure(holding or stretches_in(prompt, self._context, self._store), reason)
        with self._lock:
            self._failed[text_hash(prompt)] = failure

    def failures(self) -> list[Failure]:
        """The calls still unanswered. One that was too long is settled once its text was sent in parts."""
        return [
            failure for failure in self._failed.values() if not failure.stretches or self._missing(failure)
        ]

    def close(self, cited: Iterable[str], *, searched: bool, finished: bool) -> None:
        """Records every document's outcome. Only a run that `finished` has passed any over."""
        verdicts = dict(self._so_far)
        for doc, entry in self._context.entries.items():
            if doc in self._sent:
                continue
            if entry.unread_pages:
                # No search can rule out a page that nobody could read.
                verdicts[doc] = Outcome.UNREADABLE, entry.reason or message("covered.unread_pages")
            elif finished and searched:
                verdicts[doc] = Outcome.FILTERED_OUT, message("covered.only_searched")
            elif finished and doc in self._context.ranked:
                verdicts[doc] = Outcome.FILTERED_OUT, LEFT_BY_RANK
            else:
                verdicts[doc] = Outcome.NOT_READ, message("covered.never_sent")
        for doc in set(cited) - set(self._sent):
            verdicts[doc] = Outcome.PARTLY_READ, message("covered.only_cited")
        for failure in self.failures():
            for doc in self._missing(failure):
                verdicts[doc] = Outcome.PARTLY_READ if doc in self._sent else Outcome.NOT_READ, failure.reason
        self._record(verdicts)

    def _missing(self, failure: Failure) -> list[str]:
        return [
            doc
            for doc, wanted in failure.stretches.items()
            if not all(is_covered(self._context.recent(doc), one, failure.sent_since[doc]) for one in wanted)
        ]

    def _how_much(self, doc: str) -> Verdict:
        text = self._context.recent(doc)
        if not is_covered(text, (0, len(text)), self._sent[doc]):
            return Outcome.PARTLY_READ, message("covered.part_sent")
        if self._context.entries[doc].unread_pages:
            return Outcome.PARTLY_READ, message("covered.unread_pages")
        return Outcome.READ, None

    def _record(self, verdicts: dict[str, Verdict]) -> None:
        """Records the outcomes that changed. Unreadable documents and copies keep those of the plan."""
        groups: dict[str, tuple[Message | None, dict[str, Outcome]]] = {}
        for doc, (outcome, reason) in verdicts.items():
            is_selected = self._context.entries[doc].outcome is Outcome.NOT_READ
            if is_selected and self._recorded.get(doc) != (outcome, reason):
                self._recorded[doc] = outcome, reason
                groups.setdefault(repr(reason), (reason, {}))[1][doc] = outcome
        for reason, outcomes in groups.values():
            self._recorder.record(DocumentsCovered(outcomes=outcomes, reason=reason))
