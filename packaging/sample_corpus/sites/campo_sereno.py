"""A landfill that is up to date, with a notice that no laboratory result in its folder matches."""

from datetime import date

from sample_corpus.model import (
    Condition,
    LabReport,
    LabSheet,
    Licence,
    Notice,
    Occurrence,
    Prose,
    Receipt,
    Result,
    Scan,
    Site,
    State,
)

EMERGENCY_RECEIPT = Receipt(
    path="Protocolos/Protocolo 0742-2026.pdf",
    date=date(2026, 3, 19),
    number="0742/2026",
    delivered=((1, "Plano de ação de emergência."),),
)
STABILITY_RECEIPT = Receipt(
    path="Protocolos/Protocolo 2231-2026.pdf",
    date=date(2026, 8, 3),
    number="2231/2026",
    delivered=((2, "Relatório de estabilidade dos taludes, datado de 24/07/2026."),),
)

LICENCE = Licence(
    path="Licenças/LO 038-2026.pdf",
    date=date(2026, 2, 2),
    expires=date(2032, 2, 2),
    number="038/2026",
    activity="Aterro sanitário, até 150 toneladas por dia",
    preamble=(
        "O Instituto Ambiental de Vale Imaginário autoriza a operação do empreendimento acima identificado, "
        "desde que cumpridas as condicionantes a seguir.",
    ),
    conditions=(
        Condition(
            1,
            "Apresentar plano de ação de emergência para incêndio e para transbordamento da lagoa de "
            "chorume.",
            "45 (quarenta e cinco) dias",
            [Occurrence(State.MET, date(2026, 3, 19), EMERGENCY_RECEIPT)],
        ),
        # Six months end on a Sunday, so the Monday's delivery is on time.
        Condition(
            2,
            "Apresentar relatório de estabilidade dos taludes, com a leitura dos marcos superficiais.",
            "6 (seis) meses",
            [Occurrence(State.MET, date(2026, 8, 3), STABILITY_RECEIPT)],
        ),
        Condition(
            3,
            "Apresentar estudo de viabilidade do aproveitamento do biogás.",
            "12 (doze) meses",
            [Occurrence(State.UPCOMING, date(2027, 2, 2))],
        ),
        Condition(
            4,
            "Manter os resíduos cobertos com solo e a drenagem pluvial desobstruída.",
            "Durante a vigência da licença",
            [Occurrence(State.CONTINUOUS)],
        ),
        Condition(
            5,
            "Apresentar o projeto de impermeabilização da segunda célula.",
            "Na formalização do pedido de ampliação",
            [Occurrence(State.NOT_TRIGGERED)],
        ),
    ),
)

# Neither its file's name nor its title says that it is a licence.
YARD_LICENCE = Licence(
    path="Digitalizados/doc0047.pdf",
    date=date(2026, 6, 15),
    term="3 (três) anos",
    expires=date(2029, 6, 15),
    kind="LICENÇA DE INSTALAÇÃO",
    number="214/2026",
    activity="construir um pátio de compostagem",
    conditions=(
        Condition(
            "I",
            "apresentar, no prazo de 150 (cento e cinquenta) dias, o projeto do cinturão verde",
            "no prazo de 150 (cento e cinquenta) dias",
            [Occurrence(State.UPCOMING, date(2026, 11, 12))],
        ),
        Condition(
            "II", "manter o canteiro sinalizado, e varrê-lo quando ventar", "", [Occurrence(State.CONTINUOUS)]
        ),
        Condition(
            "III",
            "comprovar a compactação do piso em 30 dias após a conclusão das obras",
            "em 30 dias após a conclusão das obras",
            [Occurrence(State.NOT_TRIGGERED)],
        ),
    ),
)

