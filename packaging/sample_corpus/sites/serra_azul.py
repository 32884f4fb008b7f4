"""A mine with three overdue conditions. Its text is terse, because a slow local model reads it first."""

from datetime import date

from sample_corpus.model import (
    Condition,
    LabReport,
    LabSheet,
    Licence,
    Note,
    Notice,
    Occurrence,
    Prose,
    Receipt,
    Result,
    Scan,
    Site,
    State,
)

METER_RECEIPT = Receipt(
    path="Protocolos/Protocolo 1187-2025.pdf",
    date=date(2025, 4, 28),
    number="1187/2025",
    delivered=((1, "Comprovante de instalação do hidrômetro."),),
)
# The plan is dated before its deadline, and was handed in after it.
WASTE_RECEIPT = Receipt(
    path="Protocolos/Protocolo 2054-2025.pdf",
    date=date(2025, 7, 21),
    number="2054/2025",
    delivered=((3, "Plano de gerenciamento de resíduos, datado de 04/07/2025."),),
)
EXTENSION = Notice(
    path="Ofícios/Ofício 233-2026.pdf",
    date=date(2026, 5, 20),
    title="OFÍCIO Nº 233/2026",
    subject="prorrogação de prazo",
    paragraphs=(
        "Fica prorrogado até 15/12/2026 o prazo da condicionante 06 (plano de recuperação de áreas "
        "degradadas). Os demais prazos não se alteram.",
    ),
)
WELLS_REPORT = LabReport(
    path="Laudos/Laudo 0318-2026.pdf",
    date=date(2026, 3, 24),
    number="0318/2026",
    matrix="Água subterrânea",
    sampled=date(2026, 3, 12),
    results=(
        Result("PM-01", "Arsênio", "<LQ", "mg/L", "0,001", "0,01"),
        Result("PM-01", "Manganês", "0,04", "mg/L", "0,01", "0,10"),
        Result("PM-02", "Arsênio", "0,004", "mg/L", "0,001", "0,01"),
        Result("PM-02", "Manganês", "0,38", "mg/L", "0,01", "0,10", exceeds=True),
    ),
)

LICENCE = Licence(
    path="Licenças/LO 412-2025.pdf",
    date=date(2025, 3, 10),
    expires=date(2031, 3, 10),
    number="412/2025",
    activity="Lavra de minério de ferro a céu aberto",
    preamble=("Fica autorizada a operação do empreendimento acima, nos termos desta licença.",),
    conditions=(
        Condition(
            1,
            "Comprovar a instalação de hidrômetro no poço de captação.",
            "60 dias",
            [Occurrence(State.MET, date(2025, 5, 9), METER_RECEIPT)],
        ),
        # The 90th day is a Sunday.
        Condition(
            2,
            "Apresentar estudo hidrogeológico da área da cava.",
            "90 dias",
            [Occurrence(State.OVERDUE, date(2025, 6, 9))],
        ),
        Condition(
            3,
            "Apresentar plano de gerenciamento de resíduos.",
            "120 dias",
            [Occurrence(State.MET_LATE, date(2025, 7, 8), WASTE_RECEIPT)],
        ),
        # The 180th day is a Saturday.
        Condition(
            4,
            "Comprovar a instalação de quatro piezômetros na barragem.",
            "180 dias",
            [Occurrence(State.OVERDUE, date(2025, 9, 8))],
        ),
        Condition(
            5,
            "Apresentar laudo de ruído no entorno da mina.",
            "12 meses",
            [Occurrence(State.OVERDUE, date(2026, 3, 10))],
        ),
        Condition(
            6,
            "Apresentar plano de recuperação de áreas degradadas.",
            "15 meses",
            [Occurrence(State.UPCOMING, date(2026, 12, 15), extension=EXTENSION)],
        ),
        Condition(
            7,
            "Manter a aspersão de água nas vias internas.",
            "Durante a vigência da licença",
            [Occurrence(State.CONTINUOUS)],
        ),
    ),
)


def _ruined_minutes(day: date, paragraphs: int) -> Prose:
    """Older than the licence by the file's name, so it cannot be the proof of a condition."""
    filler = (
        "Reuniram-se no escritório da mina a gerência e os encarregados de turno. Lida e aprovada a ata "
        "anterior, tratou-se da conservação da estrada de acesso, da escala de férias e da reforma do "
        "refeitório. Os presentes concordaram em retomar os assuntos pendentes no encontro seguinte."
    )
    return Prose(
        path=f"Atas/Ata de reunião {day}.pdf",
        date=day,
        scan=Scan.ILLEGIBLE,
        type="minutes",
        title="ATA DE REUNIÃO",
        sections=tuple(("", " ".join([filler] * (1 + index % 2))) for index in range(paragraphs)),
        signers=("Gerência da mina", "Secretaria"),
    )


SITE = Site(
    name="Serra Azul",
    company="Mineração Pedra Inventada Ltda.",
    cnpj="11.111.111/1111-11",
    licence=LICENCE,
    others=(
        METER_RECEIPT,
        WASTE_RECEIPT,
        EXTENSION,
        WELLS_REPORT,
        Notice(
            path="Ofícios/Notificação 071-2026.pdf",
            date=date(2026, 4, 14),
            title="NOTIFICAÇÃO Nº 071/2026",
            subject="manganês acima do limite",
            paragraphs=(
                "A amostra coletada em 12/03/2026 no poço PM-02 apresentou 0,38 mg/L de manganês, acima do "
                "limite de 0,10 mg/L. Fica a empresa advertida.",
            ),
            point="PM-02",
            parameter="Manganês",
            report=WELLS_REPORT,
        ),
        LabSheet(
            path="Laudos/Resultados córrego 2026.csv",
            date=date(2026, 8, 20),
            matrix="Água superficial",
            rows=(
                (date(2026, 2, 10), Result("CO-01", "Turbidez", "132,5", "UNT", "0,5", "100", exceeds=True)),
                (date(2026, 5, 12), Result("CO-01", "Turbidez", "41,0", "UNT", "0,5", "100")),
                (date(2026, 8, 11), Result("CO-01", "Turbidez", "12,8", "UNT", "0,5", "100")),
            ),
        ),
        Prose(
            path="Atas/Ata de reunião 2026-08-18.pdf",
            date=date(2026, 8, 18),
            scan=Scan.LEGIBLE,
            type="minutes",
            title="ATA DE REUNIÃO",
            sections=(
                ("", "Reuniram-se a gerência da mina e a coordenação ambiental."),
                (
                    "",
                    "A coordenação informou que o estudo hidrogeológico segue em revisão e que a compra dos "
                    "piezômetros aguarda orçamento. A gerência pediu três propostas.",
                ),
                ("", "Nada mais havendo a tratar, lavrou-se esta ata."),
            ),
            signers=("Gerência da mina", "Coordenação ambiental"),
        ),
        _ruined_minutes(date(2012, 6, 14), paragraphs=4),
        _ruined_minutes(date(2013, 11, 5), paragraphs=3),
        Note(
            path="Anotações de campo 2026-09-15.txt",
            date=date(2026, 9, 15),
            text="Visita a Serra Azul, 15/09/2026\n\n"
            "- Caminhão-pipa em operação nas vias internas.\n"
            "- Tampa do poço PM-02 sem cadeado; portaria avisada.",
        ),
    ),
)
