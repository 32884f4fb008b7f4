"""How conditions are found in a licence, however it numbers them, and what each one's deadline is."""

import pytest

from tests.support.readings import ask, condition, explained, fields, reader

HEAD = "LICENÇA DE OPERAÇÃO Nº 7/2025\nEmissão: 03/02/2025\nValidade: 03/02/2030\n"
DUTIES = ("Manter a lagoa cercada", "Manter os tanques pintados", "Manter as vias molhadas")


def saying(*records):
    """A reader that gives each record, as (subject, value, more), at the line that has its subject."""

    def reading(lines):
        for subject, value, *more in records:
            for number in (number for number, text in lines.items() if subject in text):
                yield condition(number, subject, value) | dict(*more)

    return reading


def rows(firm, body, *records, files=None):
    firm.load(files or {"Mina/documento.txt": HEAD + body})
    firm.server.script = reader(saying(*records))
    found = ask(firm, "conditions").findings
    return sorted(
        (f for f in found if fields(f).get("row") != "validity"), key=lambda f: f.citations[0].spans[0].start
    )


def told(found, *names):
    return [(row.state, *map(fields(row).get, names)) for row in found]


@pytest.mark.parametrize(
    ("form", "items"),
    [
        ("CONDICIONANTES\n01. {}.\n02. {}.\n03. {}.", "1 2 3"),
        ("Exigências técnicas\na) {};\nb) {};\nc) {}.", "a b c"),
        ("CONDIÇÕES\nI - {};\nII - {};\nIII - {}.", "I II III"),
        ("CONDICIONANTES\nPrimeira: {}.\nSegunda: {}.\nTerceira: {}.", "1 2 3"),
        ("CONDICIONANTES\n1.\n{}.\n2.\n{}.\n3.\n{}.", "1 2 3"),
        (
            "Art. 2º - Valem as seguintes condicionantes: |. {}; Il. {};III. {}. Art. 3º - Cumpra-se.",
            "I II III",
        ),
        (
            "Condições e restrições\n1. Quanto à água:\n1.1- {};\n1.2- {};\n2. Quanto ao ar:\n2.1- {}.",
            "1.1 1.2 2.1",
        ),
        ("4. CONDICIONANTES\n4.1 {}.\n4.2 {}.\n4.3 {}.\n5. SANÇÕES\n5.1 Aplica-se a lei.", "4.1 4.2 4.3"),
        (
            "CONDICIONANTES\n1. {}.\nPágina 1 de 2\n2. {}.\n3. {}.\nOBSERVAÇÕES\n1. Vale para um forno.",
            "1 2 3",
        ),
    ],
    ids=range(9),
)
def test_code_finds_a_list_however_it_is_numbered(firm, form, items):
    found = rows(firm, form.format(*DUTIES))
    assert [(fields(row)["item"], fields(row)["subject"].strip(".; ")) for row in found] == list(
        zip(items.split(), DUTIES, strict=True)
    )
    assert {(row.state, row.flags) for row in found} == {("continuous", ())}
    assert all(other not in found[1].citations[0].quote for other in (DUTIES[0], DUTIES[2]))


@pytest.mark.parametrize(
    "form", ["O titular cumprirá:\n1) {};\n2) {};\n3) {}.", "CONDICIONANTES\n1.\n2.\n3.\n{}.\n{}.\n{}."]
)
def test_the_reader_numbers_a_list_with_no_heading_or_with_its_numbers_set_apart(firm, form):
    records = [(duty, "", {"item": str(number)}) for number, duty in enumerate(DUTIES, 1)]
    found = rows(firm, form.format(*DUTIES), *records)
    assert [(fields(row)["item"], fields(row)["subject"].strip(".; ")) for row in found] == list(
        zip("123", DUTIES, strict=True)
    )


def test_the_agencys_initials_may_stand_between_a_licences_type_and_its_number(firm):
    text = f"LO-SEMAB Nº. 031/2025\n{HEAD.replace('Nº 7/2025', '')}CONDICIONANTES\n1. {DUTIES[0]}."
    assert told(rows(firm, "", files={"Mina/documento.txt": text}), "licence") == [
        ("continuous", "LO 31/2025")
    ]


def test_a_bulleted_list_has_no_numbers(firm):
    found = rows(firm, "CONDICIONANTES:\n- {};\n- {};\n- {}.".format(*DUTIES))
    assert told(found, "item") == [("continuous", None)] * 3


@pytest.mark.parametrize(
    "form",
    [
        "Prazo de 30 dias\n1. {};\n2. {};\nPrazo de 2 anos\n3. {}.",
        "1. {}.\nPrazo: 30 dias\n2. {}.\nPrazo: 30 dias\n3. {}.\nPrazo: 2 anos",
    ],
    ids=["above", "below"],
)
def test_a_deadline_on_a_line_of_its_own_goes_with_the_right_items(firm, form):
    found = rows(firm, "CONDICIONANTES\n" + form.format(*DUTIES))
    assert [fields(row)["due"] for row in found] == ["2025-03-05", "2025-03-05", "2027-02-03"]


