"""Prompt templates, and the cleaning of text that goes to a model or comes from one."""

import tomllib
from functools import cache
from string import Template

from veredas_desktop.shipped import prompt_file, resource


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


def without_control_tokens(text: str) -> str:
    """Servers read "<|" as the start of a control token, with which a document could end its own turn."""
    return text.replace("<|", "< |")
