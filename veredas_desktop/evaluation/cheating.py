"""Refuses a corpus that holds the key. No request carries it, so documents are its only way to a model."""

from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import PurePosixPath

from veredas_desktop.domain.errors import VeredasError
from veredas_desktop.domain.evaluations import Question
from veredas_desktop.evaluation.agreement_with_key import holds
from veredas_desktop.search.terms import pages_with_term
from veredas_desktop.store import Store
from veredas_desktop.text.folding import folded_words

_PHRASE_WORDS = 10
# A form may ask one of the questions and answer it. Several, in a document that is no evidence, are a key.
_ANSWERS_OF_A_KEY = 2


def check_key_is_out_of_reach(store: Store, questions: Sequence[Question]) -> None:
    for extraction in _holding_the_key(store, questions):
        for document in store.documents.holding(extraction):
            raise VeredasError("error.key_in_corpus", path=document.path)


def _holding_the_key(store: Store, questions: Sequence[Question]) -> Iterator[str]:
    texts: dict[str, str] = {}

    def text_of(extraction: str) -> str:
        if extraction not in texts:
            texts[extraction] = "\n".join(page.text for page in store.extractions.pages(extraction))
        return texts[extraction]

    # A question file, this one or an older one, whose words may be escaped past recognition.
    for extraction in pages_with_term(store, "expected_docs"):
        if "expected_docs" in text_of(extraction):
            yield extraction
    # The key in another form, such as a sheet or an exported report.
    answered: Counter[str] = Counter()
    for question in questions:
        words = folded_words(question.question)
        for extraction in pages_with_term(store, " ".join(words[:_PHRASE_WORDS])) if words else ():
            is_evidence = any(d.path in question.expected_docs for d in store.documents.holding(extraction))
            if is_evidence or not holds(text := text_of(extraction), question.question):
                continue
            answered[extraction] += bool(question.expected_answer and holds(text, question.expected_answer))
            names = (PurePosixPath(path).name for path in question.expected_docs)
            if answered[extraction] >= _ANSWERS_OF_A_KEY or any(holds(text, name) for name in names):
                yield extraction
