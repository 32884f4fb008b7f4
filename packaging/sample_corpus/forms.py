"""The printed form of each kind of document."""

from sample_corpus import artwork
from sample_corpus.model import (
    AGENCY,
    AGENCY_ACRONYM,
    LABORATORY,
    LabReport,
    Licence,
    Notice,
    Prose,
    Receipt,
    Rendered,
    Site,
    brazilian,
)
from sample_corpus.paper import BODY, BOLD, HALF_A4, Column, Letterhead, Paper, Style

AGENCY_HEAD = Letterhead(AGENCY, f"{AGENCY_ACRONYM} - Licenciamento", (0.09, 0.33, 0.22), artwork.seal)
LABORATORY_HEAD = Letterhead(LABORATORY, "CNPJ 44.444.444/4444-44", (0.05, 0.33, 0.55), artwork.drop)
FOOTNOTE = Style(size=9)

CONDITION_COLUMNS = (Column("Item", 0.09), Column("Descrição", 0.67, align=0), Column("Prazo*", 0.24))
DELIVERY_COLUMNS = (Column("Referência", 0.24), Column("Documento entregue", 0.76, align=0))
RESULT_COLUMNS = (
    Column("Ponto", 0.13),
    Column("Parâmetro", 0.31, align=0),
    Column("Resultado", 0.15),
    Column("Unidade", 0.13),
    Column("LQ", 0.11),
    Column("Limite", 0.17),
)


def licence(site: Site, document: Licence) -> Rendered:
    title = f"LICENÇA DE OPERAÇÃO Nº {document.number}"
    dates = {"Emissão": document.date, "Publicação": document.published, "Validade": document.expires}
    paper = Paper(AGENCY_HEAD)
    paper.title(title)
    paper.fields(
        {"Empreendedor": site.company},
        {"Empreendimento": site.name, "CNPJ": site.cnpj},
        {"Atividade": document.activity},
        {label: brazilian(day) for label, day in dates.items() if day},
    )
    for paragraph in document.preamble:
        paper.paragraph(paragraph, Style())
    paper.space(6)
    paper.paragraph("CONDICIONANTES", BOLD._replace(align=0.5), after=8)
    pages = paper.table(
        CONDITION_COLUMNS,
        [(f"{condition.item:02}", condition.text, condition.deadline) for condition in document.conditions],
    )
    event = "publicação" if document.published else "emissão"
    paper.paragraph(f"* Salvo indicação em contrário, os prazos contam da {event} desta licença.", FOOTNOTE)
    paper.sign("Diretoria de Licenciamento", stamp=(AGENCY_ACRONYM, "DEFERIDO"))
    return Rendered(paper.finish(title), pages)


def receipt(site: Site, document: Receipt) -> Rendered:
    title = f"RECIBO DE PROTOCOLO Nº {document.number}"
    paper = Paper(AGENCY_HEAD, HALF_A4)
    paper.title(title)
    paper.fields(
        {"Empreendimento": site.name, "Licença": f"LO {site.licence.number}"},
        {"Data do protocolo": brazilian(document.date)},
    )
    paper.table(DELIVERY_COLUMNS, [(f"Condicionante {item:02}", what) for item, what in document.delivered])
    paper.sign("Setor de Protocolo", stamp=("RECEBIDO", brazilian(document.date)))
    return Rendered(paper.finish(title))


def lab_report(site: Site, document: LabReport) -> Rendered:
    title = f"LAUDO DE ANÁLISE Nº {document.number}"
    paper = Paper(LABORATORY_HEAD)
    paper.title(title)
    paper.fields(
        {"Empreendimento": site.name, "Matriz": document.matrix},
        {"Emissão": brazilian(document.date), "Coleta": brazilian(document.sampled)},
    )
    pages = paper.table(
        RESULT_COLUMNS,
        [
            (row.point, row.parameter, row.value, row.unit, row.quantification_limit, row.limit)
            for row in document.results
        ],
    )
    paper.paragraph("LQ: limite de quantificação. Limite: valor máximo ou faixa permitida.", FOOTNOTE)
    paper.sign("Responsável técnico", stamp=("CONFERIDO",))
    return Rendered(paper.finish(title), pages)


def notice(site: Site, document: Notice) -> Rendered:
    paper = Paper(AGENCY_HEAD)
    paper.title(document.title)
    paper.paragraph(f"Vale Imaginário, {brazilian(document.date)}.", BODY._replace(align=1), after=22)
    paper.paragraph(f"À empresa {site.company}", after=2)
    paper.paragraph(f"Empreendimento {site.name}, LO {site.licence.number}", after=20)
    paper.paragraph(f"Assunto: {document.subject}", BOLD, after=20)
    for paragraph in document.paragraphs:
        paper.paragraph(paragraph)
    paper.space(10)
    paper.paragraph("Atenciosamente,")
    paper.sign("Gerência de Fiscalização", stamp=(AGENCY_ACRONYM, "EXPEDIDO"))
    return Rendered(paper.finish(document.title))


def prose(site: Site, document: Prose) -> Rendered:
    company_head = Letterhead(site.company, "Gestão Ambiental", (0.2, 0.24, 0.36), artwork.diamond)
    paper = Paper(AGENCY_HEAD if document.type == "opinion" else company_head)
    paper.title(document.title)
    if document.type == "minutes":
        paper.paragraph(f"Empreendimento: {site.name}", after=2)
        paper.paragraph(f"Data: {brazilian(document.date)}", after=18)
    else:
        paper.fields({"Empreendimento": site.name, "Data": brazilian(document.date)})
    style = Style("tiro", 12.5) if document.type == "minutes" else BODY
    for heading, paragraph in document.sections:
        if heading:
            paper.paragraph(heading, BOLD, after=4)
        paper.paragraph(paragraph, style)
    paper.sign(*document.signers)
    return Rendered(paper.finish(document.title))
