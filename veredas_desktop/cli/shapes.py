"""The JSON that the commands print. Programs depend on it: fields may be added, never changed or removed."""

from collections.abc import Mapping
from typing import Any

from veredas_desktop.domain.coverage import Coverage, Covered, Outcome
from veredas_desktop.domain.custody import Signature
from veredas_desktop.domain.documents import Document, sei_number
from veredas_desktop.domain.facts import SuppliedFact
from veredas_desktop.domain.findings import Citation, Decision, Finding, ReviewNote
from veredas_desktop.domain.listing import doubts, totals
from veredas_desktop.domain.messages import Message
from veredas_desktop.domain.pages import Origin, Page
from veredas_desktop.domain.plans import FixedPlan, FreeCode, FreePlan, Outline, Plan, Ranked
from veredas_desktop.domain.requests import Request
from veredas_desktop.domain.review import (
    Act,
    Comparison,
    CorpusChange,
    RestSample,
    ReviewPoint,
    Sample,
    name_key,
)
from veredas_desktop.domain.runs import Exchange, Result, Run, RunSummary, Step
from veredas_desktop.domain.settings import ModelLimits
from veredas_desktop.domain.spending import Spend
from veredas_desktop.i18n.language import Language
from veredas_desktop.i18n.review_wording import act_text

Json = dict[str, Any]

_WORK = ("code", "output", "error", "variables", "state")


def document(item: Document, words: Language) -> Json:
    return {
        "id": item.id,
        "path": item.path,
        "sha256": item.sha256 or None,
        "site": item.site,
        "type": item.type,
        "date": item.date.isoformat() if item.date else None,
        "format": item.format,
        "origin": item.origin,
        "status": item.status,
        **_reason(item.reason, words),
        "pages": item.pages,
        "unread_pages": item.unread_pages,
        "chars": item.chars,
        "signatures": [
            {**each.model_dump(mode="json"), "intact": each.intact, "revocation": "unchecked"}
            for each in item.signatures
        ],
        "sei": sei_number(item.path),
    }


def page(item: Page) -> Json:
    return {
        "number": item.number,
        "text": item.text,
        "origin": item.origin,
        "warnings": item.warnings,
        "unread": item.unread,
        "sheet": item.name if item.origin is Origin.SHEET else None,
        "transcribed_by": item.name if item.origin is Origin.TRANSCRIPTION else None,
    }


def citation(item: Citation) -> Json:
    return {
        "doc": item.doc,
        "path": item.path,
        "quote": item.quote,
        "status": item.status,
        "page": item.page,
        "cell": item.cell,
        "boxes": [{"page": box.page, "box": box.box} for box in item.boxes],
        "occurrences": item.occurrences,
        "warnings": item.warnings,
        "confidence": item.confidence,
        "found_text": item.found_text,
        "sei": item.sei,
        "bundle_page": item.bundle_page,
    }


def signature(item: Signature) -> Json:
    shown = {
        "by",
        "role",
        "at",
        "reservation",
        "registration",
        "manifest",
        "head",
        "length",
        "checked",
        "findings",
    }
    return {**item.model_dump(mode="json", include=shown), "name": item.by, "fingerprint": item.fingerprint}


def _claim(item: Finding) -> Json:
    shown = {"name", "kind", "text", "value", "citations", "flags"}
    fields = [field.model_dump(mode="json", include=shown) for field in item.fields]
    return {"statement": item.statement, "state": item.state, "fields": fields}


def finding(item: Finding, words: Language) -> Json:
    return {
        "id": item.id,
        **_claim(item),
        "site": item.site,
        "doubts": doubts(item),
        "agreement": item.agreement.model_dump() if item.agreement else None,
        "flags": item.flags,
        "explanation": " ".join(map(words.say, item.explanation)),
        "searched": words.say(item.searched) if item.searched else None,
        "step": item.step,
        "citations": [citation(each) for each in item.citations],
        "decision": decision(item.decision) if item.decision else None,
        "original": _claim(item.original) if item.original else None,
        "notes": [review_note(note) for note in item.notes],
        "added_by": item.added_by,
        "outside": item.outside,
        "unsure": item.unsure,
    }


def comparison(item: Comparison, words: Language) -> Json:
    return {
        "run": item.run,
        "earlier": item.earlier,
        **{kind: item.count(kind) for kind in ("new", "changed", "gone", "same")},
        "findings": [
            {
                "kind": each.kind,
                "now": finding(each.now, words) if each.now else None,
                "earlier": finding(each.earlier, words) if each.earlier else None,
                "same_evidence": each.same_evidence,
                "offered": each.offered,
            }
            for each in item.differences
        ],
    }


