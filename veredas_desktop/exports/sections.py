"""The working paper's sections other than the findings: first page, method, coverage and documents."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from veredas_desktop.domain.coverage import Covered, Outcome
from veredas_desktop.domain.recipes import recipe_named
from veredas_desktop.domain.review import Sample
from veredas_desktop.domain.runs import Run
from veredas_desktop.domain.stages import Stage
from veredas_desktop.exports import account
from veredas_desktop.exports.account import Snapshot
from veredas_desktop.exports.markdown import markdown_blocks
from veredas_desktop.exports.typesetting import parts
from veredas_desktop.exports.typesetting.blocks import ACCENT, RULE, SHADE, Block, Row, Style, Words
from veredas_desktop.exports.typesetting.parts import cell, fact, paragraph, subheading, table
from veredas_desktop.i18n.custody_wording import checked_text
from veredas_desktop.i18n.language import Language
from veredas_desktop.i18n.review_wording import (
    act_line,
    act_text,
    change_text,
    point_lines,
    rest_sample_lines,
    sample_lines,
    sampled_text,
)
from veredas_desktop.i18n.wording import spent, step_account

_LONG_QUESTION = 300


def front(snapshot: Snapshot, words: Language) -> Iterator[Block]:
    run, request, title = snapshot.run, snapshot.run.request, account.title(snapshot, words)
    yield Row((cell(title, style=Style("tibo", 23, ACCENT)),), padding=4, rule=ACCENT, bookmark=(1, title))
    if snapshot.site:
        yield Row(
            (cell(words("extract.notice"), style=parts.SMALL),), padding=5, inset=7, fill=SHADE, before=8
        )
    yield subheading(words("column.question"))
    yield paragraph(
        request.question, Style("tiro", 13 if len(request.question) < _LONG_QUESTION else 10.5), before=0
    )
    yield from _answer(snapshot, words)
    yield from parts.warnings(account.cautions(snapshot, words))
    if conclusion := run.conclusion_by_reviewer:
        yield subheading(words("reviewed.conclusion"))
        yield paragraph(conclusion.text, Style("tiro", 11.5), before=0)
        yield paragraph(account.concluded_by(conclusion, words), parts.SMALL_MUTED)
    yield subheading(words("paper.the_work"))
    yield paragraph(" ".join(account.remarks(snapshot, words)), before=0)
    signed = not account.stamp(snapshot, words)
    yield from parts.spaced(
        [
            fact(words("paper.scope"), account.scope(request, words)),
            *(fact(name, text) for name, text in account.understood(snapshot, words)),
            fact(words("paper.as_of"), words.day(request.as_of or run.started.date())),
            fact(words("paper.asked"), words.moment(run.started)),
            fact(words("paper.run"), f"{run.id} · {words(f'run_status.{run.status}')}"),
            fact(
                words("paper.sign_off"),
                words(f"paper.standing_{snapshot.standing}"),
                parts.BODY if signed else parts.ALARM,
            ),
        ],
    )
    yield from _signers(snapshot, words)


def _answer(snapshot: Snapshot, words: Language) -> Iterator[Block]:
    run = snapshot.run
    yield subheading(words("paper.models_answer" if run.conclusion else "paper.answer"))
    headline = words.say(run.answer[0])
    if run.conclusion:
        yield from markdown_blocks(headline)
    else:
        yield paragraph(headline, Style("hebo", 14 if len(headline) < _LONG_QUESTION else 11), before=0)
    yield from parts.warnings(account.not_applied(snapshot, words))
    yield from (paragraph(text) for text in account.grounds(snapshot, words))


def breakdown(snapshot: Snapshot, words: Language) -> Iterator[Block]:
    """The answer by document, or a count by group."""
    result = snapshot.run.result
    if result.documents:
        titles = (("column.document", 9), ("paper.verdict", 2.5), ("paper.findings", 3))
        yield from table([(words(code), share) for code, share in titles], account.verdicts(snapshot, words))
    else:
        rows = ((name, words.number(count)) for name, count in result.groups)
        yield from table([(words("paper.group"), 6), (words("paper.total"), 1)], rows, right=(1,))


def supplied_facts(snapshot: Snapshot, words: Language) -> Iterator[Block]:
    yield paragraph(words("paper.facts_intro"), before=6, with_next=True)
    shares = {"column.site": 33, **account.FACT_COLUMNS, "column.when": 21, "workbook.findings": 18}
    rows = (
        (said.site or "—", *account.fact_texts(said, words), words.moment(said.at), numbers or "—")
        for said, numbers in account.supplied_facts(snapshot)
    )
    yield from table([(words(code), share) for code, share in shares.items()], rows)


def second_review(snapshot: Snapshot, words: Language) -> Iterator[Block]:
    second = snapshot.run.second_review
    if second.returned:
        yield paragraph(act_line(second.returned, words), parts.ALARM, before=6)
    rows = (
        (str(snapshot.numbers.get(point.finding or "", "—")), "\n".join(point_lines(point, words)))
        for point in second.points
    )
    if second.points:
        yield from table([(words("paper.finding"), 1), (words("column.what"), 10)], rows)


def _signers(snapshot: Snapshot, words: Language) -> Iterator[Block]:
    if not (signatures := snapshot.run.signatures):
        return
    yield subheading(words("paper.signatures"))
    for signature in signatures:
        registration = f" · {signature.registration}" if signature.registration else ""
        who = [
            Words(signature.by, parts.BOLD),
            Words(f"{registration}\n"),
            Words(words("paper.fingerprint") + " ", parts.SMALL_MUTED),
            Words(signature.fingerprint, parts.CODE),
        ]
        if checked := checked_text(signature, words):
            who.append(Words(f"\n{checked.capitalize()}"))
        if signature.reservation:
            who += [Words(f"\n{words('paper.reservation')}: ", parts.ALARM), Words(signature.reservation)]
        role = f"{words(f'paper.role_{signature.role}')}\n{words.moment(signature.at)}"
        yield Row((cell(role, 1, parts.MUTED), cell(who, 3.6)), padding=3, rule=RULE)


def contents(titles: Sequence[tuple[str, str]], words: Language) -> Iterator[Block]:
    yield subheading(words("paper.contents"))
    for index, (anchor, title) in enumerate(titles, 1):
        cells = (cell(title, 16), cell(parts.page_of(anchor, parts.BODY), 1, right=True))
        yield Row(cells, padding=2, rule=RULE, link=anchor, with_next=index < len(titles))


_MOST_STEPS = 60


def method(snapshot: Snapshot, words: Language) -> Iterator[Block]:
    run = snapshot.run
    yield paragraph(words(f"paper.method_{run.request.mode}"), before=6)
    yield from parts.spaced(fact(name, text) for name, text in account.method_facts(snapshot, words))
    yield from _models(snapshot, words)
    if snapshot.notes:
        yield subheading(words("paper.notes"))
        yield from parts.numbered(map(words.say, snapshot.notes))
    if snapshot.limits:
        yield from _limits(snapshot, words)
    if _has_own_stages(run):
        yield subheading(words("paper.stages"))
        yield from parts.numbered(_stage(stage, words) for stage in run.request.stages or ())
    if run.steps:
        yield from _steps(run, words)


def _models(snapshot: Snapshot, words: Language) -> Iterator[Block]:
    run = snapshot.run
    yield subheading(words("paper.models" if snapshot.site else "paper.models_and_cost"))
    titles = (
        ("paper.role", 2),
        ("column.model", 4),
        ("paper.input_price", 2.4),
        ("paper.output_price", 2.4),
        ("paper.output_cap", 2.4),
    )
    rows = (
        (
            role,
            m.name,
            account.exact(m.input_price, words),
            account.exact(m.output_price, words),
            words.number(m.max_output_tokens),
        )
        for role, m in account.models(snapshot, words)
    )
    yield from table([(words(code), share) for code, share in titles], rows, right=(2, 3, 4))
    yield paragraph(words("paper.prices"), parts.SMALL_MUTED)
    if snapshot.site:
        return
    if len(run.spend_by_model) > 1:
        yield from (fact(name, spent(spend, words)) for name, spend in run.spend_by_model.items())
    spend = run.spend
    cost = words("run.cost", spent=spent(spend, words), ceiling=words.money(run.ceiling.limit.usd))
    tokens = words(
        "paper.tokens", read=spend.input_tokens, written=spend.output_tokens, time=words.duration(run.seconds)
    )
    yield paragraph(f"{cost} {tokens}")


def _limits(snapshot: Snapshot, words: Language) -> Iterator[Block]:
    yield subheading(words("paper.limits"))
    shares = {
        "parameter": 3,
        "limit": 2,
        "source": 4,
        "valid_from": 1.8,
        "valid_to": 1.8,
        "site": 2.7,
        "point": 1.5,
    }
    rows = (
        (
            r.parameter,
            r.limit,
            r.source,
            *(words.day(d) if d else "" for d in (r.valid_from, r.valid_to)),
            r.site,
            r.point,
        )
        for r in snapshot.limits
    )
    yield from table([(words(f"limits.{name}"), share) for name, share in shares.items()], rows)


def _has_own_stages(run: Run) -> bool:
    """A recipe's stages mean nothing to an auditor. Others are needed to do the work again."""

    def outline(stages: Iterable[Stage]) -> list[object]:
        return [(stage.op, stage.rule, stage.values, stage.days) for stage in stages]

    recipe = recipe_named(run.request.recipe)
    usual = (recipe.stages, recipe.small_stages or (), ())
    return not run.free and outline(run.request.stages or ()) not in map(outline, usual)


