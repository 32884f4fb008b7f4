"""Chooses the recipe that a question is for, by the words that each declares, and the rows asked for."""

import re
import tomllib
from collections.abc import Iterator, Sequence
from functools import cache
from typing import NamedTuple

from veredas_desktop.domain.recipes import Recipe, Subject
from veredas_desktop.domain.requests import Kind, Request
from veredas_desktop.questions.phrase import Phrase, common_words, vocabulary, whole_words
from veredas_desktop.shipped import resource

_WORD = re.compile(r"[^\W_]+(?:[-/.,](?=\d)[^\W_]+)*")
_CODE = r"[a-z]{1,4}-?\d{1,3}[a-z]?"
_NUMBER = r"\d{1,3}(?:\.\d{1,2})*"
_NUMBERS = rf"(?:n[o.°]* ?)?(?P<numbers>{_NUMBER}(?:(?:, | e | and | ou | or ){_NUMBER})*)(?![/-]\d)"


class Route(NamedTuple):
    recipe: Recipe
    kind: Kind
    subject: Subject | None = None


def form_of(phrase: Phrase) -> Kind | None:
    """The kind of answer that a question's form asks for. None for mere keywords."""
    forms = vocabulary()["forms"]
    kind: Kind = next((form["kind"] for form in forms if phrase.has(form["pattern"])), "yes_no")
    is_asked = "?" in phrase.text or phrase.has(vocabulary()["patterns"]["opens_yes_no"])
    return kind if is_asked or kind != "yes_no" else None


def route(
    phrase: Phrase, kind: Kind, candidates: Sequence[Recipe], *, has_period: bool, chosen: bool
) -> Route | None:
    """None where no recipe that judges fits. With `chosen`, the reviewer named the only candidate."""
    for recipe in sorted(candidates, key=lambda recipe: -recipe.asking.priority):
        if not recipe.judges:
            continue
        subjects = recipe.asking.subjects
        subject = next(
            (each for each in subjects if phrase.has(each.nouns)), subjects[-1] if subjects else None
        )
        if fitting := _kind_if_it_fits(phrase, kind, recipe, subject, has_period):
            return Route(recipe, fitting, subject)
        if chosen:
            return Route(recipe, "list" if kind in ("lookup", "documents") else kind, subject)
    return None


def _kind_if_it_fits(
    phrase: Phrase, kind: Kind, recipe: Recipe, subject: Subject | None, has_period: bool
) -> Kind | None:
    """A recipe reads a whole site, so a question that a passage answers must not go to one."""
    patterns = vocabulary()["patterns"]
    if subject is None or (kind in ("lookup", "yes_no") and phrase.has(patterns["about_rules"])):
        return None
    noun, sign = phrase.has(subject.nouns), phrase.has(recipe.asking.signs)
    states = [match for words, _ in subject.states if (match := phrase.has(words))]
    if noun and subject.numbered and phrase.has(f"(?:{subject.nouns}) {_NUMBERS}"):
        return "list" if kind == "documents" else kind
    if not (noun or sign):
        return None
    # "O que está vencido?" asks for rows. "Qual a multa por licença vencida?" only mentions them.
    opening = phrase.left[: min(match.start() for match in (noun, sign, *states) if match)]
    known = (each.nouns for each in recipe.asking.subjects)
    opening = whole_words("|".join(filter(None, known))).sub("", opening)
    is_head = all(_is_filler(word, recipe) for word in _WORD.findall(opening))
    is_enough = (
        subject.enough and is_head and (has_period or kind in ("list", "count") or not form_of(phrase))
    )
    if not (sign or states or is_enough):
        return None
    if kind != "lookup":
        return "list" if kind == "documents" else kind
    return "list" if not form_of(phrase) or (is_head and not phrase.has(patterns["asks_a_detail"])) else None