def plan(item: Plan, others: Mapping[str, Outline], words: Language) -> Json:
    ceiling = item.ceiling
    fixed = item if isinstance(item, FixedPlan) else None
    free = item if isinstance(item, FreePlan) else None
    return {
        "mode": item.request.mode,
        "documents": item.documents,
        "calls": item.calls,
        "input_tokens": ceiling.estimate.input_tokens,
        "output_tokens": ceiling.estimate.output_tokens,
        "ceiling": float(ceiling.limit.usd),
        "breakdown": {part: float(getattr(ceiling, part).usd) for part in ("input", "output", "reserve")},
        **_limits(ceiling.limit, item.model),
        "expected_seconds": round(item.seconds),
        **_request(item.request),
        "selected": [entry.path for entry in item.coverage.selected],
        "unreadable": [covered(entry, words) for entry in item.coverage.unreadable],
        "destination": item.destination.model_dump(mode="json", include={"reach", "host", "allowed"}),
        **_free_code(free.free if free else None),
        "similar_costs": list(map(float, free.similar_costs if free else ())),
        "ranked": _ranked(fixed.ranked if fixed else None),
        "chunk_tokens": fixed.chunk_tokens if fixed else 0,
        "stages": [
            {
                "name": stage.name,
                "op": stage.op,
                "inputs": stage.inputs,
                "count": fixed.counts.get(stage.name),
            }
            for stage in item.request.stages or ()
            if fixed
        ],
        "reused_documents": len({reuse.passage.doc for reuse in fixed.reuses}) if fixed else 0,
        "one_more_document": float(more.usd) if fixed and (more := fixed.one_more_document) else None,
        "alternatives": {
            name: {
                "documents": other.documents,
                "calls": other.calls,
                "ceiling": float(other.ceiling.limit.usd),
                "estimated": other.is_estimate,
            }
            for name, other in others.items()
        },
        "advice": [words.say(advice) for advice in item.advice],
        "notices": [words.say(notice) for notice in item.notices],
    }


def run(item: Run, words: Language) -> Json:
    return {
        "id": item.id,
        "question": item.request.question,
        "mode": item.request.mode,
        "status": item.status,
        **_reason(item.reason, words),
        "answer": (item.status == "complete" and item.conclusion) or " ".join(map(words.say, item.answer)),
        "notes": [words.say(part) for part in item.answer[1:]],
        "result": _result(item.result, words),
        "ranked": _ranked(item.ranked),
        "unsupported": item.unsupported,
        **_free_code(item.free),
        **_request(item.request),
        "started": item.started.isoformat(),
        "seconds": item.seconds,
        "ceiling": float(item.ceiling.limit.usd),
        **_limits(item.ceiling.limit, item.model),
        "cost": float(item.spend.usd),
        "cost_by_model": {name: float(spend.usd) for name, spend in item.spend_by_model.items()},
        "calls": item.spend.calls,
        "tokens": item.spend.tokens,
        "facts": [fact(each) for each in item.facts],
        "findings": [finding(each, words) for each in item.findings],
        "coverage": item.coverage.counts,
        "unreadable": [covered(entry, words) for entry in item.coverage.unreadable],
        "not_fully_read": _not_fully_read(item.coverage, words),
        "signatures": [signature(each) for each in item.signatures],
        **conclusion(item),
        "second_review": second_review(item),
        "stale": item.stale,
        "changes": [change(each) for each in item.changes],
        "totals": totals(item.findings),
        "samples": [sample(each) for each in item.samples],
        "rest_samples": [rest_sample(each) for each in item.rest_samples],
        "addenda": [act(each, words) for each in item.addenda],
        "superseded": [finding(each, words) for each in item.superseded],
        "erasures": [erasure.model_dump(mode="json") for erasure in item.erasures],
    }


def run_summary(item: RunSummary) -> Json:
    return {
        "id": item.id,
        "question": item.question,
        "mode": item.mode,
        "status": item.status,
        "started": item.started.isoformat(),
        "signers": item.signers,
    }


def step(item: Step, exchange: Exchange, words: Language) -> Json:
    return {
        "number": item.number,
        "kind": item.kind,
        "summary": words.say(item.summary),
        "outcome": words.say(item.outcome) if item.outcome else None,
        "model": item.model,
        "prompt": exchange.prompt,
        "reply": exchange.reply,
        "cost": float(item.spend.usd),
        "input_tokens": item.spend.input_tokens,
        "output_tokens": item.spend.output_tokens,
        "usage_reported": item.usage_reported,
        "seconds": item.seconds,
        **(item.work.model_dump(mode="json", include=set(_WORK)) if item.work else dict.fromkeys(_WORK)),
    }