def _stage(stage: Stage, words: Language) -> str:
    details = [stage.rule, *stage.values, *(field.name for field in stage.fields)]
    details += [words("paper.within_days", count=stage.days)] if stage.days is not None else []
    flow = f"{words(f'step_kind.{stage.op}')}: {' + '.join(stage.inputs)} → {stage.name}"
    return f"{flow} ({listed})" if (listed := ", ".join(filter(None, details))) else flow


def _steps(run: Run, words: Language) -> Iterator[Block]:
    """The dossier has every call. Here a long run's are only counted."""
    yield subheading(words("paper.steps"))
    steps = [step for step in run.steps if step.kind != "note" and step.summary.code != "step.stage"]
    counts = Counter(step.kind for step in steps)
    counted = [kind for kind, count in counts.items() if count > _MOST_STEPS]
    rows = [(str(step.number), step_account(step, words)) for step in steps if step.kind not in counted]
    rows += [
        ("…", f"{words(f'step_kind.{kind}')}: {words('paper.more_steps', count=counts[kind])}")
        for kind in counted
    ]
    yield from table([(words("column.step"), 1), (words("column.what"), 13)], rows)
    for step in steps:
        if step.work and step.work.code:
            yield paragraph(
                words("paper.code_of", step=step.number), parts.SMALL_BOLD, before=8, with_next=True
            )
            yield Row((cell(step.work.code, style=parts.CODE),), padding=4, inset=6, fill=SHADE)


