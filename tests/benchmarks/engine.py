"""The embedded model's speed, beside an earlier release and a llama.cpp built for this processor.

    python -m tests.benchmarks.engine [--released CHECKOUT] [--native LLAMA_BENCH] [--tiny]

CHECKOUT has its own `.venv`. LLAMA_BENCH is the program `llama-bench`, built with -DGGML_NATIVE=ON.
"""

import argparse
import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import pymupdf

from veredas_desktop.domain.progress import CancelToken, ignore_progress
from veredas_desktop.models.embedded import files
from veredas_desktop.models.embedded.server import thread_count
from veredas_desktop.shipped import resource

QUESTION = "Quais são os prazos das condicionantes?"
READ, WRITTEN = 512, 48
# Run by each version's own Python. Prose has little to copy, so guessing ahead hardly helps its writing.
RATES = """
import json, sys, time
from veredas_desktop import Workspace
from veredas_desktop.domain.progress import CancelToken

def timed(model, text):
    began = time.monotonic()
    usage = model.complete([{"role": "user", "content": text}], None, CancelToken()).usage
    return usage, time.monotonic() - began

with Workspace(sys.argv[1]) as workspace:
    reader = getattr(workspace, "models", workspace).reader()
    with reader.open(lambda progress: None, CancelToken()) as model:
        story = "Write a long story about a river."
        timed(model, story)
        # The prompt is now in the model's memory, so this time is all writing.
        usage, seconds = timed(model, story)
        each_written = seconds / usage.output_tokens
        usage, seconds = timed(model, sys.stdin.buffer.read().decode() + "\\n\\n" + story)
        reading = seconds - usage.output_tokens * each_written
        print(json.dumps([usage.input_tokens / reading, 1 / each_written]))
"""


def output_of(*command, given=""):
    return subprocess.run(
        command, input=given, encoding="utf-8", capture_output=True, check=True, cwd=tempfile.gettempdir()
    ).stdout


def rates(python, folder, settings, text):
    folder.mkdir()
    (folder / "veredas.toml").write_text(f"{settings}max_output_tokens = {WRITTEN}\n", "utf-8")
    return json.loads(output_of(python, "-c", RATES, folder, given=text))


def native_rates(program, model):
    options = ("-t", thread_count(), "-p", READ, "-n", WRITTEN, "-r", 1, "-o", "json")
    return [test["avg_ts"] for test in json.loads(output_of(program, "-m", model, *map(str, options)))]


def one_question(python, folder, documents):
    """Seconds by the clock and of processor time for the whole process, and how many findings it gave."""
    veredas = (python, "-m", "veredas_desktop", "-w", folder)
    output_of(*veredas, "ingest", documents)
    began, used = time.monotonic(), sum(os.times()[2:4])
    run = json.loads(output_of(*veredas, "ask", QUESTION, "--all", "--fresh", "--yes", "--json"))
    return time.monotonic() - began, sum(os.times()[2:4]) - used, len(run["findings"])


def one_page(scratch):
    (documents := scratch / "documents" / "Serra Azul").mkdir(parents=True)
    with pymupdf.open(resource("sample", "Serra Azul", "Licenças", "LO 412-2025.pdf")) as pdf:
        pdf.select([0])
        pdf.save(documents / "licence.pdf")
        return documents.parent, pdf[0].get_text()


def main(scratch, released, native, tiny):
    source = files.SMOLLM2_TINY if tiny else files.SMOLLM3
    model = files.fetch(source, ignore_progress, CancelToken())
    network = files.network_folder(source, model, ignore_progress, CancelToken())
    settings = "[embedded]\n" + (f"file = '{model}'\n" if tiny else "")
    documents, text = one_page(scratch)
    versions = {
        "this version": (sys.executable, settings),
        "its llama.cpp": (sys.executable, f"{settings}engine = 'llama.cpp'\n"),
    }
    if released:
        versions["released"] = (released / ".venv" / "bin" / "python", settings)

    print(f"{source.name}, {thread_count()} threads, load {os.getloadavg()[0]:.1f}")
    print("Tokens a second, read and written")
    for name, (python, its_settings) in versions.items():
        print(
            "  {:16}{:7.1f}{:7.1f}".format(name, *rates(python, scratch / name, its_settings, text)),
            flush=True,
        )
    if native:
        print("  {:16}{:7.1f}{:7.1f}".format("native build", *native_rates(native, model)), flush=True)

    print("One question on one page, whole process: seconds, processor seconds, findings")
    shutil.rmtree(network / "starts", ignore_errors=True)
    asked = [
        ("first ever", "this version"),
        ("any later", "this version"),
        *[("released", "released")] * bool(released),
    ]
    for label, name in asked:
        python, its_settings = versions[name]
        (scratch / name / "veredas.toml").write_text(its_settings, "utf-8")
        print(
            "  {:16}{:7.1f}{:7.1f}{:4}".format(label, *one_question(python, scratch / name, documents)),
            flush=True,
        )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--released", type=lambda path: Path(path).absolute())
    parser.add_argument("--native", type=lambda path: Path(path).absolute())
    parser.add_argument(
        "--tiny", action="store_true", help="Try the script itself: every row is then llama.cpp."
    )
    with tempfile.TemporaryDirectory() as made:
        main(Path(made), **vars(parser.parse_args()))
