"""Fills a request in from its recipe, and keeps the plans and the table of limits that a firm saves."""

import re
import tomllib
from collections.abc import Sequence
from pathlib import Path

from pydantic import ValidationError

from veredas_desktop.domain.errors import VeredasError
from veredas_desktop.domain.recipes import recipes
from veredas_desktop.domain.requests import Request, saved_options
from veredas_desktop.domain.settings import ModelLimits
from veredas_desktop.domain.stages import LimitRow, Stage
from veredas_desktop.store import Store
from veredas_desktop.text.decoding import decode_text
from veredas_desktop.text.folding import one_line

_PLAN_NAME = re.compile(r"\w[\w -]{0,79}")


def with_recipe(request: Request, model: ModelLimits) -> Request:
    """Fills in the recipe's stages. The open one asks for the kind of answer and the reviewer's fields."""
    recipe = recipes()[request.recipe]
    if request.fields and not recipe.open_stage:
        raise VeredasError("error.options_conflict", one="--field", other=f"--recipe {request.recipe}")
    declared = (model.profile == "small" and recipe.small_stages) or recipe.stages
    stages = declared if request.stages is None else request.stages
    is_small = model.profile == "small" and not request.fields
    reading = recipe.asking.readings.get(f"small_{request.kind}" if is_small else request.kind or "", {})

    def opened(stage: Stage) -> Stage:
        own = next(each for each in (*recipe.stages, stage) if each.name == stage.name)
        # A saved plan may have been made for another kind of answer, or another model.
        was_changed = any(stage.prompt == other["prompt"] for other in recipe.asking.readings.values())
        fields = (*reading.get("fields", ()), *request.fields)
        return Stage.model_validate({**dict(own if was_changed else stage), **reading, "fields": fields})

    stages = tuple(opened(stage) if stage.name == recipe.open_stage else stage for stage in stages)
    return request.model_copy(update={"stages": stages})


class SavedPlans:
    """One TOML file each, in the workspace's `plans` folder, where they can be read and edited."""

    def __init__(self, workspace: Path) -> None:
        self._folder = workspace / "plans"

    def names(self) -> list[str]:
        return sorted(file.stem for file in self._folder.glob("*.toml"))

    def save(self, name: str, request: Request) -> None:
        import tomlkit

        file = self._file(name)
        values = request.model_dump(mode="json", include=saved_options(), exclude_defaults=True)
        try:
            self._folder.mkdir(exist_ok=True)
            scratch = file.with_suffix(".new")
            scratch.write_text(tomlkit.dumps(values), "utf-8")
            scratch.replace(file)
        except OSError as error:
            raise VeredasError("error.cannot_write", path=str(file), detail=str(error)) from error

    def load(self, name: str) -> Request:
        file = self._file(name)
        try:
            values = tomllib.loads(decode_text(file.read_bytes()))
            if unknown := sorted(set(values) - saved_options()):
                raise VeredasError("error.setting_unknown", path=str(file), key=unknown[0], detail="")
            return Request.model_validate(values)
        except FileNotFoundError:
            raise VeredasError(
                "error.no_such_plan", name=name, known=", ".join(self.names()) or "—"
            ) from None
        except (OSError, tomllib.TOMLDecodeError) as error:
            raise VeredasError("error.cannot_read", path=str(file), detail=str(error)) from error
        except ValidationError as error:
            first = error.errors()[0]
            key = ".".join(map(str, first["loc"]))
            raise VeredasError(
                "error.setting_invalid", path=str(file), key=key, detail=first["msg"]
            ) from error

    def _file(self, name: str) -> Path:
        if not _PLAN_NAME.fullmatch(name := one_line(name)):
            raise VeredasError("error.bad_plan_name", name=name)
        return self._folder / f"{name}.toml"


def stored_limits(store: Store) -> tuple[LimitRow, ...]:
    return tuple(map(LimitRow.model_validate, store.facts.get("limits", [])))


def replace_limits(store: Store, rows: Sequence[LimitRow]) -> None:
    with store.transaction():
        store.facts.set("limits", [row.model_dump(mode="json") for row in rows])
