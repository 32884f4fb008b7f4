"""What people did in review, worded alike in the window, the commands and the exports."""

import re

from veredas_desktop.domain.facts import fact_message
from veredas_desktop.domain.findings import Finding
from veredas_desktop.domain.review import (
    Act,
    Comparison,
    CorpusChange,
    Difference,
    RestSample,
    ReviewPoint,
    ReviewProgress,
    Sample,
    Sampled,
)
from veredas_desktop.domain.runs import Run
from veredas_desktop.i18n.language import Language
from veredas_desktop.i18n.wording import decision_text, field_name, field_value, state_name


def title_of(finding: Finding, words: Language) -> str:
    return " — ".join(filter(None, (state_name(finding.state, words), finding.statement)))


def changes_between(before: Finding, after: Finding, words: Language) -> list[str]:
    """Each as "name: old → new". A statement that only follows its fields is not listed."""
    old, new = ({f.name: field_value(f, words) for f in side.fields} for side in (before, after))
    changed = [(field_name(name, words), old.get(name, ""), new.get(name, "")) for name in {**old, **new}]
    changed = [change for change in changed if change[1] != change[2]]
    if before.statement != after.statement and not (changed and after.statement == restated(before, after)):
        changed.append((words("own_field.statement"), before.statement, after.statement))
    states = state_name(before.state, words), state_name(after.state, words)
    if states[0] != states[1]:
        changed.insert(0, (words("own_field.state"), *states))
    return [f"{name}: {was or '—'} → {now or '—'}" for name, was, now in changed]


def restated(before: Finding, after: Finding) -> str:
    """The statement of `before`, with the values that `after` has in their place."""
    old = {field.name: field for field in before.fields}
    changed = [
        (old[new.name], new) for new in after.fields if new.name in old and old[new.name].text != new.text
    ]
    if changed and before.statement == _listed(before):
        return _listed(after) or before.statement
    statement = before.statement
    for was, now in changed:
        spellings = filter(None, (was.text, field_value(was, Language())))
        pattern = "|".join(rf"(?<![\w/])(?<!\d[.,]){re.escape(text)}(?![\w/]|[.,]\d)" for text in spellings)
        pieces = re.split(pattern, statement) if pattern else [statement]
        if len(pieces) > 2:
            # There is no telling which one is meant, and the wrong value must not stay.
            return _listed(after)
        as_iso = was.kind == now.kind == "date" and f"{was.value}" in statement
        statement = (f"{now.value}" if as_iso else field_value(now, Language())).join(pieces)
    return statement.strip(" ·") or before.statement


def _listed(finding: Finding) -> str:
    texts = [field.text for field in finding.fields]
    return ": ".join(filter(None, (*texts[:1], " · ".join(filter(None, texts[1:])))))


def review_lines(finding: Finding, words: Language) -> list[str]:
    """Who added it, what was corrected in it, and the notes on it."""
    lines = [words("reviewed.added_by", by=finding.added_by)] if finding.added_by else []
    if finding.original:
        changes = "; ".join(changes_between(finding.original, finding, words))
        lines.append(words("reviewed.corrected", changes=changes))
    if finding.decision and finding.decision.carried_from:
        lines.append(words("reviewed.carried", run=finding.decision.carried_from))
    return lines + [
        words("reviewed.note", by=note.by, at=words.moment(note.at), text=note.text) for note in finding.notes
    ]


def act_text(act: Act, words: Language) -> str:
    """What was done, without who and when."""
    if act.undoes:
        return words("act.undo", act=act_text(act.undoes, words))
    if act.fact:
        return words("act.fact", name=act.fact.name, what=fact_message(act.fact), count=act.count)
    subject = act.finding.statement if act.finding else act.path or ""
    if act.kind == "conclude" and not act.text:
        return words("act.withdraw_conclusion")
    if act.kind in ("raise", "clear") and not subject:
        subject = words("second.whole_run")
    text = words(
        f"act.{act.kind}", subject=subject, sample=act.sample or 0, seed=act.text or "", count=act.count
    )
    details = [act.text] if act.text and act.kind not in ("draw", "draw_rest") else []
    if act.before and act.after and act.kind != "note" and not act.is_second_review:
        details += changes_between(act.before, act.after, words)
        if act.before.decision:
            details.append(words("act.was", decision=decision_text(act.before.decision, words)))
    return f"{text} ({'; '.join(details)})" if details else text


