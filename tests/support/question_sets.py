"""A small corpus with questions, on which the scripted reader's score can be worked out on paper."""

import json

CORPUS = {
    "Serra/licenca.txt": "Cercar o poço em 30 dias\nEnviar o laudo em 90 dias",
    "Serra/ata.txt": "Pintar o galpão em 15 dias",
    "Serra/nota.txt": "O poço fica junto ao rio",
    "Vale/oficio.txt": "Responder em 10 dias",
    "Mata/aviso.txt": "Nada a declarar",
}


def question(name, site, docs, answer=None, **more):
    line = {"id": name, "question": f"Qual é o prazo em {site} ({name})?", "site": site, "terms": []}
    return line | {"expected_docs": docs} | ({} if answer is None else {"expected_answer": answer}) | more


# The scripted reader cites every line with a number of days.
QUESTIONS = [
    question("right", "Vale", ["Vale/oficio.txt"], "10 dias"),
    question("wrong-value", "Vale", ["Vale/oficio.txt"], "110 dias"),
    question("count", "Serra", ["Serra/licenca.txt", "Serra/ata.txt"], 3, kind="counting"),
    question("one-of-two", "Serra", ["Serra/licenca.txt", "Serra/nota.txt"], kind="crossing"),
    question("none", "Mata", []),
    question("invented", "Vale", []),
]


def write_questions(firm, questions=QUESTIONS):
    file = firm.folder.parent / "questions.jsonl"
    file.write_text("".join(json.dumps(line) + "\n" for line in questions), "utf-8")
    return file
