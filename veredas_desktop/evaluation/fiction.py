"""Generates 120 questions with a corpus of invented sites, so that every answer is known.

Each of ten sites gets 4 lookups, 5 counts and 3 crossings, written from the same facts as its documents.
"""

import tomllib
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from functools import cache
from pathlib import Path
from random import Random
from typing import NamedTuple

from veredas_desktop.corpus.sample import write_new_files
from veredas_desktop.domain.evaluations import KINDS, Question, QuestionSet
from veredas_desktop.evaluation.questions import as_lines
from veredas_desktop.shipped import resource

NAMES = tuple(
    f"Fictícia {name}" for name in "Araçá Baru Cagaita Gabiroba Ingá Jatobá Mangaba Murici Pequi Umbu".split()
)
# Results and limits are in hundredths of a mg/L.
PARAMETERS = ("ferro", "manganês", "zinco", "alumínio")
POINTS = ("PM-01", "PM-02", "PM-03")
_DUTIES = (
    "o plano de gerenciamento de resíduos",
    "o projeto de drenagem do pátio",
    "o inventário da fauna",
    "o relatório de ruído",
    "o plano de recuperação da área degradada",
    "o estudo de estabilidade dos taludes",
    "o programa de educação ambiental",
    "o mapa de uso do solo",
)
_DAYS = (30, 45, 60, 90, 120, 150, 180)
_REPORTS, _MEETINGS, _NOTICES, _DELIVERIES = 8, 6, 3, 4


class InventedCondition(NamedTuple):
    duty: str
    days: int


class InventedReport(NamedTuple):
    number: str
    day: date
    point: str
    results: dict[str, int]


class InventedDelivery(NamedTuple):
    number: str
    day: date
    condition: InventedCondition


class InventedNotice(NamedTuple):
    number: str
    day: date
    reply: str
    replied: date


class InventedMeeting(NamedTuple):
    day: date
    spills: int
    complaints: int


@dataclass(frozen=True)
class Site:
    """Exactly one report passes the limit for `exceeded`, and exactly one delivery is late."""

    name: str
    licence: str
    issued: date
    expires: date
    limits: dict[str, int]
    exceeded: str
    conditions: list[InventedCondition]
    reports: list[InventedReport]
    deliveries: list[InventedDelivery]
    notices: list[InventedNotice]
    meetings: list[InventedMeeting]


def invent(name: str, chance: Random, *, has_complaints: bool) -> Site:
    issued = date(2025, 1, 6) + timedelta(chance.randrange(50))
    # No two documents of a site share a number, so a number names one document.
    numbers = (f"{number}/2025" for number in chance.sample(range(1000, 9999), 40))
    limits = {parameter: chance.randrange(30, 95, 5) for parameter in PARAMETERS}
    count = chance.randint(5, 7)
    conditions = list(map(InventedCondition, chance.sample(_DUTIES, count), chance.sample(_DAYS, count)))
    reports = [
        InventedReport(
            next(numbers),
            issued + timedelta(20 + 30 * month + chance.randrange(10)),
            POINTS[month] if month < len(POINTS) else chance.choice(POINTS),
            {parameter: chance.randint(2, limit) for parameter, limit in limits.items()},
        )
        for month in range(_REPORTS)
    ]
    exceeded = chance.choice(PARAMETERS)
    chance.choice(reports).results[exceeded] = limits[exceeded] + chance.randint(1, 30)
    # Far enough from the due date that no rule on weekends or holidays changes who is late.
    delays = [chance.randint(10, 40), *(-chance.randint(3, 20) for _ in range(_DELIVERIES - 1))]
    deliveries = [
        InventedDelivery(next(numbers), issued + timedelta(condition.days + delay), condition)
        for condition, delay in zip(chance.sample(conditions, _DELIVERIES), delays, strict=True)
    ]
    notified = [issued + timedelta(days) for days in sorted(chance.sample(range(30, 230), _NOTICES))]
    notices = [
        InventedNotice(next(numbers), d, next(numbers), d + timedelta(chance.randint(5, 50)))
        for d in notified
    ]
    meetings = [
        InventedMeeting(
            issued + timedelta(15 + 40 * at + chance.randrange(10)), spills, complaints * has_complaints
        )
        for at, (spills, complaints) in enumerate(zip(_scattered(chance), _scattered(chance), strict=True))
    ]
    expires = issued.replace(year=issued.year + chance.randint(4, 8)) - timedelta(1)
    return Site(
        name,
        next(numbers),
        issued,
        expires,
        limits,
        exceeded,
        conditions,
        reports,
        deliveries,
        notices,
        meetings,
    )


