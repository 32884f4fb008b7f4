"""Finds the sites, documents and types that a question names, and proposes filter terms from it."""

import re
import tomllib
from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from itertools import pairwise
from pathlib import PurePosixPath

from veredas_desktop.domain.documents import Document
from veredas_desktop.domain.errors import VeredasError
from veredas_desktop.questions.phrase import Phrase, common_words, vocabulary
from veredas_desktop.search.terms import pages_with_term
from veredas_desktop.shipped import resource
from veredas_desktop.store import Store
from veredas_desktop.text.dates import dates_in
from veredas_desktop.text.folding import fold, folded_words
from veredas_desktop.text.stems import spellings

# Keeps codes such as PM-01 and 412/2021 in one piece.
_WORD = re.compile(r"[^\W_]+(?:[-/.,](?=\d)[^\W_]+)*")
_NUMBERED = r"(?: (?:d[aeo] )?[a-z]+){0,2}? (?:n[o.°]* ?|#)?"
_NUMBERED += r"(?P<number>\d[\d.]*\d|\d)(?:[/-](?P<year>\d{4}|\d\d))?"
_NAME_WORDS = 3
_QUOTED = re.compile(r'["“]([^"“”]+)["”]')


def recognise_sites(question: str, sites: Iterable[str]) -> tuple[str, ...]:
    """A site is named by its whole name, or by two telling words that stand together in it."""
    asked = folded_words(question)
    mentions = {site: _mention(folded_words(site), asked) for site in sites}
    # "Serra Azul II" in the question does not also name the site "Serra Azul", nor the other way round.
    return tuple(
        site
        for site, (places, whole) in mentions.items()
        if places
        and not any(
            places < other or (places == other and other_whole and not whole)
            for other, other_whole in mentions.values()
        )
    )


def take_sites(phrase: Phrase, known: Sequence[str], *, exclusions: bool) -> tuple[str, ...]:
    """The sites that a question names or, with `exclusions`, all the others where it says "except"."""
    named = recognise_sites(phrase.text, known)
    words = "|".join({re.escape(word) for site in named for word in folded_words(site)} - common_words())
    site = rf"(?: (?:[ao]s?|n[ao]s?|em|d[aeo]s?|for|at))*(?: (?:{words}|d[aeo]s?))+(?<!\bd[aeo])"
    # After a comma, a site is still in the list only if another follows it.
    listed = rf"{site}(?:(?:,{site})* (?:e|and|ou|or){site})?"
    matches = phrase.take(f"(?:{vocabulary()['patterns']['except']}){listed}") if exclusions and named else []
    excluded = recognise_sites(" ".join(map(phrase.typed, matches)), known)
    phrase.take(words)
    wanted = tuple(site for site in named if site not in excluded)
    return wanted or tuple(site for site in known if excluded and site not in excluded) or named


def take_documents(
    phrase: Phrase, store: Store, documents: Sequence[Document]
) -> tuple[list[Document], list[str]]:
    """The documents named by type and number, type and date, or file name, and the names that fit none."""
    found: list[Document] = []
    missing = []
    for start, end, day in dates_in(phrase.left):
        for kind, words in _type_words().items():
            lead = re.search(rf"\b(?:{words})(?: de \w+)? (?:de|do dia|of|dated) $", phrase.left[:start])
            if lead and (dated := [d for d in documents if d.type == kind and d.date == day]):
                found += dated
                phrase.remove(lead.start(), end)
    for kind, words in _type_words().items():
        for match in re.finditer(rf"\b(?:{words}){_NUMBERED}(?![\w/])", phrase.left):
            # With no year, "licença 30 dias antes" and "ata de 2026" name no document.
            is_direct = re.fullmatch(rf"(?:{words}) (?:n[o.°]* ?)?[\d.]+", match[0])
            matching = _numbered(store, documents, kind, match) if match["year"] or is_direct else []
            if matching or match["year"]:
                found += matching
                missing += [] if matching else [phrase.typed(match)]
                phrase.remove(*match.span())
    asked = f" {' '.join(folded_words(phrase.left))} "
    for document in documents:
        name = folded_words(PurePosixPath(document.path).stem)
        with_suffix = folded_words(PurePosixPath(document.path).name)
        # A title alone may be only the question's subject, which other documents treat too.
        is_quoted = len(name) >= _NAME_WORDS and any(
            folded_words(q) == name for q in _QUOTED.findall(phrase.text)
        )
        if is_quoted or (name != with_suffix and f" {' '.join(with_suffix)} " in asked):
            found.append(document)
            phrase.take(r"[\W_]+".join(name) + r"(?:\.\w+)?")
    return _with_members(found, documents), missing


def documents_called(names: Sequence[str], documents: Sequence[Document]) -> list[Document]:
    """By id, path or file name. An unknown one is refused, since it would select nothing."""
    found = []
    for name in names:
        matching = [d for d in documents if name in (d.id, d.path)] or [
            d for d in documents if fold(PurePosixPath(d.path).name) == fold(name)
        ]
        if not matching:
            raise VeredasError("error.no_such_document", document=name)
        found += matching
    return _with_members(found, documents)


