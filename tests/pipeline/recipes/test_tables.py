"""Each way in which a table of results can mislead, read by code alone."""

import datetime

import pytest

from tests.support.sheets import results_in, told, workbook_of

LONG = "Coleta;Ponto;Parâmetro;Resultado;Unidade;Limite"
DAY = "10/02/2026"
P1 = "P1 2026-02-10"
P2 = "P2 2026-02-10"

# The sheet, and each result as `told` words it.
CASES = {
    "a sign in its own column": (
        f"Coleta;Ponto;Parâmetro;Sinal;Valor;Unidade;VMP\n{DAY};P1;Zinco;<;0,5;mg/L;0,2\n{DAY};P2;Zinco;=;0,5;mg/L;0,2",
        [f"{P1} Zinco <0,5 inconclusive", f"{P2} Zinco 0,5 violates"],
    ),
    "signs before each parameter, under any title": (
        f"Local;Data;LD;DBO (mg/L);LD;Cobre (mg/L);LD;Zinco (mg/L)\nP1;{DAY};<;2;;;>;3",
        [f"{P1} DBO <2 inconclusive", f"{P1} Zinco >3 inconclusive"],
    ),
    "signs after each parameter": (
        f"Ponto;Data;DBO (mg/L);Q;Zinco (mg/L);Q\nP1;{DAY};2;<;3;\nP2;{DAY};2;;3;>",
        [
            f"{P1} DBO <2 inconclusive",
            f"{P1} Zinco 3 inconclusive",
            f"{P2} DBO 2 inconclusive",
            f"{P2} Zinco >3 inconclusive",
        ],
    ),
    "signs after each parameter, of which the last has none": (
        f"Ponto;Data;DBO (mg/L);Q;Zinco (mg/L);Q\nP1;{DAY};2;<;3;",
        [f"{P1} DBO <2 inconclusive", f"{P1} Zinco 3 inconclusive"],
    ),
    "one sign column between two parameters": (
        f"Ponto;Data;DBO (mg/L);Sinal;Zinco (mg/L)\nP1;{DAY};2;<;3",
        [f"{P1} DBO 2 inconclusive", f"{P1} Zinco <3 inconclusive columns_unconfirmed"],
    ),
    "signs that name their parameter": (
        f"Estação;Data de Amostragem;Ferro total;Zinco total;Sinal Ferro total\nP1;{DAY};2;3;<",
        [f"{P1} Ferro total <2 inconclusive", f"{P1} Zinco total 3 inconclusive"],
    ),
    "a sign that may be the limit's": (
        f"Coleta;Ponto;Parâmetro;Resultado;Sinal;Limite\n{DAY};P1;Zinco;0,9;<;0,5",
        [f"{P1} Zinco 0,9 violates cells_not_understood", "cells_not_understood"],
    ),
    "a qualifier that is no sign": (
        f"Coleta;Ponto;Parâmetro;Qualificador;Resultado;Limite\n{DAY};P1;Zinco;U;0,9;0,5",
        [f"{P1} Zinco 0,9 violates cells_not_understood"],
    ),
    "the limit's unit in a column": (
        f"{LONG};Unidade\n{DAY};P1;Chumbo;0,05;mg/L;10;µg/L",
        [f"{P1} Chumbo 0,05 violates"],
    ),
    "the limit's unit in its title": (
        f"{LONG} em µg/L\n{DAY};P1;Chumbo;0,05;mg/L;10",
        [f"{P1} Chumbo 0,05 violates"],
    ),
    "one unit after the limit": (
        "Parâmetro;VMP;Unidade;P1;P2\nChumbo;0,01 mg/L;µg/L;5;50",
        ["P1 Chumbo 5 complies", "P2 Chumbo 50 violates"],
    ),
    "a limit in the parameter's cell": (
        f"Data da coleta;Ponto;Parâmetro;Ld;Lq;Resultado\n{DAY};P1;Cobre - VMP: 2,0 mg/L;1;3;MENOR_LQ\n"
        f"{DAY};P2;Cobre VMP - 2,0 mg/L;1;3;MENOR_LD",
        [f"{P1} Cobre MENOR_LQ inconclusive", f"{P2} Cobre MENOR_LD complies"],
    ),
    "a limit in a title": (
        f"Data;Ponto;Zinco (mg/L) (VMP 0,18);OD (mg/L) mín. 5;Ferro (mg/L, máx. 0,3)\n{DAY};P1;0,9;3,0;0,1",
        [f"{P1} Zinco 0,9 violates", f"{P1} OD 3,0 violates", f"{P1} Ferro 0,1 complies"],
    ),
    "a multiplier in a title": (
        f"Data;Ponto;E. coli (10³ NMP/100mL);Coliformes x1000\n{DAY};P1;2,4;0,5\nLimite;;1;1",
        [f"{P1} E. coli 2,4 x10³ violates", f"{P1} Coliformes 0,5 x10^3 complies"],
    ),
    "a title that changes its figures in an unknown way": (
        f"Coleta;Ponto;Parâmetro;Resultado (log10);Limite\n{DAY};P1;Coliformes;4,2;1000",
        [f"{P1} Coliformes 4,2 complies cells_not_understood"],
    ),
    "a method's limit": (
        f"{LONG} do método\n{DAY};P1;Zinco;0,1;mg/L;0,001",
        [f"{P1} Zinco 0,1 inconclusive"],
    ),
    "snake case": (
        f"bacia;cod_orgao;dt_coleta;zinco_total_mg_L_Zn;ph\nDoce;P1;{DAY};0.9;7.5\nlimite;;;0.18;6 a 9",
        [f"{P1} zinco total 0.9 violates", f"{P1} ph 7.5 complies"],
    ),
    "a fraction in its own column": (
        f"Data;Ponto;Fração;Analito;Valor\n{DAY};P1;Dissolvido;Ferro;0,9\n;;Total;Ferro;2",
        [f"{P1} Ferro Dissolvido 0,9 inconclusive", f"{P1} Ferro Total 2 inconclusive"],
    ),
    "a row of units under the titles": (
        f"Ponto;Data;Zinco;Chumbo\n;;mg/L;µg/L\nP1;{DAY};0,9;5\nVMP;;0,18;0,01 mg/L",
        [f"{P1} Zinco 0,9 violates", f"{P1} Chumbo 5 complies"],
    ),
    "parameters over sub-titles": (
        f"Ponto;Data;Zinco (mg/L);;;Ferro (mg/L);;\n"
        f";;Sinal;Valor;VMP;Sinal;Valor;VMP\nP1;{DAY};<;0,5;0,2;;0,5;0,3",
        [f"{P1} Zinco <0,5 inconclusive", f"{P1} Ferro 0,5 violates"],
    ),
    "groups over parameters": (
        f";;Metais;;Campo\nPonto;Data;Zinco (mg/L);Ferro (mg/L);pH\nP1;{DAY};0,9;0,1;7",
        [f"{P1} Zinco 0,9 inconclusive", f"{P1} Ferro 0,1 inconclusive", f"{P1} pH 7 inconclusive"],
    ),
    "points over dates": (
        f"Parâmetro;Unidade;VMP;P1;;P2\n;;;{DAY};11/03/2026;{DAY}\nZinco;mg/L;0,18;0,9;0,1;0,2",
        [f"{P1} Zinco 0,9 violates", "P1 2026-03-11 Zinco 0,1 complies", f"{P2} Zinco 0,2 violates"],
    ),
    "points and dates over the head": (
        f"Ponto;;;P1;P2\nData da coleta;;;{DAY};{DAY}\nParâmetro;Unidade;VMP;Resultado;Resultado\n"
        "Zinco;mg/L;0,18;0,9;0,1",
        [f"{P1} Zinco 0,9 violates", f"{P2} Zinco 0,1 complies"],
    ),
    "a limit over its two ends": (
        "Parâmetro;Resultado;Limite;\n;;Mín.;Máx.\npH;5,5;6;9\nDBO;3;;5",
        ["pH 5,5 violates", "DBO 3 complies"],
    ),
    "two tables side by side": (
        "Parâmetro;Resultado;VMP;Parâmetro;Resultado;VMP\nZinco;0,9;0,2;Ferro;0,9;5",
        ["Zinco 0,9 violates", "Ferro 0,9 complies"],
    ),
    "a head printed again": (
        f"{LONG}\n{DAY};P1;Zinco;0,9;mg/L;0,2\n{LONG.upper()}\n{DAY};P2;Zinco;0,1;mg/L;0,2",
        [f"{P1} Zinco 0,9 violates", f"{P2} Zinco 0,1 complies"],
    ),
    "a second table with other columns": (
        "Local;Zinco;Ferro\nP1;0,9;0,1\nLocal;Cobre;Boro\nP1;0,3;0,4",
        [f"P1 {result} inconclusive" for result in ("Zinco 0,9", "Ferro 0,1", "Cobre 0,3", "Boro 0,4")],
    ),
    "points as headings": (
        "Parâmetro;Resultado;VMP\nP1\nZinco;0,9;0,2\nPonto: Rio Claro\nZinco;0,1;0,2",
        ["P1 Zinco 0,9 violates", "Rio Claro Zinco 0,1 complies"],
    ),
    "the parameter above a table of points": (
        f"Turbidez (UNT)\nData;P1;P2\n{DAY};120;30\nLimite;100;100",
        [f"{P1} Turbidez 120 violates", f"{P2} Turbidez 30 complies"],
    ),
    "parameters that look like points": (
        f"Estação;Data;PM10 (µg/m³);SO2 (µg/m³)\nP1;{DAY};130;8\nPadrão;;120;125",
        [f"{P1} PM10 130 violates", f"{P1} SO2 8 complies"],
    ),
    "a sign after the result, before an empty column": (
        "Parâmetro;Limite;Resultado;Sinal;Xyz\nZinco;0,2;0,5;<;",
        ["Zinco <0,5 inconclusive"],
    ),
    "signs among the limits of detection": (
        "Ponto;LD;Zinco (mg/L)\nP1;<;0,5\nP2;0,1;0,5\nP3;0,2;0,5",
        ["P1 Zinco <0,5 inconclusive", "P2 Zinco 0,5 inconclusive", "P3 Zinco 0,5 inconclusive"],
    ),
    "a sign among remarks": (
        "Ponto;Zinco (mg/L);Obs.\nP1;0,5;<\nP2;0,5;chuva\nP3;0,5;seca\nVMP;1",
        ["P1 Zinco 0,5 complies cells_not_understood", "P2 Zinco 0,5 complies", "P3 Zinco 0,5 complies"],
    ),
    "a row of totals": (
        f"{LONG}\n{DAY};P1;Zinco;0,9;mg/L;0,2\nTotal;;;0,9;;0,2",
        [f"{P1} Zinco 0,9 violates"],
    ),
    "two stray quotation marks": (
        'Ponto\tpH\tObs.\nP1\t7\t"ver nota\nP2\t8\t\nP3\t9\ttubo de 2"\nP4\t6\t"duas\nlinhas"',
        ["P1 pH 7 inconclusive", "P2 pH 8 inconclusive", "P3 pH 9 inconclusive", "P4 pH 6 inconclusive"],
    ),
    "a turned table, in two blocks": (
        f"Estação;10001;10002\nData;{DAY};{DAY}\npH;7;8\nTurbidez (UNT);9;\nData;11/03/26;11/03/26\npH;;6",
        [
            "10001 2026-02-10 pH 7 inconclusive",
            "10002 2026-02-10 pH 8 inconclusive",
            "10001 2026-02-10 Turbidez 9 inconclusive",
            "10002 2026-03-11 pH 6 inconclusive",
        ],
    ),
    "statistics are no limits and no samples": (
        f"Ponto;Data;Zinco (mg/L)\nP1;{DAY};0,9\nMédia;;0,9\nMáximo;;0,9",
        [f"{P1} Zinco 0,9 inconclusive"],
    ),
    "a point called a limit": (
        "Ponto;Zinco (mg/L)\nLimite sul;0,9\nP1;0,5",
        ["Limite sul Zinco 0,9 inconclusive", "P1 Zinco 0,5 inconclusive"],
    ),
    "blank cells": (
        f"Ponto;Data;Zinco (mg/L);pH\nP1;{DAY};;-\nP2;{DAY};n.a.;7",
        [f"{P2} Zinco n.a. not_measured", f"{P2} pH 7 inconclusive"],
    ),
    "an unknown column beside the result": (
        f"{LONG};Xyz\n{DAY};P1;Zinco;0,9;mg/L;0,2;1,5",
        [f"{P1} Zinco 0,9 violates", "cells_not_understood"],
    ),
    "an unknown parameter": (
        f"Ponto;Data;pH;Xyz\nP1;{DAY};7;1,5",
        [f"{P1} pH 7 inconclusive", f"{P1} Xyz 1,5 inconclusive columns_unconfirmed"],
    ),
    "a table with no results": ("Nome;Cargo\nA;B\nC;D", ["table_unread"]),
    "a decimal comma that split a number": (
        f"Data,Ponto,Zinco (mg/L)\n{DAY},P1,0,9\n{DAY},P2,1\n{DAY},P3,1\n{DAY},P4,1",
        ["cells_not_understood", *(f"P{n} 2026-02-10 Zinco 1 inconclusive" for n in (2, 3, 4))],
    ),
    "a row with another separator": (
        f"{LONG}\n{DAY};P1;Zinco;0,9;mg/L;0,2\n{DAY},P3,Zinco,9,mg/L,1\n{DAY};P2;Zinco;0,1;mg/L;0,2",
        [f"{P1} Zinco 0,9 violates", "cells_not_understood", f"{P2} Zinco 0,1 complies"],
    ),
    "a forgotten date": (
        f"{LONG}\n{DAY};P1;Zinco;0,9;mg/L;0,2\n{DAY};P1;Ferro;0,9;mg/L;5\n;P2;Zinco;0,1;mg/L;0,2",
        [f"{P1} Zinco 0,9 violates", f"{P1} Ferro 0,9 complies", f"{P2} Zinco 0,1 complies taken_from_above"],
    ),
    "thousands that the column settles": (
        f"{LONG}\n{DAY};P1;SDT;1,250;mg/L;500\n{DAY};P2;SDT;12.5;mg/L;500",
        [f"{P1} SDT 1,250 violates", f"{P2} SDT 12.5 complies"],
    ),
    "thousands that nothing settles": (
        "Ponto;Parâmetro;Resultado;Limite\nP1;TDS;1,250;500",
        ["P1 TDS 1,250 inconclusive notation_in_doubt"],
    ),
    "two notations in one column": (
        "Ponto;Parâmetro;Resultado;Limite\nP1;SDT;1.250;500\nP2;SDT;0,5;500\nP3;SDT;0.5;500",
        ["P1 SDT 1.250 inconclusive notation_in_doubt", "P2 SDT 0,5 complies", "P3 SDT 0.5 complies"],
    ),
    "month first": (
        "Data;Ponto;pH\n02/10/2026;P1;7\n02/25/2026;P2;7",
        [f"{P1} pH 7 inconclusive", "P2 2026-02-25 pH 7 inconclusive"],
    ),
    "an order that nothing settles": (
        f"Date;Point;pH\n{DAY};P1;7",
        [f"{P1} pH 7 inconclusive date_in_doubt"],
    ),
    "a month with no day": ("Data;Ponto;pH\nfev/26;P1;7", ["P1 pH 7 inconclusive date_in_doubt"]),
    "a date in three columns": ("Ano;Mês;Dia;Ponto;pH\n2026;2;10;P1;7", [f"{P1} pH 7 inconclusive"]),
    "the sample's date among others": (
        f"Data do laudo;Data da coleta;Status do ponto;Código do ponto;Local;pH\n"
        f"01/03/2026;{DAY};Ativo;P1;Ponte;7",
        [f"{P1} pH 7 inconclusive"],
    ),
}


