"""Two small sites, and a register that has read them."""

from datetime import date

from tests.support.readings import AS_OF, reader
from veredas_desktop.domain.facts import Statement

BY = "Revisora de Teste"
HEAD = "Coleta;Ponto;Parâmetro;Resultado;Unidade;Limite\n"
MINE = """LICENÇA DE OPERAÇÃO Nº 7/2026
Emissão: 02/03/2026
Validade: 02/03/2030
Item | Descrição | Prazo
1 | Apresentar estudo de ruído noturno. | 30 dias
2 | Enviar o laudo do forno. | 60 dias após o início da queima
3 | Apresentar inventário da fauna aquática. | 230 dias
* Os prazos são contados da emissão da licença."""
QUARRY = """LICENÇA DE OPERAÇÃO Nº 9/2022
Emissão: 01/02/2022
Validade: 15/12/2026
Item | Descrição | Prazo
1 | Manter a cerca do britador. | Permanente"""
RECEIPT = """RECIBO DE PROTOCOLO
Data do protocolo: 20/03/2026
Licença de Operação nº 7/2026
Condicionante 1 | Estudo de ruído noturno"""
FILES = {
    "Mina/licenca.txt": MINE,
    "Mina/Laudos/agua.csv": HEAD + "10/02/2026;P1;Zinco;0,9;mg/L;0,18\n10/05/2026;P1;Zinco;<0,01;mg/L;0,18",
    "Pedreira/licenca.txt": QUARRY,
}


def update(firm, files=FILES, as_of=AS_OF):
    firm.load(files)
    firm.server.script = reader()
    register = firm.workspace.register
    return register.update(register.plan_update(as_of=as_of))


def view(firm, as_of=AS_OF, **options):
    return firm.workspace.register.view(as_of=as_of, **options)


def item(firm, number, as_of=AS_OF):
    """The row of one of the mine's conditions."""
    [row] = [row for row in view(firm, as_of, site="Mina").obligations if row.item == str(number)]
    return row


def said(kind, value, reason="Informado pelo cliente.", excerpt=None):
    return Statement(kind, value.isoformat() if isinstance(value, date) else value, BY, reason, excerpt)


def supply(firm, row, kind, value, **more):
    register = firm.workspace.register
    return register.supply(register.finding(row.id, as_of=AS_OF), [said(kind, value, **more)])[0]
