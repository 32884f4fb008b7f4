"""Writes an invented site's papers as plain text, each fact among routine sentences."""

from collections.abc import Iterator, Sequence
from datetime import date
from random import Random

from veredas_desktop.evaluation.fiction.prose import sentence
from veredas_desktop.evaluation.fiction.sites import Meeting, Site

FICTIONAL = "DOCUMENTO FICTÍCIO, gerado para avaliação. Nada aqui aconteceu."
_FOLDERS = {
    "LO": "Licenças",
    "Laudo": "Laudos",
    "Protocolo": "Protocolos",
    "Notificação": "Ofícios",
    "Ata": "Atas",
}
# Some say it without the question's words, and the decoys use those words for what did not happen.
_SPILLS = (
    "Houve vazamento de óleo na oficina, contido com serragem.",
    "Uma mangueira da escavadeira rompeu e derramou fluido hidráulico no solo.",
    "O tanque do gerador transbordou, e o diesel escorreu até a canaleta.",
    "Registrou-se vazamento de óleo de um caminhão junto à balança.",
)
_SPILL_DECOYS = ("Não houve vazamento de óleo no período.", "A brigada fez um simulado de vazamento de óleo.")
_COMPLAINTS = (
    "Um morador reclamou da poeira levantada pelos caminhões.",
    "A escola rural queixou-se do pó que chega às salas de aula.",
    "Chegou à ouvidoria uma reclamação sobre poeira na estrada.",
)
_COMPLAINT_DECOY = "Um morador reclamou do barulho da britagem à noite."


def path_of(site: Site, kind: str, number: str | date) -> str:
    return f"{site.name}/{_FOLDERS[kind]}/{kind} {str(number).replace('/', '-')}.txt"


def day_text(day: date) -> str:
    return day.strftime("%d/%m/%Y")


def concentration(hundredths: int) -> str:
    return f"{hundredths // 100},{hundredths % 100:02} mg/L"


def papers_of(site: Site, chance: Random) -> dict[str, str]:
    """By path."""
    papers = {}
    for kind, number, title, facts in _papers(site, chance):
        routine = [sentence(chance) for _ in range(chance.randint(6, 14))]
        at = chance.randrange(len(routine))
        lines = (FICTIONAL, title, f"Empreendimento: {site.name}", *routine[:at], *facts, *routine[at:])
        papers[path_of(site, kind, number)] = "\n".join(lines) + "\n"
    return papers


def _papers(site: Site, chance: Random) -> Iterator[tuple[str, str | date, str, Sequence[str]]]:
    yield "LO", site.licence, f"Licença de Operação nº {site.licence}", list(_licence(site))
    for report in site.reports:
        sample = f"Amostra coletada no ponto {report.point} em {day_text(report.day)}."
        results = (f"Resultado de {name}: {concentration(value)}" for name, value in report.results.items())
        yield "Laudo", report.number, f"Laudo de análise nº {report.number}", [sample, *results]
    filings = [(d.number, d.day, d.condition.duty) for d in site.deliveries]
    filings += [(n.reply, n.replied, f"a resposta à Notificação nº {n.number}") for n in site.notices]
    for number, day, what in filings:
        receipt = f"O órgão ambiental recebeu em {day_text(day)}, sob o protocolo {number}, {what}."
        yield "Protocolo", number, f"Recibo de protocolo nº {number}", [receipt]
    for notice in site.notices:
        demand = f"Em {day_text(notice.day)}, o órgão ambiental notifica a empresa a prestar esclarecimentos."
        yield "Notificação", notice.number, f"Notificação nº {notice.number}", [demand]
    for meeting in site.meetings:
        yield "Ata", meeting.day, f"Ata de reunião de {day_text(meeting.day)}", _incidents(meeting, chance)


def _licence(site: Site) -> Iterator[str]:
    yield f"Emitida em {day_text(site.issued)}. Os prazos contam desta data, em dias corridos."
    yield f"Esta licença é válida até {day_text(site.expires)}."
    for name, limit in site.limits.items():
        yield f"Limite de {name} nos pontos de monitoramento: {concentration(limit)}"
    for number, condition in enumerate(site.conditions, 1):
        yield f"Condicionante {number}: apresentar {condition.duty} em {condition.days} dias."


def _incidents(meeting: Meeting, chance: Random) -> list[str]:
    lines = chance.sample(_SPILLS, meeting.spills) or [chance.choice(_SPILL_DECOYS)]
    lines += chance.sample(_COMPLAINTS, meeting.complaints) + [_COMPLAINT_DECOY] * chance.randint(0, 1)
    return chance.sample(lines, len(lines))