@pytest.mark.parametrize("name", CASES)
def test_a_sheet_gives_its_results_or_says_that_it_cannot(firm, name):
    sheet, expected = CASES[name]
    assert sorted(map(told, results_in(firm, sheet + "\n"))) == sorted(expected)


def printed(*tables):
    rows = ("".join(f"<tr><td>{row.replace(';', '<td>')}" for row in table) for table in tables)
    return "<html><meta charset=utf-8><body>" + "<p>Segue.</p>".join(
        f"<table>{each}</table>" for each in rows
    )


def test_a_printed_head_that_comes_again_keeps_each_parts_own_limits(firm):
    head = "Ponto;Data;Zinco (mg/L)"
    page = printed([head, f"P1;{DAY};0,9", "VMP;-;5"], [head, f"P2;{DAY};0,9", "VMP;-;0,18"])
    assert list(map(told, results_in(firm, page, ".html"))) == [
        f"{P1} Zinco 0,9 complies",
        f"{P2} Zinco 0,9 violates",
    ]


def test_printed_tables_of_other_things_are_left_to_the_reader_of_prose(firm):
    page = printed(
        ["Data;Serviço;Valor (R$)", f"{DAY};Coleta;300,00"], ["Estrutura;Altura (m)", "Dique;12,5"]
    )
    assert results_in(firm, page, ".html") == []