def take_types(phrase: Phrase, documents: Sequence[Document]) -> tuple[tuple[str, ...], list[str]]:
    """The types that a question confines itself to, as in "nas atas", and those that no document has.

    A type is only proposed, and may be wrong, so a mere mention of one restricts nothing.
    """
    present = {document.type for document in documents}
    patterns, types, missing = vocabulary()["patterns"], [], []
    for kinds, nouns in vocabulary()["types"].items():
        if match := phrase.has(rf"(?:{patterns['within']}) (?P<noun>{nouns})"):
            own = [kind for kind in kinds.split() if kind in present]
            types += own
            missing += [] if own else [phrase.text[slice(*match.span("noun"))]]
    return tuple(types), missing


def thing_asked(question: str) -> str | None:
    """Such as "validade" in "qual a validade da licença?"."""
    asked = Phrase(question).has(vocabulary()["patterns"]["thing_asked"])
    return asked["thing"] if asked else None


def type_asked_about(question: str, sites: Sequence[str]) -> str | None:
    """The type in "qual a validade da licença?", which asks one thing of a document without saying which."""
    phrase, patterns = Phrase(question), vocabulary()["patterns"]
    take_sites(phrase, sites, exclusions=True)
    for kind, words in _type_words().items():
        thing = rf"{patterns['thing_asked']} (?:d[ao]s?|de cada|of (?:the|each)) (?:{words})s?"
        if phrase.take(thing):
            return kind if common_words().issuperset(folded_words(phrase.left)) else None
    return None


def _with_members(named: Sequence[Document], documents: Sequence[Document]) -> list[Document]:
    """An archive, a message or a bundle stands for the documents inside it too."""
    inside = tuple(f"{document.path}/" for document in named)
    return list(dict.fromkeys((*named, *(d for d in documents if inside and d.path.startswith(inside)))))


@cache
def _type_words() -> Mapping[str, str]:
    signs = tomllib.loads(resource("vocabulary", "document-types.toml").read_text("utf-8"))
    return {kind: "|".join(map(fold, words)) for kind, words in signs["signs"].items()}


def _numbered(store: Store, documents: Sequence[Document], kind: str, named: re.Match[str]) -> list[Document]:
    """By the number in a file's name or, failing that, on the first page of a document of that type."""
    number, year = named["number"].replace(".", "").lstrip("0"), named["year"] or ""

    def has_it(document: Document) -> bool:
        name = re.sub(r"(?<=\d)\.(?=\d{3})", "", PurePosixPath(document.path).stem)
        numbers = [each.lstrip("0") for each in re.findall(r"\d+", name)]
        if not year:
            return numbers[:1] == [number] and not dates_in(name)
        return any(a == number and b[-2:] == year[-2:] for a, b in pairwise(numbers))

    by_name = list(filter(has_it, documents))
    if typed := [document for document in by_name if document.type == kind]:
        return typed
    if not year or by_name:
        return by_name if year else []
    hits = pages_with_term(store, f"{named['number']}/{year}")
    return [d for d in documents if d.type == kind and 1 in hits.get(d.extraction, ())]


def _mention(name: Sequence[str], asked: Sequence[str]) -> tuple[frozenset[int], bool]:
    """The question's words that the longest mention takes, and whether it is the whole name."""
    telling = {word for word in name if word not in common_words() and not word.isdigit()}
    for length in range(len(name), 0, -1):
        for start in range(len(name) - length + 1):
            part = name[start : start + length]
            if not telling or len(telling.intersection(part)) < min(2, len(telling)):
                continue
            places = [at for at in range(len(asked)) if asked[at : at + length] == part]
            if places:
                return frozenset(at + step for at in places for step in range(length)), length == len(name)
    return frozenset(), False


def propose_terms(question: str, sites: Iterable[str]) -> tuple[str, ...]:
    """Quoted phrases, then the question's telling words, each English one with its Portuguese."""
    skipped = common_words() | {word for site in sites for word in folded_words(site)}
    terms = [phrase.strip() for phrase in _QUOTED.findall(question) if folded_words(phrase)]
    for word in _WORD.findall(_QUOTED.sub(" ", question)):
        forms = spellings(fold(word))
        is_acronym = word.isupper() or word[1:].isupper()
        if fold(word) in skipped or word.isdigit() or (len(word) < 3 and not (is_acronym and len(word) == 2)):
            continue
        terms.append(word if is_acronym or not word.isalpha() else word.lower())
        terms.extend(related for form in forms for related in vocabulary()["related"].get(form, ()))
    unique: dict[str, str] = {}
    for term in terms:
        if not any(form in unique for form in spellings(fold(term))):
            unique[fold(term)] = term
    return tuple(unique.values())
