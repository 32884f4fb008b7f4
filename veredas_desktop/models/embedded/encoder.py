"""The embedded embedding model: converts its published weights to one ONNX file, and runs that file."""

import base64
import json
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from veredas_desktop.domain.errors import VeredasError
from veredas_desktop.domain.messages import message
from veredas_desktop.domain.progress import CancelToken, OnProgress, Progress
from veredas_desktop.store.downloads import RemoteFile, download, models_folder, preparing

Floats = NDArray[np.float32]

NAME = "granite-embedding-107m-multilingual"
_REPOSITORY = f"ibm-granite/{NAME}"
_FILES = (
    RemoteFile("config.json", 697, "aa3b6a5d1d6efeacdb844fb8ba773556463af2195003ad5e70a6f014d11be9cf"),
    RemoteFile(
        "sentencepiece.bpe.model", 5069051, "cfc8146abe2a0488e9e2a0c56de7952f7c11ab059eca145a0a727afce0db2865"
    ),
    RemoteFile(
        "model.safetensors", 214000232, "ae6f20cc5dc433041118c900b652d87532e1335dade78c37765f0b94d1161283"
    ),
)
DOWNLOAD_BYTES = sum(file.size for file in _FILES)
KEPT_BYTES = 115_400_000

_LONGEST_TOKENS = 256
# The model numbers its pieces one higher than SentencePiece does, and keeps the first four for itself.
_START, _END, _UNKNOWN = 0, 2, 3
_RUNTIME_OPERATORS = "com.microsoft"


def path() -> Path:
    return models_folder() / f"{NAME}-int8.onnx"


def fetch(on_progress: OnProgress, cancel: CancelToken) -> Path:
    """Downloads and converts the model, unless that is done. A cancelled download is kept to go on from."""

    def report(done: int, total: int) -> None:
        cancel.check()
        on_progress(Progress(message("progress.converting", model=NAME), done, total))

    if not (target := path()).exists():
        with preparing(target, DOWNLOAD_BYTES + KEPT_BYTES) as parts:
            download(_REPOSITORY, _FILES, parts, on_progress, cancel)
            convert(parts, parts / target.name, report)
            (parts / target.name).replace(target)
    return target


class Encoder:
    """Safe to call from several threads. Each call uses one core."""

    def __init__(self, file: Path) -> None:
        import onnxruntime
        import sentencepiece

        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        options.log_severity_level = 4
        # Its fused layer normalisation is several times slower than the plain one.
        options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_ENABLE_BASIC
        try:
            self._session = onnxruntime.InferenceSession(file, options, ["CPUExecutionProvider"])
            pieces = base64.b64decode(self._session.get_modelmeta().custom_metadata_map["tokenizer"])
            self._tokenizer = sentencepiece.SentencePieceProcessor(model_proto=pieces)
        # ONNX Runtime's errors have no base class of their own.
        except Exception as error:
            raise VeredasError("index.model_damaged", path=str(file)) from error

    def embed(self, text: str) -> Floats:
        """Takes one text, because in a batch the 8-bit rounding of each would depend on the others."""
        pieces = self._tokenizer.encode(text)[: _LONGEST_TOKENS - 2]
        tokens = [_START, *(piece + 1 if piece else _UNKNOWN for piece in pieces), _END]
        inputs = {"tokens": np.array([tokens], np.int64), "places": np.arange(len(tokens), dtype=np.int64)}
        # The model was trained to sum a text up in its first token.
        vector: Floats = self._session.run(None, inputs)[0][0, 0]
        return vector