def test_dates_as_people_and_programs_write_them(firm):
    spellings = [
        *("10/02/26", "10.2.2026", "10-fev-26", "10 de fevereiro de 2026", "Feb 10, 2026", "10FEB2026"),
        *("2026-02-10T08:40:00", "2026/02/10 03:00:00+00", "ter, 10/02/2026 9h30", "46063", "20260210"),
    ]
    results = results_in(firm, "Data;pH\n" + "".join(f"{text};7\n" for text in spellings))
    assert [(result.date, result.flags) for result in results] == [(datetime.date(2026, 2, 10), ())] * 11


def test_a_cells_stored_value_decides(firm):
    rows = [["Ponto", "Zinco (mg/L)", "SDT (mg/L)"], ["P1", 0.184, 1250], ["VMP", 0.18, 500]]
    results = results_in(firm, workbook_of(rows, {"B2": "0.00", "C2": "#,##0"}), ".xlsx")
    assert list(map(told, results)) == ["P1 Zinco 0,184 violates", "P1 SDT 1.250 violates"]
    assert [(result.cell, float(result.figure)) for result in results] == [
        ("Plan1!B2", 0.184),
        ("Plan1!C2", 1250),
    ]


def test_merged_titles_and_a_point_on_the_tab(firm):
    rows = [
        ["Data", "Metais (mg/L)"],
        [None, "Zinco", "Ferro"],
        [DAY, 0.9, 0.1],
        ["Limite", None, "300 µg/L"],
    ]
    results = results_in(firm, workbook_of(rows, title="P1", merged=["A1:A2", "B1:C1"]), ".xlsx")
    assert list(map(told, results)) == [f"{P1} Zinco 0,9 inconclusive", f"{P1} Ferro 0,1 complies"]