def performing_again(snapshot: Snapshot, words: Language) -> Iterator[Block]:
    yield paragraph(words("paper.how_intro"), before=6, with_next=True)
    steps = ("documents", "evidence", "ask", "verify_extract" if snapshot.site else "verify")
    yield from parts.numbered(words(f"paper.how_{step}") for step in steps)
    command = account.command(snapshot.run.request)
    yield Row((cell(command, style=parts.CODE),), padding=4, inset=6, fill=SHADE, before=6)
    yield subheading(words("paper.journal"))
    yield fact(words("paper.run"), snapshot.run.id)
    yield fact(words("paper.head"), snapshot.head, parts.CODE)
    if snapshot.records:
        yield fact(words("paper.records"), words.number(snapshot.records))
    for signature in snapshot.run.signatures:
        covered = (
            Words(signature.head, parts.CODE),
            Words(f"\n{signature.by}, {words.moment(signature.at)}", parts.SMALL_MUTED),
        )
        yield fact(words("paper.head_signed"), covered)
    made = words(
        "paper.made_text",
        at=words.moment(snapshot.made),
        product=account.product(),
        zone=account.time_zone(snapshot),
    )
    yield fact(words("paper.made"), made)
    yield paragraph(
        words("paper.proves_certified" if snapshot.is_certified else "paper.proves"),
        parts.SMALL_MUTED,
        before=6,
    )


_MOST_FILTERED_OUT = 500
_HASH = Style("cour", 7.5)
_ORDER = (
    Outcome.READ,
    Outcome.PARTLY_READ,
    Outcome.NOT_READ,
    Outcome.UNREADABLE,
    Outcome.FILTERED_OUT,
    Outcome.DUPLICATE,
    Outcome.OUT_OF_SCOPE,
)