def convert(folder: Path, target: Path, on_layer: Callable[[int, int], None]) -> None:
    """Writes an XLM-RoBERTa encoder with 8-bit weights, and its tokenizer, from the files in `folder`."""
    import onnx

    from veredas_desktop.models.embedded.convert import as_float32, bfloat16_tensors

    config = json.loads((folder / "config.json").read_text("utf-8"))
    weights = dict(bfloat16_tensors(folder / "model.safetensors"))
    graph = _Graph(lambda name: as_float32(weights[name]), config["layer_norm_eps"])
    # It counts a text's places from after its padding token's number.
    state = graph.embeddings(first_place=config["pad_token_id"] + 1)
    for layer in range(config["num_hidden_layers"]):
        on_layer(layer, config["num_hidden_layers"])
        state = graph.layer(state, f"encoder.layer.{layer}", config["num_attention_heads"])
    describe, kinds = onnx.helper.make_tensor_value_info, onnx.TensorProto
    inputs = [describe("tokens", kinds.INT64, [1, "length"]), describe("places", kinds.INT64, ["length"])]
    outputs = [describe(state, kinds.FLOAT, [1, "length", config["hidden_size"]])]
    nodes = [
        onnx.helper.make_node(kind, given, [name], **options) for kind, given, name, options in graph.nodes
    ]
    constants = [onnx.numpy_helper.from_array(array, name) for name, array in graph.constants.items()]
    model = onnx.helper.make_model(
        onnx.helper.make_graph(nodes, "encoder", inputs, outputs, constants),
        opset_imports=[onnx.helper.make_opsetid("", 17), onnx.helper.make_opsetid(_RUNTIME_OPERATORS, 1)],
        ir_version=8,
    )
    tokenizer = base64.b64encode((folder / "sentencepiece.bpe.model").read_bytes()).decode()
    onnx.helper.set_model_props(model, {"tokenizer": tokenizer})
    target.write_bytes(model.SerializeToString())


class _Graph:
    """Collects the encoder's operations. Each method returns the name of its result."""

    def __init__(self, weight: Callable[[str], Floats], epsilon: float) -> None:
        self.nodes: list[tuple[str, list[str], str, dict[str, Any]]] = []
        self.constants: dict[str, NDArray[Any]] = {}
        self._weight = weight
        self._epsilon = epsilon

    def embeddings(self, first_place: int) -> str:
        table, scales = _in_steps(self._weight("embeddings.word_embeddings.weight"), 127)
        rows = self._add("Cast", self._add("Gather", table, "tokens"), to=1)
        words = self._add("Mul", rows, self._add("Gather", scales[:, None], "tokens"))
        places = self._weight("embeddings.position_embeddings.weight")[first_place:]
        places = places + self._weight("embeddings.token_type_embeddings.weight")[0]
        return self._normalised(words, self._add("Gather", places, "places"), "embeddings")

    def layer(self, state: str, name: str, heads: int) -> str:
        parts = [self._linear(state, f"{name}.attention.self.{part}") for part in ("query", "key", "value")]
        mixed = self._add("MultiHeadAttention", *parts, num_heads=heads, domain=_RUNTIME_OPERATORS)
        attended = self._linear(mixed, f"{name}.attention.output.dense")
        state = self._normalised(state, attended, f"{name}.attention.output")
        wide = self._add("Gelu", self._linear(state, f"{name}.intermediate.dense"), domain=_RUNTIME_OPERATORS)
        return self._normalised(state, self._linear(wide, f"{name}.output.dense"), f"{name}.output")

    def _linear(self, state: str, name: str) -> str:
        # Without VNNI, a processor adds pairs of products in 16 bits, which the full range would overflow.
        steps, scales = _in_steps(self._weight(f"{name}.weight"), 63)
        inputs = (state, np.ascontiguousarray(steps.T), scales, "", self._weight(f"{name}.bias"))
        return self._add("DynamicQuantizeMatMul", *inputs, domain=_RUNTIME_OPERATORS)

    def _normalised(self, state: str, added: str, name: str) -> str:
        scale, shift = (self._weight(f"{name}.LayerNorm.{part}") for part in ("weight", "bias"))
        total = self._add("Add", state, added)
        return self._add("LayerNormalization", total, scale, shift, epsilon=self._epsilon)

    def _add(self, kind: str, *inputs: str | NDArray[Any], **options: Any) -> str:
        result = f"{kind}{len(self.nodes)}"
        names = [given if isinstance(given, str) else f"{result}.{at}" for at, given in enumerate(inputs)]
        self.constants |= {
            name: given for name, given in zip(names, inputs, strict=True) if not isinstance(given, str)
        }
        self.nodes.append((kind, names, result, options))
        return result


def _in_steps(rows: Floats, steps: int) -> tuple[NDArray[np.int8], Floats]:
    """Each row as whole numbers from `-steps` to `steps`, and the scale that restores it."""
    scales = np.maximum(np.maximum(rows.max(axis=1), -rows.min(axis=1)), 1e-12) / np.float32(steps)
    rows /= scales[:, None]
    return np.rint(rows, out=rows).astype(np.int8), scales
