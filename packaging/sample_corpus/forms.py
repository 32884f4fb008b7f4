"""The printed form of each kind of document."""

from sample_corpus import artwork
from sample_corpus.layout import BODY, BOLD, HALF_A4, Column, Layout, Letterhead, Style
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
    title = f"{document.kind} Nº {document.number}"
    dates = {"Emissão": document.date, "Publicação": document.published, "Validade": document.expires}
    layout = Layout(AGENCY_HEAD)
    layout.title(title)
    layout.fields(
        {"Empreendedor": site.company},
        {"Empreendimento": site.name, "CNPJ": site.cnpj},
        {"Atividade": document.activity},
        {label: brazilian(day) for label, day in dates.items() if day},
    )
    for paragraph in document.preamble:
        layout.paragraph(paragraph, Style())
    layout.space(6)
    layout.paragraph("CONDICIONANTES", BOLD._replace(align=0.5), after=8)
    pages = layout.table(
        CONDITION_COLUMNS,
        [(f"{condition.item:02}", condition.text, condition.deadline) for condition in document.conditions],
    )
    event = "publicação" if document.published else "emissão"
    layout.paragraph(f"* Salvo indicação em contrário, os prazos contam da {event} desta licença.", FOOTNOTE)
    layout.sign("Diretoria de Licenciamento", stamp=(AGENCY_ACRONYM, "DEFERIDO"))
    return Rendered(layout.finish(title), pages)


def ordinance(site: Site, document: Licence) -> Rendered:
    """A licence as one paragraph, with its conditions run on. It is short enough for one page."""
    title = f"PORTARIA Nº {document.number}, DE {brazilian(document.date)}"
    conditions = "; ".join(f"{condition.item}. {condition.text}" for condition in document.conditions)
    layout = Layout(AGENCY_HEAD)
    layout.title(title)
    layout.paragraph(
        f"O {AGENCY} RESOLVE: Art. 1º - Conceder {document.kind}, válida pelo prazo de {document.term}, "
        f"à {site.company}, para {document.activity} em {site.name}. "
        "Art. 2º - Os prazos contam da emissão desta licença, "
        f"que fica sujeita às seguintes condicionantes: {conditions}; Art. 3º - Publique-se."
    )
    layout.sign("Diretoria de Licenciamento", stamp=(AGENCY_ACRONYM, "DEFERIDO"))
    return Rendered(layout.finish(title), (1,) * len(document.conditions))


def receipt(site: Site, document: Receipt) -> Rendered:
    title = f"RECIBO DE PROTOCOLO Nº {document.number}"
    layout = Layout(AGENCY_HEAD, HALF_A4)
    layout.title(title)
    layout.fields(
        {"Empreendimento": site.name, "Licença": f"LO {site.licence.number}"},
        {"Data do protocolo": brazilian(document.date)},
    )
    layout.table(DELIVERY_COLUMNS, [(f"Condicionante {item:02}", what) for item, what in document.delivered])
    layout.sign("Setor de Protocolo", stamp=("RECEBIDO", brazilian(document.date)))
    return Rendered(layout.finish(title))


def lab_report(site: Site, document: LabReport) -> Rendered:
    title = f"LAUDO DE ANÁLISE Nº {document.number}"
    layout = Layout(LABORATORY_HEAD)
    layout.title(title)
    layout.fields(
        {"Empreendimento": site.name, "Matriz": document.matrix},
        {"Emissão": brazilian(document.date), "Coleta": brazilian(document.sampled)},
    )
    pages = layout.table(
        RESULT_COLUMNS,
        [
            (row.point, row.parameter, row.value, row.unit, row.quantification_limit, row.limit)
            for row in document.results
        ],
    )
    layout.paragraph("LQ: limite de quantificação. Limite: valor máximo ou faixa permitida.", FOOTNOTE)
    layout.sign("Responsável técnico", stamp=("CONFERIDO",))
    return Rendered(layout.finish(title), pages)


def notice(site: Site, document: Notice) -> Rendered:
    layout = Layout(AGENCY_HEAD)
    layout.title(document.title)
    layout.paragraph(f"Vale Imaginário, {brazilian(document.date)}.", BODY._replace(align=1), after=22)
    layout.paragraph(f"À empresa {site.company}", after=2)
    layout.paragraph(f"Empreendimento {site.name}, LO {site.licence.number}", after=20)
    layout.paragraph(f"Assunto: {document.subject}", BOLD, after=20)
    for paragraph in document.paragraphs:
        layout.paragraph(paragraph)
    layout.space(10)
    layout.paragraph("Atenciosamente,")
    layout.sign("Gerência de Fiscalização", stamp=(AGENCY_ACRONYM, "EXPEDIDO"))
    return Rendered(layout.finish(document.title))


def prose(site: Site, document: Prose) -> Rendered:
    company_head = Letterhead(site.company, "Gestão Ambiental", (0.2, 0.24, 0.36), artwork.diamond)
    layout = Layout(AGENCY_HEAD if document.type == "opinion" else company_head)
    layout.title(document.title)
    if document.type == "minutes":
        layout.paragraph(f"Empreendimento: {site.name}", after=2)
        layout.paragraph(f"Data: {brazilian(document.date)}", after=18)
    else:
        layout.fields({"Empreendimento": site.name, "Data": brazilian(document.date)})
    style = Style("tiro", 12.5) if document.type == "minutes" else BODY
    for heading, paragraph in document.sections:
        if heading:
            layout.paragraph(heading, BOLD, after=4)
        layout.paragraph(paragraph, style)
    layout.sign(*document.signers)
    return Rendered(layout.finish(document.title))