def take_row_limits(phrase: Phrase, chosen: Route, request: Request) -> tuple[dict[str, object], list[str]]:
    """The parts of a request that choose rows, and the question's words that none of them accounts for."""
    recipe, subject, patterns = chosen.recipe, chosen.subject, vocabulary()["patterns"]
    if subject is None:
        return {}, []
    items = []
    if subject.numbered:
        for match in phrase.take(f"(?:{subject.nouns}|ite[mn]s?) {_NUMBERS}"):
            items += re.findall(_NUMBER, match["numbers"])
    else:
        items = [phrase.typed(match) for match in phrase.take(_CODE) if phrase.typed(match)[0].isupper()]
    states: dict[str, None] = {}
    state_words = []
    for words, meant in subject.states:
        for match in phrase.take(words):
            states |= dict.fromkeys(state for state in meant if state in recipe.states)
            state_words.append(phrase.typed(match))
    for each in recipe.asking.subjects:
        phrase.take(each.nouns)
    phrase.take(recipe.asking.signs)
    # "Were the conditions met?" asks about all of them, and "were they late?" about any.
    tones = {recipe.states[state].tone for state in states}
    hopes = "good" in tones and "grave" not in tones
    every = bool(phrase.has(patterns["every"])) or (hopes and not phrase.has(patterns["some"]))
    parameters, unused = _leftovers(phrase, recipe)
    # What the reviewer cleared no longer restricts the rows, though the question still says it.
    cleared = ((request.states, state_words), (request.parameters, parameters), (request.items, items))
    unused += [word for given, words in cleared if given == () for word in words]
    return {
        "subject": subject.name,
        "states": tuple(states),
        "items": tuple(items),
        "parameters": tuple(dict.fromkeys(parameters)),
        "every": every,
    }, unused


def _leftovers(phrase: Phrase, recipe: Recipe) -> tuple[list[str], list[str]]:
    """Sorts the words that are left into what the rows must be about, and what cannot be applied."""
    patterns = vocabulary()["patterns"]
    unused = [phrase.typed(match) for match in phrase.take(patterns["negations"])]
    for match in phrase.take(recipe.asking.points):
        # "Quantos poços…" counts points, but no row says what kind of point its own is.
        unused += [] if _is_filler(match[0], recipe) else [phrase.typed(match)]
    about: list[str] = []
    last_end = 0
    for start, end in list(_runs_of_words(phrase, recipe)):
        known = _parameters().search(phrase.folded[:end], start) if recipe.asking.names_parameters else None
        if known and known.start() > start:
            unused.append(phrase.text[start : known.start()].strip())
            start = known.start()
        is_introduced = re.search(rf"(?:{patterns['introduces']}) $", phrase.folded[:start])
        is_listed = about and re.fullmatch(patterns["joins"], phrase.folded[last_end:start])
        if known or is_listed or (is_introduced and not about):
            about.append(phrase.text[start:end])
            last_end = end
        else:
            unused.append(phrase.text[start:end])
    return about, unused


@cache
def _parameters() -> re.Pattern[str]:
    """The common parameters, by which a table's titles are recognised too."""
    known = tomllib.loads(resource("vocabulary", "tables.toml").read_text("utf-8"))["patterns"]["parameter"]
    return re.compile(rf"\b{known.removeprefix('(?x)')}", re.VERBOSE)


def _runs_of_words(phrase: Phrase, recipe: Recipe) -> Iterator[tuple[int, int]]:
    """Where telling words stand together, as "óleos e graxas" does not and "estudo de ruído" does."""
    run: tuple[int, int] | None = None
    for word in _WORD.finditer(phrase.left):
        if _is_filler(word[0], recipe):
            continue
        if run and re.fullmatch(r" (?:d[eoa]s? |of )?", phrase.left[run[1] : word.start()]):
            run = run[0], word.end()
            continue
        if run:
            yield run
        run = word.span()
    if run:
        yield run


def _is_filler(word: str, recipe: Recipe) -> bool:
    fillers = (vocabulary()["patterns"]["filler"], recipe.asking.filler)
    return (
        (len(word) == 1 and word.isalpha())
        or word in common_words()
        or any(whole_words(pattern).fullmatch(word) for pattern in fillers)
    )