def act_line(act: Act, words: Language) -> str:
    return f"{words.moment(act.at)} · {act.by} · {act_text(act, words)}"


def conclusion_lines(run: Run, words: Language) -> list[str]:
    if (written := run.conclusion_by_reviewer) is None:
        return []
    said = f"{words('reviewed.conclusion')} ({written.by}, {words.moment(written.at)}): {written.text}"
    return [said, *[words("reviewed.conclusion_overtaken")] * written.overtaken]


def point_lines(point: ReviewPoint, words: Language) -> list[str]:
    raised = words(
        "second.point", number=point.number, by=point.by, at=words.moment(point.at), text=point.text
    )
    if (cleared := point.cleared) is None:
        return [raised, words("second.still_open")]
    return [raised, words("second.cleared", by=cleared.by, at=words.moment(cleared.at), text=cleared.text)]


def next_step_text(progress: ReviewProgress, words: Language) -> str:
    return " · ".join(filter(None, (words(f"next_step.{progress.next_step}"), progress.waits_for)))


def sample_lines(sample: Sample, words: Language) -> list[str]:
    """How it was drawn, and then what it shows."""
    size, population = len(sample.items), sample.population
    drawn = words(
        "sample.drawn",
        number=sample.number,
        size=size,
        population=population,
        seed=sample.seed,
        by=sample.by,
        at=words.moment(sample.at),
    )
    if sample.bound is None:
        result = words("sample.unfinished", checked=sample.checked, size=size, missed=sample.missed)
    else:
        result = words(
            "sample.bound" if size < population else "sample.census",
            missed=sample.missed,
            size=size,
            bound=sample.bound,
            population=population,
            confidence=sample.confidence,
        )
    return [
        drawn,
        result,
        *([words("sample.not_covered", count=sample.not_covered)] * bool(sample.not_covered)),
    ]


def rest_sample_lines(sample: RestSample, words: Language) -> list[str]:
    """How it was drawn, where it stands, and what it shows of the findings that nobody looked at."""
    counts = {"number": sample.number, "size": len(sample.drawn), "population": len(sample.population)}
    lines = [words("rest.drawn", seed=sample.seed, by=sample.by, at=words.moment(sample.at), **counts)]
    if sample.bound is not None:
        lines.append(words("rest.bound", bound=sample.bound, confidence=sample.confidence, **counts))
    if act := sample.accepted:
        return [*lines, words("rest.accepted", by=act.by, at=words.moment(act.at), count=act.count)]
    left = len(sample.drawn) - sample.confirmed
    return [*lines, words(f"rest.is_{sample.state}", number=sample.number, count=left)]


def sampled_text(item: Sampled, words: Language) -> str:
    return words({None: "sample.unchecked", False: "sample.clean", True: "sample.missed"}[item.missed])


def change_text(change: CorpusChange, words: Language) -> str:
    text = words(f"stale.{change.kind}", path=change.path)
    return words("stale.cited", change=text) if change.cited else text


def difference_text(difference: Difference, words: Language) -> str:
    """How the machine's two findings differ, whatever people have made of them."""
    now, earlier = difference.now, difference.earlier
    if difference.kind != "changed" or now is None or earlier is None:
        return ""
    changes = changes_between(earlier.original or earlier, now.original or now, words)
    changes += [words("comparison.other_warnings")] * (set(now.flags) != set(earlier.flags))
    changes += [words("comparison.other_search")] * (now.search != earlier.search)
    return "; ".join(changes + [words("comparison.other_evidence")] * (not difference.same_evidence))


def offer_text(difference: Difference, words: Language) -> str:
    earlier = difference.earlier
    if earlier is None or not (earlier.decision or earlier.notes):
        return ""
    decided = " · ".join([decision_text(earlier.decision, words), *review_lines(earlier, words)])
    return words("comparison.offered" if difference.offered else "comparison.earlier", decision=decided)


def comparison_text(comparison: Comparison, words: Language) -> str:
    counts = {kind: comparison.count(kind) for kind in ("new", "changed", "gone", "same")}
    return words("comparison.counts", **counts, offers=len(comparison.offers))