def coverage(snapshot: Snapshot, words: Language) -> Iterator[Block]:
    run, counts = snapshot.run, snapshot.run.coverage.counts
    by_rank = sum(entry.by_rank for entry in run.coverage.documents)
    counts[Outcome.FILTERED_OUT] -= by_rank
    rows: list[tuple[parts.Text, ...]] = [
        (words(f"outcome.{outcome}"), words(f"paper.means_{outcome}"), words.number(counts[outcome]))
        for outcome in _ORDER
        if counts[outcome] or not (snapshot.site and outcome is Outcome.OUT_OF_SCOPE)
    ]
    if by_rank:
        rows.append((words("paper.by_rank"), words("paper.means_by_rank"), words.number(by_rank)))
    total = words("paper.total"), "", words.number(len(run.coverage.documents))
    rows.append(tuple(Words(text, parts.SMALL_BOLD) for text in total))
    yield from table([(words("paper.outcome"), 3), ("", 10), (words("paper.documents"), 2)], rows, right=(2,))
    yield subheading(words("paper.gaps"))
    gaps = [*run.coverage.unreadable, *run.coverage.having(Outcome.NOT_READ, Outcome.PARTLY_READ)]
    if gaps := list({entry.doc: entry for entry in gaps}.values()):
        columns = [(words("column.document"), 6), (words("paper.outcome"), 2), (words("column.reason"), 7)]
        yield from table(
            columns, ((e.path, words(f"outcome.{e.outcome}"), account.gap(e, words)) for e in gaps)
        )
    else:
        yield paragraph(words("paper.no_gaps"))
    if not snapshot.site:
        yield subheading(words("paper.samples"))
        for sample in run.samples:
            yield from _sample(sample, words)
        yield (
            paragraph(words("paper.how_drawn"), parts.SMALL_MUTED)
            if run.samples
            else paragraph(words("paper.no_sample"))
        )
    if run.rest_samples:
        yield subheading(words("rest.title"))
        yield from (paragraph(" ".join(rest_sample_lines(sample, words))) for sample in run.rest_samples)
    if run.changes:
        yield subheading(words("paper.changes"))
        yield from parts.numbered(change_text(change, words) for change in run.changes)


def _sample(sample: Sample, words: Language) -> Iterator[Block]:
    drawn, *results = sample_lines(sample, words)
    yield paragraph(drawn, with_next=True)
    yield paragraph(" ".join(results), parts.BOLD, before=0, with_next=True)
    rows = (
        (
            item.path,
            sampled_text(item, words),
            "\n".join(filter(None, (f"{c.by}, {words.moment(c.at)}", c.note))) if (c := item.check) else "",
        )
        for item in sample.items
    )
    yield from table(
        [(words("column.document"), 7), (words("paper.result"), 3), (words("paper.checked_by"), 5)], rows
    )


def addenda(snapshot: Snapshot, words: Language) -> Iterator[Block]:
    yield paragraph(words("paper.addenda_intro"), before=6, with_next=True)
    signatures = snapshot.run.signatures
    rows = (
        (
            f"{words.moment(act.at)}\n{act.by}",
            act_text(act, words),
            signatures[act.signatures].by
            if act.signatures < len(signatures)
            else Words(words("paper.unsigned"), parts.ALARM._replace(size=8)),
        )
        for act in snapshot.run.addenda
    )
    yield from table(
        [(words("column.when"), 3), (words("column.what"), 9), (words("paper.signed_by"), 3)], rows
    )


def documents(snapshot: Snapshot, words: Language) -> Iterator[Block]:
    entries = list(snapshot.documents.values())
    cited = {doc for finding in snapshot.run.findings for doc in finding.documents}
    passed_over = {e.doc for e in entries if e.outcome is Outcome.FILTERED_OUT and e.doc not in cited}
    yield paragraph(words("paper.documents_intro"), before=6, with_next=True)
    if len(passed_over) > _MOST_FILTERED_OUT:
        yield paragraph(words("paper.documents_left_out", count=len(passed_over)), with_next=True)
        entries = [entry for entry in entries if entry.doc not in passed_over]

    def row(entry: Covered) -> tuple[parts.Text, ...]:
        named = Words(f"{entry.path}\n", parts.SMALL), Words(entry.sha256, _HASH)
        return named, entry.site or "—", account.outcome_name(entry, words)

    columns = [
        (words("paper.document_and_hash"), 10),
        (words("column.site"), 2.7),
        (words("paper.outcome"), 2.6),
    ]
    yield from table(columns, map(row, entries))
