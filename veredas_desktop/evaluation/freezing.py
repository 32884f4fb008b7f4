"""Records the conditions of a measurement, and tells what has changed since."""

from collections.abc import Iterator, Sequence
from importlib.metadata import version

from veredas_desktop.domain.evaluations import Conditions, ModelInUse
from veredas_desktop.domain.messages import Message, message
from veredas_desktop.models.reader import ReaderModel
from veredas_desktop.pipeline.limit_store import stored_limits
from veredas_desktop.shipped import resource
from veredas_desktop.store import Store
from veredas_desktop.store.blobs import canonical_json, text_hash

_PRICES = {"input_price", "output_price"}


def conditions_now(store: Store, reader: ReaderModel, *, with_root: bool) -> Conditions:
    documents = store.documents.all()
    corpus = sorted((d.path, d.extraction, d.site or "", d.type, str(d.date)) for d in documents)
    settings = reader.settings.model_dump(mode="json", include={"calendar"})
    free_code = reader.settings.model_dump(mode="json", include={"sandbox", "free_code"})
    limits = [row.model_dump(mode="json") for row in stored_limits(store)]
    return Conditions(
        version=version("veredas-desktop"),
        corpus=text_hash(canonical_json(corpus)),
        documents=len(documents),
        prompts=hashes_of("prompts/*", "recipes/*", "vocabulary/*"),
        reader=in_use(reader),
        root=in_use(reader.root) if with_root else None,
        settings=text_hash(canonical_json([settings, limits])),
        free_code_settings=text_hash(canonical_json(free_code)) if with_root else None,
    )


def in_use(model: ReaderModel) -> ModelInUse:
    return ModelInUse(base_url=model.base_url, limits=model.limits)


def hashes_of(*patterns: str) -> dict[str, str]:
    files = sorted(file for pattern in patterns for file in resource().glob(pattern))
    return {f"{file.parent.name}/{file.name}": text_hash(file.read_text("utf-8")) for file in files}


def prompts_version(conditions: Conditions) -> str:
    return text_hash(canonical_json(conditions.prompts))


def changes(before: Conditions, now: Conditions) -> list[Message]:
    parts = (
        "version",
        "corpus",
        "prompts",
        "settings",
        *["free_code_settings"] * bool(before.root and now.root),
    )
    changed = [part for part in parts if getattr(before, part) != getattr(now, part)]
    for one, other in ((before.reader, now.reader), (before.root, now.root)):
        if one and other:
            changed += _model_changes(one, other)
    return [message(f"frozen.{part}") for part in dict.fromkeys(changed)]


def listed(parts: Sequence[Message]) -> Message:
    first, *rest = parts
    return message("frozen.and", first=first, rest=listed(rest)) if rest else first


def _model_changes(before: ModelInUse, now: ModelInUse) -> Iterator[str]:
    different = {name for name, value in before.limits if getattr(now.limits, name) != value}
    if "name" in different or before.base_url != now.base_url:
        yield "model"
    if different & _PRICES:
        yield "prices"
    if different - _PRICES - {"name"}:
        yield "limits"
