"""A scripted reader of calibration prompts, whose sight fails at set lengths."""

import re

from tests.support.model_server import completion
from veredas_desktop.evaluation.calibration.trials import needles

_TOPICS = [topic for topics in needles().values() for topic in topics]


def _pattern(forms):
    return re.compile("|".join(re.escape(form).replace(r"\{n\}", r"\d+") for form in forms))


LITERAL = _pattern(topic["literal"] for topic in _TOPICS)
INDIRECT = _pattern(form for topic in _TOPICS for form in topic["indirect"])


def sees_up_to(literal, indirect):
    """Each limit is in characters of numbered lines."""

    def script(request):
        size = sum(map(len, request.lines.values()))
        seen = [form for form, most in ((LITERAL, literal), (INDIRECT, indirect)) if size <= most]
        records = [
            {"subject": "fato", "value": re.search(r"\d+", text)[0], "line": number}
            for number, text in request.lines.items()
            if any(form.fullmatch(text) for form in seen)
        ]
        return completion(request, records)

    return script
