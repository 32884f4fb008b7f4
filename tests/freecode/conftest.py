import pytest

from tests.support.programmer import Programmer

LICENCE = """LICENÇA DE OPERAÇÃO 412
Condicionante 4: apresentar o laudo do poço PM-01 em 90 dias, contados da publicação.
Condicionante 7: instalar o hidrômetro na captação do córrego em 30 dias."""
FILES = {
    "Serra/licença.txt": LICENCE,
    "Serra/recibo.txt": "Recibo de protocolo: laudo do poço entregue em 12/03/2024, sem pendências.",
    "Serra/dados.bin": bytes(range(256)) * 4,
    "Vale/ata.txt": "Ata reservada da diretoria, que trata de um assunto sigiloso do outro empreendimento.",
}


@pytest.fixture
def programmer(firm):
    """With the embedded sandbox, for what does not depend on which one it is."""
    firm.load(FILES)
    return Programmer(firm)


@pytest.fixture
def in_either_sandbox(firm, sandbox_kind):
    firm.load(FILES)
    return Programmer(firm, sandbox_kind)
