"""Prompt templates, and the cleaning of text that goes to a model or comes from one."""

import json
import re
import tomllib
from functools import cache
from string import Template

from veredas_desktop.shipped import prompt_file, resource

_OBJECT = re.compile(r'\{\s*"')


@cache
def template(name: str) -> Template:
    return Template(prompt_file(name).read_text("utf-8").strip())


@cache
def _feedback() -> dict[str, str]:
    return tomllib.loads(resource("prompts", "root-feedback.toml").read_text("utf-8"))


def feedback(name: str, /, **values: object) -> str:
    """A sentence for the root model."""
    return Template(_feedback()[name]).substitute(values)


def without_thinking(reply: str) -> str:
    """Some chat templates open the thinking themselves, so only its end shows. Unfinished, it is no reply."""
    said = reply.rpartition("</think>")[2].lstrip() if "</think>" in reply else reply
    return "" if said.lstrip().startswith("<think>") else said


def thinking_in(reply: str) -> str:
    return reply.rpartition("</think>")[0].strip().removeprefix("<think>").strip()


def json_part(reply: str, *, cut: bool = False) -> str:
    """Takes a JSON object out of the thinking, prose or code fence around it.

    Unless there is exactly one whole object, what is returned does not parse. It then starts at the first.
    """
    said = reply.strip() if reply.lstrip().startswith("{") else without_thinking(reply).strip()
    if not said:
        return json_in_thinking(thinking_in(reply), cut=cut)
    if not (opening := _OBJECT.search(said)):
        return said
    said = said[opening.start() :]
    try:
        end = json.JSONDecoder().raw_decode(said)[1]
    except (ValueError, RecursionError):
        return said
    return said if _OBJECT.search(said, end) else said[:end]


def json_in_thinking(thinking: str, *, cut: bool) -> str:
    """The answer, where a server has filed it as thinking. A draft that the model went on from is not one."""
    thinking = thinking.strip()
    if cut:
        return thinking if _OBJECT.match(thinking) else ""
    found = json_part(thinking) if thinking else ""
    return found if found.startswith("{") and thinking.rstrip("`\n ").endswith(found) else ""


def without_control_tokens(text: str) -> str:
    """Servers read "<|" as the start of a control token, with which a document could end its own turn."""
    return text.replace("<|", "< |")
