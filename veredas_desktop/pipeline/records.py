"""The shape of the reader's reply, and taking records out of one, whole or cut short."""

import json
import re
from collections.abc import Mapping
from contextlib import suppress
from typing import NamedTuple

from pydantic import AliasChoices, BaseModel, Field, StrictInt, ValidationError, field_validator

from veredas_desktop.domain.stages import Stage
from veredas_desktop.models.prompting import json_part
from veredas_desktop.text.folding import one_line

# Lines count from 1.
NO_LINE = 0
BRIEF_CHARS = 120
# What a brief record calls its value. Asked for a "value", a small model writes its own words.
QUOTE = "quote"

_OPENING = re.compile(r'\s*\{\s*"records"\s*:\s*\[')
_BETWEEN = re.compile(r"[\s,]*")


def schema(stage: Stage, longest_subject: int | None = None, most: int | None = None) -> dict[str, object]:
    """The number comes after the words: asked for it first, a small model just counts on, line by line."""
    if stage.brief:
        chosen = {f.name: {"type": "string", "enum": list(f.choices)} for f in stage.fields}
        record = {
            QUOTE: {"type": "string", "maxLength": BRIEF_CHARS},
            **chosen,
            "line": {"type": "integer"},
        }
        return json_object({"records": {"type": "array", "items": json_object(record), "maxItems": 1}})
    fields = {
        "subject": {"type": "string"} | ({"maxLength": longest_subject} if longest_subject else {}),
        "value": {"type": "string"},
        **{
            f.name: {"type": "string"} | ({"enum": list(f.choices)} if f.choices else {})
            for f in stage.fields
        },
        "line": {"type": "integer"},
        "also": {"type": "array", "items": {"type": "integer"}},
    }
    return json_object(
        {"records": {"type": "array", "items": json_object(fields)} | ({"maxItems": most} if most else {})}
    )


def json_object(fields: Mapping[str, object]) -> dict[str, object]:
    return {"type": "object", "properties": fields, "required": list(fields), "additionalProperties": False}


class Record(BaseModel, frozen=True, extra="allow"):
    line: StrictInt
    subject: str = ""
    value: str = Field(validation_alias=AliasChoices("value", QUOTE))
    also: tuple[StrictInt, ...] = ()

    def field(self, name: str) -> str:
        text = self._as_text((self.model_extra or {}).get(name))
        return text if isinstance(text, str) else ""

    @field_validator("subject", "value", mode="before")
    @classmethod
    def _as_text(cls, given: object) -> object:
        """A server that skips the schema may give a bare number, or null for no value."""
        if given is None:
            return ""
        return one_line(str(given)) if isinstance(given, str | int | float) else given


class MovedRecord(Record, frozen=True):
    """Code, and not the model, chose its line."""


class Records(NamedTuple):
    """Only a `whole` reply shows that the model went through all of its chunk."""

    records: list[Record]
    whole: bool


def parse_records(reply: str) -> Records:
    text = json_part(reply)
    try:
        body = json.loads(text)
        # Anything beside the records, such as an "error", says that this is not a plain reading.
        whole = isinstance(body, dict) and set(body) == {"records"} and isinstance(body["records"], list)
        items = body["records"] if whole else []
    except (ValueError, RecursionError):
        items, whole = _items_before_the_cut(text), False
    records = []
    for item in items:
        try:
            records.append(Record.model_validate(item))
        except ValidationError:
            whole = False
    return Records(records, whole)


def _items_before_the_cut(text: str) -> list[object]:
    items: list[object] = []
    match = _OPENING.match(text)
    with suppress(ValueError, RecursionError):
        while match:
            item, end = json.JSONDecoder().raw_decode(text, match.end())
            items.append(item)
            match = _BETWEEN.match(text, end)
    return items
