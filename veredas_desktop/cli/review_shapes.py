"""The JSON of what people did in review. Fields may be added, never changed or removed."""

from typing import Any

from veredas_desktop.domain.findings import Decision, ReviewNote
from veredas_desktop.domain.review import Act, CorpusChange, Sample
from veredas_desktop.i18n.language import Language
from veredas_desktop.i18n.review_wording import act_text

Json = dict[str, Any]


def decision(item: Decision) -> Json:
    shown = {"finding", "verdict", "by", "reason", "at", "carried_from"}
    return {**item.model_dump(mode="json", include=shown), "corrected": item.correction is not None}


def note(item: ReviewNote) -> Json:
    return item.model_dump(mode="json", include={"finding", "text", "by", "at"})


def act(item: Act, words: Language) -> Json:
    return {
        "number": item.number,
        "kind": item.kind,
        "by": item.by,
        "at": item.at.isoformat(),
        "finding": item.finding.id if item.finding else None,
        "doc": item.doc,
        "summary": act_text(item, words),
        "undoes": item.undoes.number if item.undoes else None,
        "undone": item.undone,
        "after_signatures": item.signatures,
    }


def sample(item: Sample) -> Json:
    return {
        "number": item.number,
        "seed": item.seed,
        "by": item.by,
        "at": item.at.isoformat(),
        "population": item.population,
        "size": len(item.items),
        "confidence": item.confidence,
        "checked": item.checked,
        "missed": item.missed,
        "bound": item.bound,
        "not_covered": item.not_covered,
        "documents": [
            {
                "doc": each.doc,
                "path": each.path,
                "missed": each.missed,
                "by": each.check.by if each.check else None,
                "note": each.check.note if each.check else None,
            }
            for each in item.items
        ],
    }


def change(item: CorpusChange) -> Json:
    return {"kind": item.kind, "doc": item.doc, "path": item.path, "cited": item.cited}
