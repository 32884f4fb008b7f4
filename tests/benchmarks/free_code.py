"""How many lookups on the sample the embedded model answers in free code, rightly and with a located quote.

python -m tests.benchmarks.free_code [NUMBER…]

The questions were fixed before the first run, and none is an example in a prompt. Their answers are
model-labelled.
"""

import sys
import tempfile

from veredas_desktop import Request, Workspace
from veredas_desktop.corpus.sample import SAMPLE_DATE

LOOKUPS = [
    ("Até quando vale a licença de operação de Campo Sereno?", "02/02/2032", "LO 038-2026.pdf"),
    ("Qual o prazo para apresentar o estudo hidrogeológico de Serra Azul?", "90 dias", "LO 412-2025.pdf"),
    ("Qual foi o maior deslocamento horizontal medido nos taludes?", "14 mm", "dos taludes.pdf"),
    ("A que distância do córrego ficam os tanques de soro?", "60 metros", "Técnico 154-2024.pdf"),
    ("Qual a concentração de nitrogênio amoniacal encontrada pela fiscalização?", "47 mg/L", "118-2026.pdf"),
    ("Em que data foi protocolado o plano de ação de emergência?", "19/03/2026", "Protocolo 0742-2026.pdf"),
]


def is_right(run, value, file):
    """The answer gives the value, and its first finding quotes it from the right file."""
    cited = [c for finding in run.findings[:1] for c in finding.citations if c.located]
    is_quoted = any(c.path.endswith(file) and value in " ".join(c.quote.split()) for c in cited)
    return run.status == "complete" and value in (run.conclusion or "") and is_quoted


def measure(workspace, lookups):
    right = 0
    for question, value, file in lookups:
        run = workspace.ask(workspace.plan(Request(question=question, mode="free", as_of=SAMPLE_DATE)))
        right += (ok := is_right(run, value, file))
        facts = f"{run.status}, {run.spend.calls} calls, {run.spend.tokens} tokens, {run.seconds:.0f} s"
        print(f"{'right' if ok else 'WRONG'} ({facts}): {question} → {run.conclusion}", flush=True)
        for step in run.steps:
            if step.reply:
                print("     ", " ".join(workspace.asking.exchange(step).reply.split()), flush=True)
    print(f"{right} of {len(lookups)} right and located ({run.model.name})")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch, Workspace(scratch) as workspace:
        workspace.fetch_model()
        workspace.ingest(workspace.corpus.prepare_sample())
        measure(workspace, [LOOKUPS[int(number) - 1] for number in sys.argv[1:]] or LOOKUPS)
