"""Generates 120 questions with their corpus: of each of ten sites, 4 lookups, 5 counts and 3 crossings."""

from collections import Counter
from collections.abc import Iterable, Iterator
from datetime import timedelta
from pathlib import Path
from random import Random
from typing import NamedTuple

from veredas_desktop.corpus.sample import write_new_files
from veredas_desktop.domain.evaluations import KINDS, Question
from veredas_desktop.evaluation.fiction.papers import concentration, day_text, papers_of, path_of
from veredas_desktop.evaluation.fiction.sites import NAMES, PARAMETERS, POINTS, Site, invent
from veredas_desktop.evaluation.questions import as_lines

_SITES_WITHOUT = 3
_UNANSWERABLE = (
    "Qual foi o valor da multa aplicada a {site}?",
    "Qual é a vazão outorgada ao poço de {site}?",
    "Qual limite de mercúrio a licença de {site} fixa?",
    "Qual é o prazo para {site} apresentar o estudo arqueológico?",
)


class QuestionSet(NamedTuple):
    corpus: Path
    questions: Path
    documents: int


class _Asked(NamedTuple):
    question: str
    documents: Iterable[str] = ()
    answer: str | None = None


def write_question_set(folder: Path, seed: int) -> QuestionSet:
    """The key goes beside the corpus, never into it."""
    papers, questions = generate(seed)
    written = QuestionSet(folder / "corpus", folder / "questions.jsonl", len(papers))
    files = {written.corpus / path: text.encode() for path, text in papers.items()}
    write_new_files(files | {written.questions: as_lines(questions).encode()}, folder)
    return written


def generate(seed: int) -> tuple[dict[str, str], list[Question]]:
    chance = Random(seed)
    quiet, misremembered = (chance.sample(NAMES, _SITES_WITHOUT) for _ in range(2))
    papers: dict[str, str] = {}
    questions: list[Question] = []
    numbered: Counter[str] = Counter()
    for name in NAMES:
        site = invent(name, chance, has_complaints=name not in quiet)
        papers |= papers_of(site, chance)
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
    return papers, questions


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
