"""The paper's styles, and the headings, paragraphs and tables made from them."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from veredas_desktop.exports.typesetting.blocks import (
    ACCENT,
    ALERT,
    ALERT_SHADE,
    GREY,
    RULE,
    SHADE,
    Block,
    Cell,
    Row,
    Style,
    Words,
)

BODY, BOLD = Style(), Style("hebo")
MUTED, ALARM = Style(colour=GREY), Style("hebo", colour=ALERT)
SMALL, SMALL_BOLD, SMALL_MUTED = Style(size=8), Style("hebo", 8), Style(size=8, colour=GREY)
CODE = Style("cour", 8)

Text = str | Words | Sequence[Words]


def cell(text: Text, share: float = 1, style: Style = BODY, *, right: bool = False) -> Cell:
    words = (Words(text, style),) if isinstance(text, str) else (text,) if isinstance(text, Words) else text
    return Cell(tuple(words), share, "right" if right else "left")


def page_of(anchor: str, style: Style = SMALL) -> Words:
    return Words("0", style, page_of=anchor)


def section(title: str, anchor: str, *, new_page: bool = False) -> Row:
    heading = cell(title, style=Style("tibo", 14, ACCENT))
    return Row(
        (heading,),
        padding=3,
        rule=ACCENT,
        before=20,
        with_next=True,
        new_page=new_page,
        anchor=anchor,
        bookmark=(1, title),
    )


def subheading(title: str) -> Row:
    return Row((cell(title, style=Style("hebo", 9.5, ACCENT)),), before=10, with_next=True)


def paragraph(text: Text, style: Style = BODY, *, before: float = 3, with_next: bool = False) -> Row:
    return Row((cell(text, style=style),), before=before, with_next=with_next)


def fact(name: str, text: Text, style: Style = BODY) -> Row:
    return Row((cell(name, 1, MUTED), cell(text, 3.6, style)))


def numbered(texts: Iterable[Text]) -> Iterator[Row]:
    for number, text in enumerate(texts, 1):
        yield Row((cell(f"{number}.", 1, MUTED, right=True), cell(text, 36)), before=2)


def warnings(texts: Iterable[str]) -> Iterator[Row]:
    for index, text in enumerate(texts):
        cells = (cell("!", 1, ALARM), cell(text, 90))
        yield Row(cells, padding=3, inset=7, fill=ALERT_SHADE, before=0 if index else 6)


def table(
    columns: Sequence[tuple[str, float]], rows: Iterable[Sequence[Text]], right: Sequence[int] = ()
) -> Iterator[Row]:
    """`columns` are titles and shares; `right` are the positions of those that hold figures."""

    def cells(texts: Sequence[Text], style: Style) -> tuple[Cell, ...]:
        return tuple(cell(text, columns[at][1], style, right=at in right) for at, text in enumerate(texts))

    head = Row(cells([title for title, _ in columns], SMALL_BOLD), padding=3, inset=4, fill=SHADE)
    yield replace(head, before=6, with_next=True)
    for texts in rows:
        link = next((text.page_of for text in texts if isinstance(text, Words) and text.page_of), None)
        yield Row(cells(texts, SMALL), padding=2.5, inset=4, rule=RULE, head=head, link=link)


def spaced(blocks: Iterable[Block], before: float = 5) -> Iterator[Block]:
    for index, block in enumerate(blocks):
        yield block if index else replace(block, before=before)
