"""Works out which stretches of which documents a prompt holds.

Code builds prompts however it likes, so the text itself is matched. Text that cannot be pinned on one
document is credited to none: the error is always towards saying that less was read.
"""

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator
from os.path import commonprefix

from veredas_desktop.freecode.context import PAGE_MARK, Context
from veredas_desktop.store import Store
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
