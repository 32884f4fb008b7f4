"""Where the answering page ranks, and how time and memory grow with the index.

python -m tests.benchmarks.ranking questions [WORKSPACE]   on the public documents; keeps the workspace
python -m tests.benchmarks.ranking growth [DOCUMENTS]      random vectors, at that size and ten times it

The questions of ranking_questions.tsv are model-written and model-labelled.
"""

import json
import random
import resource
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

from tests.support.in_process import PoolWithoutProcesses
from tests.support.outside import SHARED, tsv_rows
from veredas_desktop import Workspace
from veredas_desktop.corpus.loader import load_folder
from veredas_desktop.domain.progress import CancelToken, ignore_progress
from veredas_desktop.domain.settings import Settings
from veredas_desktop.models.embeddings import Embedder
from veredas_desktop.search import words
from veredas_desktop.search.ranking import rank_passages

REAL = SHARED / "real"
QUESTION = "Qual o prazo para apresentar o relatório de monitoramento?"


def load_and_index(workspace, folder):
    if not workspace.documents():
        for file in (REAL / "files").glob("ptbr/*/*.pdf"):
            if "scan" not in str(path := file.relative_to(REAL / "files")):
                (copy := folder / "documents" / path).parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(file, copy)
        workspace.ingest(folder / "documents")
    workspace.index.fetch_model()
    workspace.index.build()


def questions(folder):
    given = [json.loads(line) for line in (REAL / "questions.jsonl").read_text("utf-8").splitlines()]
    sets = {"public": given}
    for row in tsv_rows(Path(__file__).with_name("ranking_questions.tsv")):
        sets.setdefault(row["set"], []).append(row)
    with Workspace(folder) as workspace:
        load_and_index(workspace, folder)
        # An embedding model that has embedded nothing here is never called.
        unindexed = Settings(models={"embedding": {"base_url": "http://127.0.0.1", "name": "none"}})
        for name, settings, synonyms in (
            ("words, synonyms and meaning", Settings(), words._synonyms),
            ("words and synonyms", unindexed, words._synonyms),
            ("words and meaning", Settings(), dict),
            ("words", unindexed, dict),
        ):
            words._synonyms = synonyms
            for title, asked in sets.items():
                passages, pages = np.array([places(workspace, settings, question) for question in asked]).T
                print(
                    f"{name}, {title} ({len(asked)}): page in the first ten {sum(pages <= 10)},"
                    f" first three {sum(pages <= 3)}; a passage of that page first {sum(passages == 1)},"
                    f" in the first three {sum(passages <= 3)}, six {sum(passages <= 6)}"
                )


def labelled_page(workspace, asked):
    """A label counts the pages of the file, which may be a bundle that loading split into documents."""
    for document in workspace.documents():
        if document.path.startswith(f"{asked['path']}/"):
            for page in workspace._store.extractions.pages(document.extraction):
                if page.in_bundle.page == int(asked["page"]):
                    return document.id, page.number
    return workspace.corpus.document(asked["path"]).id, int(asked["page"])


def places(workspace, settings, asked):
    """The answering page's place among the ranked passages, and among their distinct pages."""
    ranking = rank_passages(workspace._store, settings, asked["question"], limit=100, cancel=CancelToken())
    wanted = labelled_page(workspace, asked)
    pages = [*((passage.doc, passage.page) for passage in ranking.passages), wanted]
    return pages.index(wanted) + 1, list(dict.fromkeys(pages)).index(wanted) + 1


def growth(folder, documents):
    rng, vectors = random.Random(1), np.random.default_rng(1).normal(0, 0.05, (500, 384)).astype(np.float32)
    vocabulary = Path(__file__).with_name("ranking_questions.tsv").read_text("utf-8").split()
    lines = [" ".join(rng.choices(vocabulary, k=9)) + "." for _ in range(20_000)]
    Embedder.of_passages = lambda self, texts, cancel: vectors[rng.choices(range(500), k=len(texts))]
    (source := folder / "documents").mkdir()
    for count in (documents, 10 * documents):
        for number in range(len(list(source.iterdir())), count):
            (source / f"{number}.txt").write_text("\n".join(rng.choices(lines, k=500))[:32_500], "utf-8")
        with Workspace(folder) as workspace, PoolWithoutProcesses() as pool:
            load_folder(workspace._store, source, pool, ignore_progress, CancelToken())
            workspace.index.fetch_model()
            print(f"{count} documents, {workspace.index.build().passages} passages:", end=" ", flush=True)
        subprocess.run([sys.executable, "-m", __spec__.name, "rank", folder], check=True)


def rank(folder):
    with Workspace(folder) as workspace:
        for turn in ("first", "next"):
            began = time.process_time()
            ranking = rank_passages(workspace._store, Settings(), QUESTION, limit=10, cancel=CancelToken())
            print(f"{turn} question {time.process_time() - began:.2f} s of processor,", end=" ")
    assert ranking.by_meaning == 1
    print(f"peak {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024} MB")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        what, given = sys.argv[1], sys.argv[2:]
        if what == "growth":
            growth(Path(scratch), int(*given or [640]))
        else:
            {"questions": questions, "rank": rank}[what](Path(*given or [scratch]))
