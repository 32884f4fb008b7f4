"""What the wording of a clause is taken to mean."""

from datetime import date

import pytest

from veredas_desktop.rules.clauses import parse_clause
from veredas_desktop.rules.events import start_event_in
from veredas_desktop.rules.terms import (
    After,
    Continuous,
    Every,
    FromExpiry,
    OnDate,
    OnEvent,
    Span,
    TimeUnit,
    Unclear,
)


@pytest.mark.parametrize(
    ("clause", "count", "unit"),
    [
        ("Prazo: 75 DIAS*.", 75, "days"),
        ("45 dias¹", 45, "days"),
        ("em até 45 (quarenta e cinco) dias corridos", 45, "days"),
        ("cento e oitenta dias", 180, "days"),
        ("setenta (70) dias", 70, "days"),
        ("20 (vinte dias) úteis", 20, "working_days"),
        ("em no máximo vinte e um dias úteis", 21, "working_days"),
        ("90 dias (noventa dias)", 90, "days"),
        ("prazo máximo 90 dias", 90, "days"),
        ("duas semanas", 14, "days"),
        ("1.095 dias", 1095, "days"),
        ("um ano e meio", 18, "months"),
        ("2 anos e 3 meses", 27, "months"),
        ("prazo não superior a dois anos", 2, "years"),
        ("Até o 30º dia após a publicação", 30, "days"),
        ("60 dias, prorrogáveis por mais 30 dias", 60, "days"),
        ("Publicar no Diário Oficial em 10 dias", 10, "days"),
        ("Atender, em 60 dias, à Resolução nº 430, de 13 de maio de 2011", 60, "days"),
    ],
)
def test_lengths_of_time(clause, count, unit):
    assert parse_clause(clause).term == After(Span(count, TimeUnit(unit)))


@pytest.mark.parametrize(
    ("clause", "months"),
    [
        ("Análise mensal da qualidade das águas", 1),
        ("Trimestralmente, durante a vigência da licença", 3),
        ("de quatro em quatro meses", 4),
        ("a cada 6 (seis) meses", 6),
        ("Semestral (período seco e chuvoso)", 6),
        ("uma vez por ano", 12),
        ("Anualmente (a cada 12 meses)", 12),
        ("bienal", 24),
    ],
)
def test_frequencies(clause, months):
    term = parse_clause(clause).term
    assert isinstance(term, Every)
    assert term.span.months == months


@pytest.mark.parametrize(
    "clause",
    [
        "com antecedência mínima de 100 (cem) dias da expiração de seu prazo de validade",
        "Requerer a renovação com 100 dias de antecedência",
        "no mínimo 100 dias antes de seu vencimento",
        "até 100 dias antes do término da validade da Licença de Operação",
        "100 dias antes do prazo de validade desta licença",
    ],
)
def test_counting_back_from_the_licences_expiry(clause):
    assert parse_clause(clause).term == FromExpiry(Span(100, TimeUnit.DAYS))


@pytest.mark.parametrize(
    "clause", ["Até 30/06/2027", "Prazo: 30.06.2027", "até o dia 30 de junho de 2027", "até junho de 2027"]
)
def test_stated_dates(clause):
    assert parse_clause(clause).term == OnDate(date(2027, 6, 30))


@pytest.mark.parametrize(
    "clause",
    [
        "Antes do início da operação",
        "Quando da solicitação da LO",
        "Na renovação da licença",
        "Até a conclusão das obras",
        "Sempre que houver troca do responsável técnico",
        "logo após a limpeza do tanque",
        "30 dias antes do início das obras",
        "Durante a vigência da licença, quando houver acidente",
        "previamente",
        "Quando necessário",
        "Caso seja necessária a supressão de vegetação",
        "Início da operação",
        "Prazo: formalização da LO",
        "Na fase de LO",
        # These expiries are not the licence's.
        "90 dias antes do vencimento da outorga",
        "Renovar o AVCB 30 dias antes do vencimento",
        "Requerer a renovação da outorga com 90 dias de antecedência",
    ],
)
def test_waiting_on_an_event(clause):
    assert isinstance(parse_clause(clause).term, OnEvent)