SITE = Site(
    name="Campo Sereno",
    company="Aterro Era Uma Vez Ltda.",
    cnpj="33.333.333/3333-33",
    licence=LICENCE,
    others=(
        YARD_LICENCE,
        EMERGENCY_RECEIPT,
        STABILITY_RECEIPT,
        Prose(
            path="Relatórios/Relatório de estabilidade dos taludes.pdf",
            date=date(2026, 7, 24),
            type="report",
            title="RELATÓRIO DE ESTABILIDADE DOS TALUDES",
            sections=(
                (
                    "1. Objetivo",
                    "Avaliar os taludes da primeira célula, em atendimento à condicionante 02 da LO "
                    "038/2026.",
                ),
                (
                    "2. Método",
                    "Oito marcos superficiais foram lidos todo mês, de fevereiro a julho de 2026. A cada "
                    "leitura, a equipe percorreu as bermas à procura de trincas, erosão e afloramento de "
                    "chorume.",
                ),
                (
                    "3. Resultados",
                    "O maior deslocamento horizontal acumulado foi de 14 mm, no marco MS-05. Não houve "
                    "trincas. Um sulco de erosão aberto pelas chuvas de março, na face norte, foi "
                    "recomposto e gramado.",
                ),
                ("4. Conclusão", "Os taludes estão estáveis. Recomenda-se manter as leituras mensais."),
            ),
            signers=("Responsável técnico",),
        ),
        LabReport(
            path="Laudos/Laudo 0701-2026.pdf",
            date=date(2026, 6, 30),
            number="0701/2026",
            matrix="Água subterrânea",
            sampled=date(2026, 6, 17),
            results=(
                Result("PM-01", "Chumbo", "<LQ", "µg/L", "2", "10"),
                Result("PM-01", "Nitrato", "1,8", "mg/L", "0,1", "10"),
                Result("PM-01", "Sólidos dissolvidos totais", "212", "mg/L", "10", "1.000"),
                Result("PM-02", "Chumbo", "4", "µg/L", "2", "10"),
                Result("PM-02", "Nitrato", "13,6", "mg/L", "0,1", "10", exceeds=True),
                Result("PM-02", "Sólidos dissolvidos totais", "845", "mg/L", "10", "1.000"),
            ),
        ),
        LabSheet(
            path="Laudos/Resultados dos poços 2026.xlsx",
            date=date(2026, 9, 18),
            matrix="Água subterrânea",
            rows=(
                (date(2026, 3, 11), Result("PM-01", "Cloreto", "18,4", "mg/L", "0,5", "250")),
                (date(2026, 3, 11), Result("PM-02", "Cloreto", "96,0", "mg/L", "0,5", "250")),
                (date(2026, 3, 11), Result("PM-02", "Nitrato", "7,9", "mg/L", "0,1", "10")),
                (date(2026, 9, 9), Result("PM-01", "Cloreto", "21,7", "mg/L", "0,5", "250")),
                (date(2026, 9, 9), Result("PM-02", "Cloreto", "143,2", "mg/L", "0,5", "250")),
                (date(2026, 9, 9), Result("PM-02", "Nitrato", "9,4", "mg/L", "0,1", "10")),
            ),
        ),
        Notice(
            path="Ofícios/Notificação 118-2026.pdf",
            date=date(2026, 7, 8),
            title="NOTIFICAÇÃO Nº 118/2026",
            subject="nitrogênio amoniacal acima do limite",
            paragraphs=(
                "Em vistoria realizada em 23/06/2026, a fiscalização coletou amostra na saída da lagoa de "
                "chorume, ponto LC-01. A análise do Instituto indicou 47 mg/L de nitrogênio amoniacal, "
                "acima do limite de 20 mg/L.",
                "Fica a empresa advertida. A repetição do fato poderá resultar em multa.",
            ),
            point="LC-01",
            parameter="Nitrogênio amoniacal",
        ),
        Prose(
            path="Atas/Ata de reunião 2026-04-23.pdf",
            date=date(2026, 4, 23),
            scan=Scan.LEGIBLE,
            type="minutes",
            title="ATA DE REUNIÃO COM A COMUNIDADE",
            sections=(
                (
                    "",
                    "Reuniram-se no salão comunitário a gerência do aterro e a associação de moradores, com "
                    "dezoito pessoas presentes.",
                ),
                (
                    "",
                    "Os moradores queixaram-se do odor no fim da tarde e da poeira levantada pelos "
                    "caminhões. A gerência explicou como os resíduos são cobertos e ofereceu molhar a "
                    "estrada nos meses de seca.",
                ),
                (
                    "",
                    "A associação pediu para conhecer os poços de monitoramento, e a visita ficou de ser "
                    "marcada. Sem outros assuntos, a reunião foi encerrada.",
                ),
            ),
            signers=("Gerência do aterro", "Associação de moradores"),
        ),
    ),
)
