"""A dairy, whose table of conditions runs over a page break and has every kind of deadline."""

from datetime import date

from sample_corpus.model import (
    Condition,
    LabReport,
    LabSheet,
    Licence,
    Occurrence,
    Prose,
    Receipt,
    Result,
    Scan,
    Site,
    State,
)

FIRST_RECEIPT = Receipt(
    path="Protocolos/Protocolo 2710-2024.pdf",
    date=date(2024, 9, 9),
    number="2710/2024",
    delivered=(
        (2, "Relatório fotográfico da instalação do medidor de vazão."),
        (3, "Anotação de responsabilidade técnica pela estação de tratamento."),
    ),
)
BUND_RECEIPT = Receipt(
    path="Protocolos/Protocolo 3342-2024.pdf",
    date=date(2024, 11, 5),
    number="3342/2024",
    delivered=((4, "Relatório de conclusão da bacia de contenção dos tanques de soro."),),
)
INVENTORY_RECEIPT = Receipt(
    path="Protocolos/Protocolo 0816-2025.pdf",
    date=date(2025, 3, 24),
    number="0816/2025",
    delivered=(
        (5, "Inventário de resíduos sólidos do ano de 2024."),
        (6, "Laudo de emissões atmosféricas da caldeira."),
    ),
)

LICENCE = Licence(
    path="Licenças/LO 287-2024.pdf",
    date=date(2024, 8, 12),
    published=date(2024, 8, 14),
    expires=date(2027, 8, 12),
    number="287/2024",
    activity="Fabricação de laticínios, até 80.000 litros de leite por dia",
    preamble=(
        "O Instituto Ambiental de Vale Imaginário, com base no Parecer Técnico nº 154/2024, autoriza a "
        "operação do empreendimento acima identificado, desde que cumpridas as condicionantes a seguir.",
        "Esta licença não substitui outras autorizações exigidas por lei e deve permanecer no local da "
        "atividade. Qualquer ampliação da fábrica depende de análise prévia do Instituto. A entrega de "
        "documentos só se comprova pelo recibo de protocolo.",
    ),
    conditions=(
        Condition(
            1,
            "Executar o automonitoramento do efluente tratado no ponto ETE-02, conservando os laudos no "
            "empreendimento, à disposição da fiscalização.",
            "Durante a vigência da licença",
            [Occurrence(State.CONTINUOUS)],
        ),
        Condition(
            2,
            "Instalar medidor de vazão na saída da estação de tratamento de efluentes e comprovar a "
            "instalação por relatório fotográfico.",
            "30 (trinta) dias",
            [Occurrence(State.MET, date(2024, 9, 13), FIRST_RECEIPT)],
        ),
        Condition(
            3,
            "Apresentar a anotação de responsabilidade técnica do profissional encarregado de operar a "
            "estação de tratamento.",
            "15 (quinze) dias úteis",
            [Occurrence(State.MET_LATE, date(2024, 9, 4), FIRST_RECEIPT)],
        ),
        Condition(
            4,
            "Construir bacia de contenção impermeável ao redor dos tanques de soro, com volume superior ao "
            "do maior tanque, e apresentar o relatório de conclusão da obra.",
            "90 (noventa) dias",
            [Occurrence(State.MET, date(2024, 11, 12), BUND_RECEIPT)],
        ),
        Condition(
            5,
            "Apresentar o inventário de resíduos sólidos do ano anterior, com a quantidade, o transportador "
            "e o destino de cada resíduo.",
            "Anualmente, até 31 de março",
            [
                Occurrence(State.MET, date(2025, 3, 31), INVENTORY_RECEIPT),
                Occurrence(State.OVERDUE, date(2026, 3, 31)),
                Occurrence(State.UPCOMING, date(2027, 3, 31)),
            ],
        ),
        Condition(
            6,
            "Apresentar laudo de emissões atmosféricas da caldeira, com medição de material particulado em "
            "plena carga.",
            "6 (seis) meses",
            [Occurrence(State.MET_LATE, date(2025, 2, 14), INVENTORY_RECEIPT)],
        ),
        Condition(
            7,
            "Comunicar ao Instituto qualquer vazamento de soro ou de produto químico que alcance o solo ou "
            "curso de água.",
            "Até 2 dias após a ocorrência",
            [Occurrence(State.NOT_TRIGGERED)],
        ),
        Condition(
            8,
            "Plantar 1.200 mudas de espécies nativas na margem do córrego que limita o terreno da fábrica.",
            "Conforme cronograma aprovado",
            [Occurrence(State.UNDETERMINED)],
        ),
        Condition(
            9,
            "Armazenar os produtos de limpeza em local coberto, ventilado e com piso impermeável.",
            "Durante a vigência da licença",
            [Occurrence(State.CONTINUOUS)],
        ),
        # Thirty months end on a Sunday.
        Condition(
            10,
            "Apresentar projeto de reúso da água de lavagem, com estimativa da redução do volume captado.",
            "30 meses",
            [Occurrence(State.UPCOMING, date(2027, 2, 15))],
        ),
        Condition(
            11,
            "Apresentar plano de desativação da fábrica e da estação de tratamento, caso a atividade seja "
            "encerrada.",
            "Na formalização do pedido de encerramento",
            [Occurrence(State.NOT_TRIGGERED)],
        ),
        Condition(
            12,
            "Requerer a renovação desta licença, juntando relatório de desempenho ambiental do período.",
            "120 dias antes do vencimento da licença",
            [Occurrence(State.UPCOMING, date(2027, 4, 14))],
        ),
    ),
)

