"""The first page, which can be read alone: the question, the answer, its limits, and who signed it."""

from collections.abc import Iterator, Sequence

from veredas_desktop.i18n.language import Language
from veredas_desktop.review.papers import account
from veredas_desktop.review.papers.paper import Paper
from veredas_desktop.review.papers.typesetting import parts
from veredas_desktop.review.papers.typesetting.blocks import ACCENT, RULE, SHADE, Block, Row, Style, Words
from veredas_desktop.review.papers.typesetting.parts import cell, fact, paragraph, subheading

_LONG_QUESTION = 300


def front(paper: Paper, words: Language) -> Iterator[Block]:
    run, request, title = paper.run, paper.run.request, account.title(paper, words)
    yield Row((cell(title, style=Style("tibo", 23, ACCENT)),), padding=4, rule=ACCENT, bookmark=(1, title))
    if paper.site:
        yield Row(
            (cell(words("extract.notice"), style=parts.SMALL),), padding=5, inset=7, fill=SHADE, before=8
        )
    yield subheading(words("column.question"))
    yield paragraph(
        request.question, Style("tiro", 14 if len(request.question) < _LONG_QUESTION else 10.5), before=0
    )
    signed = not account.stamp(paper, words)
    yield from parts.spaced(
        [
            fact(words("paper.scope"), account.scope(request, words)),
            fact(words("paper.as_of"), words.day(request.as_of or run.started.date())),
            fact(words("paper.asked"), words.moment(run.started)),
            fact(words("paper.run"), f"{run.id} · {words(f'run_status.{run.status}')}"),
            fact(
                words("paper.sign_off"),
                words(f"paper.standing_{paper.standing}"),
                parts.BODY if signed else parts.ALARM,
            ),
        ],
        before=8,
    )
    yield subheading(words("paper.models_answer" if run.conclusion else "paper.answer"))
    yield paragraph(words.say(run.answer[0]), Style("helv" if run.conclusion else "hebo", 10.5), before=0)
    yield paragraph(" ".join(account.remarks(paper, words)))
    yield from parts.warnings(account.cautions(paper, words))
    yield from _signers(paper, words)


def _signers(paper: Paper, words: Language) -> Iterator[Block]:
    if not (signatures := paper.run.signatures):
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
        if signature.reservation:
            who += [Words(f"\n{words('paper.reservation')}: ", parts.ALARM), Words(signature.reservation)]
        role = f"{words(f'paper.role_{signature.role}')}\n{words.moment(signature.at)}"
        yield Row((cell(role, 1, parts.MUTED), cell(who, 3.6)), padding=3, rule=RULE)


def contents(titles: Sequence[tuple[str, str]], words: Language) -> Iterator[Block]:
    yield subheading(words("paper.contents"))
    for index, (anchor, title) in enumerate(titles, 1):
        cells = (cell(title, 16), cell(parts.page_of(anchor, parts.BODY), 1, right=True))
        yield Row(cells, padding=2, rule=RULE, link=anchor, with_next=index < len(titles))