@pytest.mark.parametrize(
    "clause",
    [
        "Durante as obras",
        "Permanente",
        "manutenções permanentes",
        "Sempre",
        "Enquanto durar a lavra",
        "Vigência da LO",
        "Guardar por 5 anos",
    ],
)
def test_continuous_obligations(clause):
    assert isinstance(parse_clause(clause).term, Continuous)


@pytest.mark.parametrize(
    ("reason", "clauses"),
    {
        "numbers_disagree": ["45 (quinze) dias", "dez (20) dias", "60 dias (trinta)", "até o dia 10 (vinte)"],
        "two_meanings": ["Bianual", "bimensalmente"],
        "hedged": [
            "cerca de 90 dias",
            "90 dias, se couber",
            "prorrogado por 60 dias",
            "não antes de 30 dias",
        ],
        "elsewhere": ["A definir", "de acordo com o cronograma"],
        "several": [
            "Primeiro relatório em 90 dias e os demais anualmente",
            "Análises mensais, com envio anual",
            "Instalar em 60 dias e manter durante a vigência",
            "Anualmente e na renovação",
            "30 dias ou 60",
            "30 dias após a emissão e antes do início das obras",
        ],
        "days_and_frequency": ["Semestralmente, até 30 de abril", "Anual, até o dia 10 do mês seguinte"],
        "no_year": ["até 30 de abril"],
        "no_such_day": ["Anualmente, até 31 de abril"],
        "only_a_start": ["prazos contados da publicação", "Após a emissão da licença"],
        "no_deadline": ["", "Imediato", "9. Apresentar o laudo", "Cercar a Área de Preservação Permanente"],
        "too_long": ["30 dias " * 300],
        "not_understood": [
            "30 a 60 dias",
            "entre trinta e sessenta dias",
            "1,5 ano",
            "0 dias",
            "3O dias",
            "1 20 dias após a emissão",
            "30 (trinat) dias",
            "Após 90 dias",
            "no mínimo 30 dias após o plantio",
            "em até 60 dias de seu vencimento",
            "dados dos últimos 12 meses",
            "duas vezes ao ano",
            "Mensalmente, no período chuvoso",
            "4 campanhas trimestrais",
            "Anualmente, de 2026 a 2028",
            "Anualmente, a partir do segundo ano",
            "Anualmente, a partir de 2030",
            "até 31/02/2027",
            "até 30/06/27",
        ],
    }.items(),
)
def test_what_is_not_guessed(reason, clauses):
    for clause in clauses:
        term = parse_clause(clause).term
        assert isinstance(term, Unclear), clause
        assert term.reason.code == f"clause.{reason}", clause


@pytest.mark.parametrize(
    ("words", "kind"),
    [
        ("contados da data de emissão desta licença", "issue"),
        ("a contar desta data", "issue"),
        ("da publicação da concessão da licença", "publication"),
        ("a partir do recebimento do Certificado de Licença", "receipt"),
        ("contados do seu recebimento", "receipt"),
        ("após o recebimento do laudo", "other"),
        ("após a emissão da LO", "other"),
        ("após a conclusão das obras", "other"),
    ],
)
def test_the_start_event_is_named(words, kind):
    event = parse_clause(f"40 dias {words}").start_event
    assert (event.kind, event.words) == (kind, words)


def test_a_footnote_gives_the_start_event_of_a_whole_table():
    note = (
        "* Salvo especificações, os prazos são contados a partir da publicação da Licença no Diário Oficial."
    )
    assert start_event_in(note).kind == "publication"
    assert start_event_in("Os prazos contam da emissão desta licença.").kind == "issue"
    in_force = "Este ato vale na data de sua publicação, a partir da qual correm os seus prazos."
    assert start_event_in(in_force).kind == "publication"
    assert start_event_in("Ver o anexo II.") is None