OPINION = Prose(
    path="Licenças/Parecer Técnico 154-2024.pdf",
    date=date(2024, 7, 29),
    type="opinion",
    title="PARECER TÉCNICO Nº 154/2024",
    sections=(
        (
            "1. Objeto",
            "Analisa-se o pedido de licença de operação da Laticínios Faz de Conta S.A. para uma fábrica de "
            "queijos e manteiga, com capacidade de 80.000 litros de leite por dia.",
        ),
        (
            "2. Vistoria",
            "A equipe esteve no local em 09/07/2024. A estação de tratamento, formada por flotador e duas "
            "lagoas, funcionava sem medidor de vazão na saída. Os tanques de soro ficam sobre piso de "
            "brita, a cerca de 60 metros do córrego.",
        ),
        (
            "3. Análise",
            "O principal impacto é a carga orgânica do efluente. O tratamento comporta a produção "
            "declarada, mas tem pouca folga na safra. A caldeira queima lenha de floresta plantada e nunca "
            "teve as emissões medidas.",
        ),
        (
            "4. Conclusão",
            "A equipe recomenda o deferimento do pedido, com validade de três anos e com as condicionantes "
            "que constarão da licença.",
        ),
    ),
    signers=("Analista ambiental", "Diretoria de Licenciamento"),
)


def _effluent(*values: str, exceeding: tuple[str, ...] = ()) -> tuple[Result, ...]:
    """The same five tests on each sample."""
    tests = (
        ("pH", "-", "-", "5,0 a 9,0"),
        ("DBO", "mg/L", "2", "60"),
        ("DQO", "mg/L", "10", "180"),
        ("Óleos e graxas", "mg/L", "5", "50"),
        ("Sólidos sedimentáveis", "mL/L", "0,1", "1,0"),
    )
    return tuple(
        Result("ETE-02", parameter, value, unit, floor, limit, parameter in exceeding)
        for (parameter, unit, floor, limit), value in zip(tests, values, strict=True)
    )


# Nobody asked for its renewal, and its one report would have fallen due after it ended.
WELL_PERMIT = Licence(
    path="Licenças/Outorga 051-2023.pdf",
    date=date(2023, 8, 14),
    expires=date(2025, 8, 14),
    state=State.EXPIRED,
    kind="OUTORGA DE USO DA ÁGUA",
    number="051/2023",
    activity="Captação em poço tubular",
    conditions=(
        Condition(1, "Manter lacrado o horímetro da bomba.", "Permanente", [Occurrence(State.CONTINUOUS)]),
        Condition(
            2,
            "Apresentar novo teste de bombeamento.",
            "30 meses",
            [Occurrence(State.LAPSED, date(2026, 2, 16))],
        ),
    ),
)

SITE = Site(
    name="Vale do Buriti",
    company="Laticínios Faz de Conta S.A.",
    cnpj="22.222.222/2222-22",
    licence=LICENCE,
    others=(
        WELL_PERMIT,
        OPINION,
        FIRST_RECEIPT,
        BUND_RECEIPT,
        INVENTORY_RECEIPT,
        LabReport(
            path="Laudos/Laudo 1142-2025.pdf",
            date=date(2025, 11, 26),
            number="1142/2025",
            matrix="Efluente tratado",
            sampled=date(2025, 11, 13),
            results=_effluent("7,2", "38", "121", "<LQ", "0,3"),
        ),
        LabReport(
            path="Laudos/Laudo 0560-2026.pdf",
            date=date(2026, 5, 27),
            number="0560/2026",
            matrix="Efluente tratado",
            sampled=date(2026, 5, 14),
            results=_effluent("4,6", "94", "176", "22", "1,0", exceeding=("pH", "DBO")),
        ),
        LabSheet(
            path="Laudos/Monitoramento do córrego 2026.xlsx",
            date=date(2026, 7, 22),
            matrix="Água superficial",
            sign_column=True,
            rows=(
                (date(2026, 1, 14), Result("Montante", "DBO", "<2,0", "mg/L", "2,0", "5,0")),
                (date(2026, 1, 14), Result("Jusante", "DBO", "3,1", "mg/L", "2,0", "5,0")),
                (date(2026, 4, 15), Result("Montante", "DBO", "2,2", "mg/L", "2,0", "5,0")),
                (date(2026, 4, 15), Result("Jusante", "DBO", "4,4", "mg/L", "2,0", "5,0")),
                (date(2026, 7, 15), Result("Montante", "DBO", "2,4", "mg/L", "2,0", "5,0")),
                (date(2026, 7, 15), Result("Jusante", "DBO", "6,8", "mg/L", "2,0", "5,0", exceeds=True)),
            ),
        ),
        Prose(
            path="Atas/Ata de reunião 2026-06-09.pdf",
            date=date(2026, 6, 9),
            scan=Scan.LEGIBLE,
            type="minutes",
            title="ATA DE REUNIÃO",
            sections=(
                (
                    "",
                    "Reuniram-se na sala de treinamento a gerência industrial, a coordenação ambiental e a "
                    "equipe de manutenção, para examinar o último laudo do efluente.",
                ),
                (
                    "",
                    "A manutenção relatou que um aerador da primeira lagoa ficou parado por nove dias em "
                    "maio, à espera de um motor. A gerência autorizou a compra de um motor de reserva.",
                ),
                (
                    "",
                    "A coordenação lembrou que o inventário de resíduos do ano passado ainda depende dos "
                    "comprovantes de duas transportadoras.",
                ),
                ("", "Encerrada a pauta, a ata foi lida e assinada pelos presentes."),
            ),
            signers=("Gerência industrial", "Coordenação ambiental"),
        ),
    ),
)