CLAUSES = [
    ("Comunicar imediatamente qualquer acidente.", "imediatamente", {}, "not_triggered", None),
    ("O órgão poderá alterar as medidas, suspender a licença.", "", {}, "undetermined", None),
    (
        "Mitigar a poeira quando necessário. Enviar anualmente os laudos.",
        "anualmente",
        {},
        "overdue",
        "2026-02-03",
    ),
    ("Manter a lagoa cercada, mesmo quando vazia.", "", {}, "continuous", None),
    ("Instalar um filtro na chaminé.", "", {}, "undetermined", None),
    ("Instalar telas nos ralos.", "", {"timing": "continuous"}, "continuous", None),
    ("Esta licença não trata de segurança.", "", {}, "undetermined", None),
    ("Em caso de acidente, avisar o órgão em 5 dias.", "em 5 dias", {}, "not_triggered", None),
    ("O titular é o único responsável pela segurança do dique.", "", {}, "continuous", None),
    ("Cabe ao empreendedor a guarda dos manifestos.", "", {}, "continuous", None),
    ("Alterações na caldeira dependem de prévia anuência do órgão.", "", {}, "not_triggered", None),
    ("A ampliação do aterro deverá seguir o projeto aprovado.", "", {}, "continuous", None),
    ("Caso haja queixas, rever os horários.", "", {}, "not_triggered", None),
    ("Remover o lodo em 10 dias.", "em 10 dias", {"timing": "on_event"}, "not_triggered", None),
    (
        "Entregar a planta no fechamento da cava.",
        "no fechamento da cava",
        {"timing": "on_event"},
        "not_triggered",
        None,
    ),
    ("Entregar o laudo em 60 dias após o início da lavra.", "60 dias", {}, "not_triggered", None),
    ("Entregar o mapa em 90 (noventa) dias.", "90 dias", {}, "overdue", "2025-05-05"),
    ("Entregar o estudo em 60 (noventa) dias.", "60 dias", {}, "undetermined", None),
    (
        "Entregar o plano 30 dias após a concessão da LO.",
        "30 dias após a concessão da LO",
        {},
        "overdue",
        "2025-03-05",
    ),
    ("Enviar, no prazo de 30 dias, o mapa das nascentes.", "mapa das nascentes", {}, "overdue", "2025-03-05"),
    ("Enviar a outorga em 30 dias após a sua emissão.", "30 dias", {}, "undetermined", None),
    ("Juntar o laudo em 30 dias do respectivo recebimento.", "30 dias", {}, "undetermined", None),
    ("Publicar esta licença em 30 dias após a sua emissão.", "30 dias", {}, "overdue", "2025-03-05"),
    ("Retirar o entulho em 30 dias da conclusão das obras.", "30 dias", {}, "not_triggered", None),
    ("Trocar a placa em 30 dias da emissão desta licença.", "30 dias", {}, "overdue", "2025-03-05"),
    ("Levar a planta do galpão na formalização da LO.", "planta do galpão", {}, "not_triggered", None),
    ("Cercar o poço em 45 dias.", "", {}, "undetermined", None),
    ("Manter o pátio varrido.", "20 dias", {}, "undetermined", None),
]


def test_the_deadline_is_the_readers_words_once_they_are_found_in_the_clause(firm):
    body = "".join(f"\n{number}. {text}" for number, (text, *_) in enumerate(CLAUSES, 1))
    found = rows(
        firm, f"CONDICIONANTES{body}", *((text[:28], value, more) for text, value, more, *_ in CLAUSES)
    )
    first = {
        fields(row)["item"]: row
        for row in sorted(found, key=lambda r: fields(r).get("due", ""), reverse=True)
    }
    for number, (text, _, _, *expected) in enumerate(CLAUSES, 1):
        assert told([first[str(number)]], "due") == [tuple(expected)], text


@pytest.mark.parametrize(
    ("clause", "values", "dues"),
    [
        (
            "Enviar o projeto em 30 dias, e a obra em 2 anos.",
            ["em 30 dias", "em 2 anos"],
            ["2025-03-05", "2027-02-03"],
        ),
        (
            "Enviar o projeto. Prazo: 30 dias, e depois anualmente",
            [""],
            ["2025-03-05", "2026-03-05", "2027-03-05"],
        ),
    ],
)
def test_a_clause_with_two_deadlines_is_one_obligation(firm, clause, values, dues):
    found = rows(firm, f"CONDICIONANTES\n1. {clause}", *(("Enviar o projeto", value) for value in values))
    assert sorted(fields(row)["due"] for row in found) == dues
    assert len({fields(row)["obligation"] for row in found}) == 1


def test_headings_and_observations_are_not_conditions_though_the_model_lists_them(firm):
    body = f"CONDICIONANTES\n1. {DUTIES[0]}.\nOBSERVAÇÕES\n1. O titular deve obter o alvará.\nPágina 1"
    listed = [(words, "") for words in ("CONDICIONANTES", DUTIES[0], "O titular deve", "Página 1")]
    live, aside = rows(firm, body, *listed)
    assert (live.state, aside.state) == ("continuous", "set_aside")
    assert "1 observation" in explained(aside)


