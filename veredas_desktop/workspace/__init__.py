"""Opens a workspace and wires the parts: the one door for the window, the commands and Python programs."""

from pathlib import Path

from platformdirs import user_data_path

from veredas_desktop.workspace.asking import Asking
from veredas_desktop.workspace.corpus import Corpus
from veredas_desktop.workspace.custody import Custody
from veredas_desktop.workspace.evaluating import Evaluating
from veredas_desktop.workspace.memory import Memory
from veredas_desktop.workspace.models import Models
from veredas_desktop.workspace.reviewing import Reviewing


def default_folder(name: str = "workspace") -> Path:
    return user_data_path("veredas", appauthor=False) / name


class Workspace(Corpus, Models, Asking, Reviewing, Custody, Evaluating, Memory):
    """A folder with settings, one SQLite file and copies of the originals. Safe to share between threads."""