def _scattered(chance: Random) -> list[int]:
    """How often something happened at each meeting: never at some, and at least once in all."""
    counts = [0, 1, *(chance.choice((0, 0, 1, 1, 2)) for _ in range(_MEETINGS - 2))]
    return chance.sample(counts, len(counts))


@cache
def _parts() -> dict[str, list[str]]:
    return tomllib.loads(resource("evaluation", "prose.toml").read_text("utf-8"))


def sentence(chance: Random) -> str:
    picked = {name: chance.choice(options) for name, options in _parts().items()}
    return picked["sentences"].format(n=chance.randint(12, 190), few=chance.randint(2, 9), **picked)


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


def documents_of(site: Site, chance: Random) -> dict[str, str]:
    """By path."""
    documents = {}
    for kind, number, title, facts in _documents(site, chance):
        routine = [sentence(chance) for _ in range(chance.randint(6, 14))]
        at = chance.randrange(len(routine))
        lines = (FICTIONAL, title, f"Empreendimento: {site.name}", *routine[:at], *facts, *routine[at:])
        documents[path_of(site, kind, number)] = "\n".join(lines) + "\n"
    return documents


def _documents(site: Site, chance: Random) -> Iterator[tuple[str, str | date, str, Sequence[str]]]:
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


def _incidents(meeting: InventedMeeting, chance: Random) -> list[str]:
    lines = chance.sample(_SPILLS, meeting.spills) or [chance.choice(_SPILL_DECOYS)]
    lines += chance.sample(_COMPLAINTS, meeting.complaints) + [_COMPLAINT_DECOY] * chance.randint(0, 1)
    return chance.sample(lines, len(lines))


_SITES_WITHOUT = 3
_UNANSWERABLE = (
    "Qual foi o valor da multa aplicada a {site}?",
    "Qual é a vazão outorgada ao poço de {site}?",
    "Qual limite de mercúrio a licença de {site} fixa?",
    "Qual é o prazo para {site} apresentar o estudo arqueológico?",
)


class _Asked(NamedTuple):
    question: str
    documents: Iterable[str] = ()
    answer: str | None = None


def write_question_set(folder: Path, seed: int) -> QuestionSet:
    """The key goes beside the corpus, never into it."""
    documents, questions = generate(seed)
    written = QuestionSet(folder / "corpus", folder / "questions.jsonl", len(documents))
    files = {written.corpus / path: text.encode() for path, text in documents.items()}
    write_new_files(files | {written.questions: as_lines(questions).encode()}, folder)
    return written


def generate(seed: int) -> tuple[dict[str, str], list[Question]]:
    chance = Random(seed)
    quiet, misremembered = (chance.sample(NAMES, _SITES_WITHOUT) for _ in range(2))
    documents: dict[str, str] = {}
    questions: list[Question] = []
    numbered: Counter[str] = Counter()
    for name in NAMES:
        site = invent(name, chance, has_complaints=name not in quiet)
        documents |= documents_of(site, chance)
        groups = (
            _lookups(site, chance),
            _counts(site, chance),
            _crossings(site, chance, name in misremembered),
        )
        for kind, group in zip(KINDS, groups, strict=True):
            for asked in group:
                numbered[kind] += 1
                questions.append(
                    Question(
                        id=f"{kind}-{numbered[kind]:02}",
                        question=asked.question,
                        kind=kind,
                        site=name,
                        terms=(),
                        expected_docs=tuple(sorted(set(asked.documents))),
                        expected_answer=asked.answer,
                    )
                )
    return documents, questions


