"""How the work was done, what it cost, and how to do it again."""

from collections import Counter
from collections.abc import Iterator

from veredas_desktop.domain.runs import Run
from veredas_desktop.domain.stages import Stage
from veredas_desktop.i18n.language import Language
from veredas_desktop.i18n.wording import spent, step_account
from veredas_desktop.review.papers import account
from veredas_desktop.review.papers.paper import Paper
from veredas_desktop.review.papers.typesetting import parts
from veredas_desktop.review.papers.typesetting.blocks import SHADE, Block, Row, Words
from veredas_desktop.review.papers.typesetting.parts import cell, fact, paragraph, subheading, table

_MOST_STEPS = 60


def method(paper: Paper, words: Language) -> Iterator[Block]:
    run = paper.run
    yield paragraph(words(f"paper.method_{run.request.mode}"), before=6)
    yield from parts.spaced(fact(name, text) for name, text in account.method_facts(paper, words))
    yield from _models(paper, words)
    if paper.notes:
        yield subheading(words("paper.notes"))
        yield from parts.numbered(map(words.say, paper.notes))
    if paper.limits:
        yield from _limits(paper, words)
    if run.request.stages and not run.free:
        yield subheading(words("paper.stages"))
        yield from parts.numbered(_stage(stage, words) for stage in run.request.stages)
    if run.steps:
        yield from _steps(run, words)


def _models(paper: Paper, words: Language) -> Iterator[Block]:
    run = paper.run
    yield subheading(words("paper.models" if paper.site else "paper.models_and_cost"))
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
        for role, m in account.models(paper, words)
    )
    yield from table([(words(code), share) for code, share in titles], rows, right=(2, 3, 4))
    yield paragraph(words("paper.prices"), parts.SMALL_MUTED)
    if paper.site:
        return
    if len(run.spend_by_model) > 1:
        yield from (fact(name, spent(spend, words)) for name, spend in run.spend_by_model.items())
    spend = run.spend
    cost = words("run.cost", spent=spent(spend, words), ceiling=words.money(run.ceiling.limit.usd))
    tokens = words(
        "paper.tokens", read=spend.input_tokens, written=spend.output_tokens, time=words.duration(run.seconds)
    )
    yield paragraph(f"{cost} {tokens}")


def _limits(paper: Paper, words: Language) -> Iterator[Block]:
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
        for r in paper.limits
    )
    yield from table([(words(f"limits.{name}"), share) for name, share in shares.items()], rows)


def _stage(stage: Stage, words: Language) -> str:
    details = [stage.rule, *stage.values, *(field.name for field in stage.fields)]
    details += [words("paper.within_days", count=stage.days)] if stage.days is not None else []
    flow = f"{words(f'step_kind.{stage.op}')}: {' + '.join(stage.inputs)} → {stage.name}"
    return f"{flow} ({listed})" if (listed := ", ".join(filter(None, details))) else flow


def _steps(run: Run, words: Language) -> Iterator[Block]:
    """The dossier has every call. Here a long run's are only counted."""
    yield subheading(words("paper.steps"))
    steps = [step for step in run.steps if step.kind != "note"]
    counts = Counter(step.kind for step in steps)
    counted = [kind for kind, count in counts.items() if count > _MOST_STEPS]
    rows = [
        (str(step.number), words(f"step_kind.{step.kind}"), step_account(step, words))
        for step in steps
        if step.kind not in counted
    ]
    rows += [
        ("…", words(f"step_kind.{kind}"), words("paper.more_steps", count=counts[kind])) for kind in counted
    ]
    yield from table([(words("column.step"), 1), ("", 2.2), (words("column.what"), 11)], rows)
    for step in steps:
        if step.work and step.work.code:
            yield paragraph(
                words("paper.code_of", step=step.number), parts.SMALL_BOLD, before=8, with_next=True
            )
            yield Row((cell(step.work.code, style=parts.CODE),), padding=4, inset=6, fill=SHADE)


def performing_again(paper: Paper, words: Language) -> Iterator[Block]:
    yield paragraph(words("paper.how_intro"), before=6, with_next=True)
    steps = ("documents", "evidence", "ask", "verify_extract" if paper.site else "verify")
    yield from parts.numbered(words(f"paper.how_{step}") for step in steps)
    command = account.command(paper.run.request)
    yield Row((cell(command, style=parts.CODE),), padding=4, inset=6, fill=SHADE, before=6)
    yield subheading(words("paper.journal"))
    yield fact(words("paper.run"), paper.run.id)
    yield fact(words("paper.head"), paper.head, parts.CODE)
    if paper.records:
        yield fact(words("paper.records"), words.number(paper.records))
    for signature in paper.run.signatures:
        covered = (
            Words(signature.head, parts.CODE),
            Words(f"\n{signature.by}, {words.moment(signature.at)}", parts.SMALL_MUTED),
        )
        yield fact(words("paper.head_signed"), covered)
    made = words(
        "paper.made_text",
        at=words.moment(paper.made),
        product=account.product(),
        zone=account.time_zone(paper),
    )
    yield fact(words("paper.made"), made)
    yield paragraph(words("paper.proves"), parts.SMALL_MUTED, before=6)