def _free_code(free: FreeCode | None) -> Json:
    return {"root_model": free.root.name if free else None, "sandbox": free.sandbox if free else None}


def _request(request: Request) -> Json:
    given = request.model_dump(mode="json")
    lists = ("sites", "documents", "types", "states", "parameters", "items", "not_applied")
    return {name: given[name] for name in ("sites", "terms", "regex", "near", "as_of", "after", "recipe")} | {
        "understood": {
            "kind": request.kind or "list",
            **{name: given[name] for name in ("recipe", "since", "until", "depth")},
            **{name: given[name] or [] for name in lists},
            "common_sites": request.common_sites,
        }
    }


def _result(item: Result, words: Language) -> Json:
    return {
        "kind": item.kind,
        "value": item.value,
        "text": " ".join(map(words.say, item.parts)),
        "findings": item.findings,
        "groups": dict(item.groups),
        "documents": [each._asdict() for each in item.documents],
    }


def _ranked(item: Ranked | None) -> Json | None:
    if item is None:
        return None
    return {
        "read": len(item.passages),
        "total": item.total,
        "by_meaning": item.by_meaning,
        "words": item.words or (),
    }


def _limits(limit: Spend, model: ModelLimits) -> Json:
    return {
        "call_limit": limit.calls,
        "token_limit": limit.tokens,
        "model": model.name,
        "prices": {"input": float(model.input_price), "output": float(model.output_price)},
    }


def _not_fully_read(coverage: Coverage, words: Language) -> list[Json]:
    return [covered(entry, words) for entry in coverage.having(Outcome.PARTLY_READ, Outcome.NOT_READ)]


def covered(entry: Covered, words: Language) -> Json:
    return {
        "doc": entry.doc,
        "path": entry.path,
        "unread_pages": entry.unread_pages,
        **_reason(entry.reason, words),
    }


def _reason(reason: Message | None, words: Language) -> Json:
    return {"reason": words.say(reason) if reason else None, "reason_code": reason.code if reason else None}


def decision(item: Decision) -> Json:
    shown = {"finding", "verdict", "by", "reason", "at", "carried_from"}
    return {
        **item.model_dump(mode="json", include=shown),
        "corrected": item.correction is not None,
        "by_sample": item.by_sample,
    }


def run_answer(item: Run, words: Language) -> Json:
    return {
        "question": item.request.question,
        "answer": words.say(item.answer[0]),
        "not_applied": item.request.not_applied,
        "notes": [words.say(part) for part in item.answer[1:]],
        **conclusion(item),
    }


def conclusion(item: Run) -> Json:
    written = item.conclusion_by_reviewer
    author = written and {"by": written.by, "at": written.at.isoformat(), "overtaken": written.overtaken}
    return {"conclusion_by_reviewer": written and written.text, "concluded": author}


def second_review(item: Run) -> Json:
    second = item.second_review
    names = {name_key(act.by): act.by for act in item.acts if act.signatures}
    returned = second.returned
    return {
        "checked": {names[person]: sorted(findings) for person, findings in second.ticks.items()},
        "notes": list(map(review_point, second.points)),
        "returned": returned and _said(returned),
    }


def review_point(item: ReviewPoint) -> Json:
    cleared = item.cleared and _said(item.cleared)
    return {"number": item.number, "finding": item.finding, **_said(item), "cleared": cleared}


def _said(item: Act | ReviewPoint) -> Json:
    return {"text": item.text, "by": item.by, "at": item.at.isoformat()}


def review_note(item: ReviewNote) -> Json:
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


def fact(item: SuppliedFact) -> Json:
    plain = item.model_dump(mode="json", exclude={"citation"})
    return plain | {"citation": citation(item.citation) if item.citation else None}


def rest_sample(item: RestSample) -> Json:
    plain = ("number", "seed", "confidence", "by", "state", "drawn", "confirmed", "faulty", "bound")
    accepted = item.accepted and {
        "by": item.accepted.by,
        "at": item.accepted.at.isoformat(),
        "count": item.accepted.count,
    }
    others = {"at": item.at.isoformat(), "population": len(item.population), "accepted": accepted}
    return {name: getattr(item, name) for name in plain} | others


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
