import pytest

from tests.support.in_process import read_in_this_process  # noqa: F401
from veredas_desktop.domain.notes import NoteDraft

FILES = {
    "Serra/licença.txt": "Condicionante 4: apresentar o laudo do poço PM-01 em 90 dias.",
    "Vale/licença.txt": "Condicionante 7: instalar o hidrômetro da captação em 30 dias.",
}


@pytest.fixture
def save(firm):
    firm.load(FILES)

    def saved(text, over=None, supersedes=(), by="Ana", **rest):
        return firm.workspace.notes.save(
            NoteDraft(text=text, by=by, **rest), over=over, supersedes=supersedes
        )

    return saved
