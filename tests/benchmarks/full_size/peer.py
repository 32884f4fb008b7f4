"""The baseline: the same run in rlms, with no sandbox and no log. It runs in an environment of its own."""

import json
import sys
from pathlib import Path

from rlm import RLM

folder, url = sys.argv[1:]
context = {
    file.name: file.read_text("utf-8").replace("\f", "\n") for file in sorted(Path(folder).glob("*/*"))
}
model = RLM(backend="openai", backend_kwargs={"model_name": "scripted", "base_url": url, "api_key": "none"})
print(json.dumps({"answer": model.completion(context, root_prompt="Quantos documentos?").response}))
