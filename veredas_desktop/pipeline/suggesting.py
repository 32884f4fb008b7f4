"""Has the reader draft a question's plan. It is sent the question, and no document's text."""

import re
from typing import cast, get_args

from pydantic import BaseModel, ValidationError

from veredas_desktop.domain.errors import VeredasError
from veredas_desktop.domain.messages import message
from veredas_desktop.domain.recipes import AUTO, recipes
from veredas_desktop.domain.requests import Kind, Request
from veredas_desktop.domain.runs import Prompt
from veredas_desktop.domain.settings import ModelLimits
from veredas_desktop.domain.stages import FieldSpec
from veredas_desktop.i18n.language import Language
from veredas_desktop.models.prompting import json_part, template, without_control_tokens
from veredas_desktop.models.reader import ReaderModel
from veredas_desktop.pipeline.checking import OWN_FIELDS
from veredas_desktop.pipeline.records import json_object
from veredas_desktop.runs.ledger import Call
from veredas_desktop.runs.single_call import SingleCall
from veredas_desktop.text.folding import folded_words, one_line

_MOST_TERMS, _MOST_FIELDS = 12, 4
_LONGEST_QUESTION = 2000
_TEXT = {"type": "string"}
_SCHEMA = json_object(
    {
        "terms": {"type": "array", "items": _TEXT},
        "fields": {"type": "array", "items": json_object({"name": _TEXT, "description": _TEXT})},
        "kind": {"type": "string", "enum": list(get_args(Kind))},
        "recipe": {"type": "string", "enum": list(recipes())},
    }
)


class _Field(BaseModel):
    name: str
    description: str = ""


class _Draft(BaseModel):
    terms: list[str]
    fields: list[_Field] = []
    kind: str = ""
    recipe: str = ""


def suggestion_call(reader: ReaderModel, question: str) -> SingleCall:
    if not question.strip():
        raise VeredasError("error.no_question")
    known = "; ".join(f"{name} ({Language()(f'recipe.{name}')})" for name in recipes())
    text = template("suggest.txt").substitute(recipes=known, question=one_line(question)[:_LONGEST_QUESTION])
    prompt: Prompt = [{"role": "user", "content": without_control_tokens(text)}]
    return SingleCall(
        reader, Call("suggest", message("step.suggest"), prompt, _SCHEMA, ()), "error.not_suggested"
    )


def suggested(question: str, reply: str) -> Request:
    """Keeps only what a plan would accept."""
    try:
        draft = _Draft.model_validate_json(json_part(reply))
    except ValidationError as error:
        raise VeredasError("error.not_suggested", cause=message("call.empty")) from error
    terms = dict.fromkeys(
        one_line(re.sub("[,;]", " ", term))[:80] for term in draft.terms if folded_words(term)
    )
    named = {"_".join(folded_words(field.name))[:40]: field for field in draft.fields}
    fields = [
        FieldSpec(name=name, description=one_line(field.description)[:200])
        for name, field in named.items()
        if name[:1].isalpha() and name not in OWN_FIELDS
    ]
    return Request(
        question=question, terms=tuple(terms)[:_MOST_TERMS] or None, fields=tuple(fields[:_MOST_FIELDS])
    )


def refined(request: Request, understood: Request, reply: str, model: ModelLimits) -> Request:
    """Takes the draft into the parts that `request` leaves open. Only a model that judges may reroute it."""
    drafted, draft = suggested(request.question, reply), _Draft.model_validate_json(json_part(reply))
    kind, recipe = understood.kind, understood.recipe
    if model.traits.judges and request.kind is None and draft.kind in get_args(Kind):
        kind = cast(Kind, draft.kind)
    if model.traits.judges and request.recipe == AUTO and draft.recipe in recipes():
        recipe = draft.recipe
    changes: dict[str, object] = {"kind": kind, "recipe": recipe}
    if not recipes()[recipe].judges and kind in ("lookup", "yes_no"):
        # As a filter, the terms could drop the one document that answers.
        changes["search_words"] = request.search_words or drafted.terms
    elif not recipes()[recipe].judges:
        changes |= {"terms": request.terms or drafted.terms, "fields": request.fields or drafted.fields}
    return request.model_copy(update=changes)