def _lookups(site: Site, chance: Random) -> Iterator[_Asked]:
    licence = [path_of(site, "LO", site.licence)]
    yield _Asked(f"Até quando vale a licença de {site.name}?", licence, day_text(site.expires))
    duty, days = chance.choice(site.conditions)
    yield _Asked(f"Que prazo a licença dá a {site.name} para apresentar {duty}?", licence, f"{days} dias")
    report, parameter = chance.choice(site.reports), chance.choice(PARAMETERS)
    yield _Asked(
        f"Qual foi o resultado de {parameter} no laudo {report.number} de {site.name}?",
        [path_of(site, "Laudo", report.number)],
        concentration(report.results[parameter]),
    )
    yield _Asked(chance.choice(_UNANSWERABLE).format(site=site.name))


def _counts(site: Site, chance: Random) -> Iterator[_Asked]:
    def counted(question: str, one_path_each: list[str]) -> _Asked:
        return _Asked(question, one_path_each, str(len(one_path_each)))

    days = chance.choice(sorted(condition.days for condition in site.conditions)[:-1])
    yield counted(
        f"Quantas condicionantes da licença de {site.name} têm prazo superior a {days} dias?",
        [path_of(site, "LO", site.licence) for condition in site.conditions if condition.days > days],
    )
    parameter, point = chance.choice(PARAMETERS), chance.choice(POINTS)
    level = chance.choice(sorted(report.results[parameter] for report in site.reports)[2:]) - 1
    yield counted(
        f"Quantos resultados de {parameter} passam de {concentration(level)} nos laudos de {site.name}?",
        [path_of(site, "Laudo", r.number) for r in site.reports if r.results[parameter] > level],
    )
    yield counted(
        f"Quantas amostras foram coletadas no ponto {point} de {site.name}?",
        [path_of(site, "Laudo", report.number) for report in site.reports if report.point == point],
    )
    yield counted(
        f"Quantos vazamentos de óleo ou de combustível ocorreram em {site.name}, segundo as atas?",
        [path_of(site, "Ata", meeting.day) for meeting in site.meetings for _ in range(meeting.spills)],
    )
    yield counted(
        f"Quantas reclamações sobre poeira as atas de {site.name} registram?",
        [path_of(site, "Ata", meeting.day) for meeting in site.meetings for _ in range(meeting.complaints)],
    )


def _crossings(site: Site, chance: Random, misremembered: bool) -> Iterator[_Asked]:
    licence = path_of(site, "LO", site.licence)
    (report,) = (r for r in site.reports if r.results[site.exceeded] > site.limits[site.exceeded])
    yield _Asked(
        f"Qual laudo de {site.name} traz {site.exceeded} acima do limite da licença? "
        "Dê o número, e cite só esse laudo e a licença.",
        [licence, path_of(site, "Laudo", report.number)],
        report.number,
    )
    (late,) = (d for d in site.deliveries if d.day > site.issued + timedelta(d.condition.days))
    yield _Asked(
        f"Qual protocolo de {site.name} atendeu uma condicionante depois do prazo da licença? "
        "Dê o número, e cite só esse protocolo e a licença.",
        [licence, path_of(site, "Protocolo", late.number)],
        late.number,
    )
    notice = chance.choice(site.notices)
    # Real numbers have four digits.
    number = f"{chance.randint(100, 999)}/2025" if misremembered else notice.number
    asked = f"Quantos dias {site.name} levou para responder à Notificação nº {number}? Cite as duas datas."
    both = [path_of(site, "Notificação", number), path_of(site, "Protocolo", notice.reply)]
    yield (
        _Asked(asked) if misremembered else _Asked(asked, both, f"{(notice.replied - notice.day).days} dias")
    )
