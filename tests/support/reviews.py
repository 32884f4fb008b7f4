"""Runs to review."""

import pytest

from tests.support.in_process import PoolWithoutProcesses
from veredas_desktop.domain.events import Found
from veredas_desktop.domain.language import Language
from veredas_desktop.workspace import corpus

BY, OTHER = "Revisora de Teste", "Revisor de Teste"
LICENCE = """LICENÇA DE OPERAÇÃO Nº 7/2025
Emissão: 03/02/2025
Validade: 03/02/2030
Item | Descrição | Prazo
1 | Apresentar estudo de ruído noturno. | 30 dias
2 | Apresentar inventário da fauna aquática. | 900 dias
* Os prazos são contados da emissão da licença."""


@pytest.fixture
def quick_loading(monkeypatch):
    monkeypatch.setattr(corpus, "ReaderPool", PoolWithoutProcesses)


def answer(run):
    return " ".join(map(Language().say, run.answer))


def record(workspace, run, findings):
    """Writes findings into a run as a mode would, for kinds and numbers that no short script gives."""
    store = workspace._store
    with store.transaction():
        for finding in findings:
            store.journal.append(run.id, Found(finding=finding), finding.documents)
    return workspace.run(run.id)