@pytest.mark.parametrize(("verdict", "state"), [("cumprida", "met"), ("não cumprida", "overdue")])
def test_an_opinion_reviews_the_earlier_conditions_and_proposes_its_own(firm, verdict, state):
    table = "Item | Descrição | Prazo\n1 | {} | 30 dias\n"
    old, new = "Apresentar estudo de ruído noturno.", "Apresentar inventário da fauna."
    opinion = (
        f"PARECER Nº 2/2026\nData: 10/01/2026\n6. Cumprimento das condicionantes\n{table.format(old)}"
        f"Avaliação: {verdict}.\nCondicionantes para a renovação\n{table.format(new)}"
    )
    files = {"Mina/a.txt": HEAD + table.format(old), "Mina/b.txt": opinion}
    found = rows(firm, "", (old, "30 dias", {"met": "yes"}), files=files)
    assert sorted(told(found, "subject"), key=lambda row: row[1]) == [(state, old), ("undetermined", new)]


def test_earlier_conditions_with_no_licence_in_the_folder_are_one_row_set_aside(firm):
    opinion = "PARECER\nItem | Descrição | Prazo\n1 | Cercar a área | 30 dias\n2 | Pintar o muro | 60 dias"
    earlier = {"licence": "earlier"}
    [row] = rows(
        firm,
        "",
        ("Cercar a", "30 dias", earlier),
        ("Pintar o", "60 dias", earlier),
        files={"M/b.txt": opinion},
    )
    assert (row.state, "2 conditions of an earlier licence" in explained(row)) == ("set_aside", True)


def test_a_small_model_is_still_shown_numbered_duties_outside_the_list(firm):
    firm.use_model(profile="small")
    found = rows(firm, f"CONDICIONANTES\n1. {DUTIES[0]}.\nANEXO I\n10. {DUTIES[1]}.", (DUTIES[1], ""))
    assert [fields(row)["subject"] for row in found if row.state == "continuous"] == [
        f"{d}." for d in DUTIES[:2]
    ]


def test_a_small_model_is_shown_only_the_items_whose_deadline_code_cannot_read(firm):
    firm.use_model(profile="small")
    body = f"CONDICIONANTES\n1. {DUTIES[0]}.\n2. Enviar o mapa. Prazo: 30 dias\n3. Enviar o laudo em 60 dias."
    found = rows(firm, body, ("Enviar o laudo", "em 60 dias"))
    assert told(found, "due") == [("continuous", None), ("overdue", "2025-03-05"), ("overdue", "2025-04-04")]
    [request] = firm.server.requests
    assert list(request.lines.values()) == ["3. Enviar o laudo em 60 dias."]


def test_lines_that_a_small_model_takes_from_an_opinion_s_cover_are_one_row_set_aside(firm):
    firm.use_model(profile="small")
    strays = (
        "Município de Lagoa Funda, zona rural.",
        "Documento assinado eletronicamente pelo gerente.",
        "Parecer elaborado pela equipe técnica.",
    )
    duty = "A empresa deverá manter a lagoa cercada."
    opinion = "\n".join(("PARECER Nº 2/2026", "O prazo de análise findou.", *strays, duty))
    firm.load({"Mina/Parecer 2-2026.txt": opinion})
    firm.server.script = reader(saying(*((text, "") for text in (*strays, duty))))
    found = ask(firm, "conditions").findings
    assert sorted(row.state for row in found) == ["continuous", "set_aside"]


ARTICLES = (
    "Art. 1º - Fica concedida a licença à Mina Funda.",
    "Art. 2º - O titular deverá manter a lagoa cercada.",
    "Art. 3º - Este ato não dispensa outras licenças.",
    "Art. 4º - É vedado o lançamento de óleo no solo.",
)


@pytest.mark.parametrize(
    ("listed", "expected"),
    [
        ((1, 2, 3), [("continuous", "2"), ("continuous", "4"), ("set_aside", None)]),
        # The duty that the model passed over still gets a row.
        ((3,), [("continuous", "4"), ("undetermined", "2")]),
    ],
)
def test_an_act_s_articles_that_impose_nothing_are_neither_conditions_nor_gaps(firm, listed, expected):
    firm.use_model(profile="small")
    found = rows(firm, "\n".join(ARTICLES), *((ARTICLES[at][10:], "") for at in listed))
    assert sorted(told(found, "item"), key=str) == expected


def test_the_extension_that_follows_a_request_does_not_hide_the_day_to_ask_by(firm):
    clause = (
        "A renovação desta licença deverá ser requerida com antecedência mínima de 60 dias da expiração"
        " de seu prazo de validade, ficando este prorrogado até a decisão do órgão."
    )
    found = rows(firm, f"CONDICIONANTES\n1. {DUTIES[0]}.\n2. {clause}", (clause[:25], clause[46:]))
    assert told(found[1:], "due") == [("upcoming", "2029-12-05")]
