"""Rewrites the embedded model's GGUF file for ONNX Runtime, as a graph, 8-bit weights and a tokenizer.

ONNX Runtime picks its kernels by the processor that it finds, which llama.cpp's wheel does not.
"""

import json
import math
import struct
from collections.abc import Callable
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple

import gguf
import numpy as np
import onnx
from numpy.typing import NDArray
from onnx import TensorProto, helper

Floats = NDArray[np.float32]

_RUNTIME = "com.microsoft"
_BLOCK = 32
_TURNED_TOGETHER = 128
# Without VNNI, a processor adds pairs of products in 16 bits, which the full range would overflow.
_WEIGHT_STEPS = 63
_TINY = 1e-12
_ROWS_AT_ONCE = 128
# ONNX Runtime maps a weight from the file only if it starts at a multiple of this, on Windows.
_ALIGNMENT = 1 << 16
_BYTES = {"type": "ByteLevel", "add_prefix_space": False, "trim_offsets": False, "use_regex": False}
_LLAMA_WORDS = (
    r"(?i:'s|'t|'re|'ve|'m|'ll|'d)|[^\r\n\p{L}\p{N}]?\p{L}+|\p{N}{1,3}| ?[^\s\p{L}\p{N}]+[\r\n]*"
    r"|\s*[\r\n]+|\s+(?!\S)|\s+"
)
# How text is cut into words before they are tokenised, by the name that GGUF gives each method.
_WORD_SPLITTERS = {
    "llama-bpe": [
        {"type": "Split", "pattern": {"Regex": _LLAMA_WORDS}, "behavior": "Isolated", "invert": False},
        _BYTES,
    ],
    "smollm": [{"type": "Digits", "individual_digits": True}, _BYTES | {"use_regex": True}],
}


class _Tensor(NamedTuple):
    kind: gguf.GGMLQuantizationType
    width: int
    # The bytes of each row.
    rows: NDArray[np.uint8]


class _Gguf:
    """A GGUF file's settings and tensors. The gguf package's reader needs 15 s and 1 GB for a vocabulary."""

    def __init__(self, path: Path) -> None:
        with path.open("rb") as self._file:
            _, _, tensor_count, setting_count = self._read("4sIQQ")
            self.settings = {self._text(): self._value(*self._read("I")) for _ in range(setting_count)}
            listed: list[tuple[Any, ...]] = [
                (self._text(), self._read("Q" * self._read("I")[0]), *self._read("IQ"))
                for _ in range(tensor_count)
            ]
            start = self._file.tell() + -self._file.tell() % gguf.GGUF_DEFAULT_ALIGNMENT
        self.tensors: dict[str, _Tensor] = {}
        whole = np.asarray(np.memmap(path, np.uint8, "r", start))
        for name, (width, *height), number, offset in listed:
            kind = gguf.GGMLQuantizationType(number)
            shape = gguf.quant_shape_to_byte_shape((math.prod(height), width), kind)
            self.tensors[name] = _Tensor(kind, width, whole[offset:][: math.prod(shape)].reshape(shape))

    def _read(self, form: str) -> tuple[Any, ...]:
        return struct.unpack(f"<{form}", self._file.read(struct.calcsize(f"<{form}")))

    def _text(self) -> str:
        return self._file.read(*self._read("Q")).decode()

    def _value(self, kind: int) -> Any:
        if kind == gguf.GGUFValueType.ARRAY:
            kind, count = self._read("IQ")
            return [self._value(kind) for _ in range(count)]
        return self._text() if kind == gguf.GGUFValueType.STRING else self._read("BbHhIif?..Qqd"[kind])[0]


def write_network(
    source: Path, folder: Path, context_tokens: int, on_layer: Callable[[int, int], None]
) -> None:
    """Writes `model.onnx`, `weights` and `tokenizer.json`. The source must have been made by `convert`."""
    file = _Gguf(source)
    with (folder / "weights").open("wb") as weights:
        graph = _Graph(file, weights, context_tokens)
        state = graph.embedded("tokens")
        for layer in range(graph.layers):
            on_layer(layer, graph.layers)
            state = graph.layer(state, layer)
        graph.finish(state)
    tokenizer = _tokenizer(file)
    (folder / "tokenizer.json").write_text(json.dumps(tokenizer), "utf-8")
    caches = [f"{part}{layer}" for layer in range(graph.layers) for part in ("keys", "values")]
    shape, describe = [1, graph.kv_heads, context_tokens, graph.head_size], helper.make_tensor_value_info
    inputs = [
        describe("tokens", TensorProto.INT64, [1, "count"]),
        # The places among `tokens` whose next token is to be scored.
        describe("scored", TensorProto.INT64, ["scores"]),
        describe("last", TensorProto.INT32, [1]),
        describe("total", TensorProto.INT32, []),
        *(describe(name, TensorProto.FLOAT, shape) for name in caches),
    ]
    outputs = [
        describe(name, TensorProto.FLOAT, None) for name in ("logits", *(f"new_{name}" for name in caches))
    ]
    model = helper.make_model(
        helper.make_graph(graph.nodes, source.stem, inputs, outputs, graph.constants),
        opset_imports=[helper.make_opsetid("", 17), helper.make_opsetid(_RUNTIME, 1)],
        ir_version=8,
    )
    # Any control token ends a reply.
    ends = [token["id"] for token in tokenizer["added_tokens"] if token["special"]]
    helper.set_model_props(model, {"ends": json.dumps(ends)})
    (folder / "model.onnx").write_bytes(model.SerializeToString())


def _tokenizer(file: _Gguf) -> dict[str, Any]:
    """In the format of Hugging Face's `tokenizer.json`."""
    tokens, kinds, merges, splitter = (
        file.settings[f"tokenizer.ggml.{name}"] for name in ("tokens", "token_type", "merges", "pre")
    )
    plain = dict.fromkeys(("single_word", "lstrip", "rstrip", "normalized"), False)
    return {
        "version": "1.0",
        "added_tokens": [
            {"id": number, "content": tokens[number], "special": kind == gguf.TokenType.CONTROL, **plain}
            for number, kind in enumerate(kinds)
            if kind != gguf.TokenType.NORMAL
        ],
        "pre_tokenizer": {"type": "Sequence", "pretokenizers": _WORD_SPLITTERS[splitter]},
        "decoder": _BYTES,
        "model": {
            "type": "BPE",
            "ignore_merges": splitter == "llama-bpe",
            "vocab": {text: number for number, text in enumerate(tokens)},
            "merges": merges,
        },
    }


def _hadamard(size: int) -> Floats:
    """A rotation that shares each number equally among `size` others. `size` is a power of two."""
    matrix = np.ones((1, 1))
    while len(matrix) < size:
        matrix = np.block([[matrix, matrix], [matrix, -matrix]]) / math.sqrt(2)
    return matrix.astype(np.float32)


class _Graph:
    """Collects a Llama-shaped decoder's operations. Each method returns the name of its result."""

    def __init__(self, file: _Gguf, weights: BinaryIO, context_tokens: int) -> None:
        self.nodes: list[onnx.NodeProto] = []
        self.constants: list[TensorProto] = []
        self._weights, self._tensors = weights, file.tensors
        self._architecture = file.settings["general.architecture"]

        def setting(name: str) -> Any:
            return file.settings[f"{self._architecture}.{name}"]

        self.layers, self.head_size = setting("block_count"), setting("rope.dimension_count")
        self._heads, self.kv_heads = setting("attention.head_count"), setting("attention.head_count_kv")
        self._epsilon = setting("attention.layer_norm_rms_epsilon")
        speeds = setting("rope.freq_base") ** (-np.arange(0, self.head_size, 2) / self.head_size)
        angles = np.outer(np.arange(context_tokens), speeds)
        self._rotation = [self._constant(turn(angles).astype(np.float32)) for turn in (np.cos, np.sin)]
        # The embeddings also serve as the output layer.
        self._vocabulary = self._embeddings()

    def embedded(self, tokens: str) -> str:
        steps, scales, shape = self._vocabulary
        rows = self._add("Cast", self._add("Gather", steps, tokens), to=TensorProto.FLOAT)
        rows = self._add("Sub", rows, self._constant(np.array(128, np.float32)))
        scale = self._add(
            "Unsqueeze", self._add("Gather", scales, tokens), self._constant(np.array([-1], np.int64))
        )
        return self._add(
            "Reshape", self._add("Mul", rows, scale), self._constant(np.array([1, -1, shape["K"]], np.int64))
        )

    def layer(self, state: str, number: int) -> str:
        name = f"blk.{number}"
        (packed,) = self._products(
            self._normalised(state, f"{name}.attn_norm"), [f"{name}.attn_{part}" for part in "qkv"]
        )
        # SmolLM3 gives every fourth layer no sense of position.
        rotates = self._architecture != "smollm3" or number % 4 != 3
        caches = (f"keys{number}", f"values{number}")
        self.nodes.append(
            helper.make_node(
                "GroupQueryAttention",
                [packed, "", "", *caches, "last", "total", *(self._rotation if rotates else ())],
                [mixed := f"{name}.mixed", *(f"new_{cache}" for cache in caches)],
                domain=_RUNTIME,
                num_heads=self._heads,
                kv_num_heads=self.kv_heads,
                do_rotary=int(rotates),
                rotary_interleaved=1,
            )
        )
        if number == self.layers - 1:
            state, mixed = (self._add("Gather", whole, "scored", axis=1) for whole in (state, mixed))
        state = self._add("Add", state, *self._products(mixed, [f"{name}.attn_output"]))
        gate, up = self._products(
            self._normalised(state, f"{name}.ffn_norm"), [f"{name}.ffn_gate"], [f"{name}.ffn_up"]
        )
        wide = self._add("Mul", self._add("QuickGelu", gate, alpha=1.0, domain=_RUNTIME), up)
        return self._add("Add", state, *self._products(wide, [f"{name}.ffn_down"]))

    def finish(self, state: str) -> None:
        steps, scales, shape = self._vocabulary
        # Level 4 rounds each block of the input to 8 bits, as llama.cpp does.
        options = {"bits": 8, "block_size": _BLOCK, "accuracy_level": 4, "domain": _RUNTIME}
        self._add("MatMulNBits", self._normalised(state, "output_norm"), steps, scales, **shape, **options)
        self.nodes[-1].output[0] = "logits"

    def _normalised(self, state: str, name: str) -> str:
        scale = self._constant(self._tensors[f"{name}.weight"].rows.view(np.float32)[0])
        return self._add("SimplifiedLayerNormalization", state, scale, epsilon=self._epsilon)

    def _products(self, state: str, *matrices: list[str]) -> list[str]:
        """Multiplies by each matrix, a stack of the named tensors, in 8-bit integers with one scale a row.

        That is twice as fast as a scale for each block, but a few huge numbers in a row would round the rest
        away. So both sides are first turned by a Hadamard matrix, which spreads those and keeps the product.
        """
        width = self._tensors[f"{matrices[0][0]}.weight"].width
        turn = _hadamard(math.gcd(width, _TURNED_TOGETHER))
        blocks = self._add("Reshape", state, self._constant(np.array([-1, len(turn)], np.int64)))
        turned = self._add("MatMul", blocks, self._constant(turn))
        turned = self._add("Reshape", turned, self._constant(np.array([1, -1, width], np.int64)))
        largest = self._add("ReduceMax", self._add("Abs", turned), axes=[-1])
        largest = self._add("Max", largest, self._constant(np.array(_TINY, np.float32)))
        step, zero = self._constant(np.array(1 / 127, np.float32)), self._constant(np.array(128, np.uint8))
        rounded = self._add("QuantizeLinear", self._add("Div", turned, largest), step, zero)
        products = []
        for names in matrices:
            steps, scales = self._turned_matrix(names, turn)
            matrix = (self._constant(steps), step, self._constant(scales), zero)
            product = self._add("MatMulIntegerToFloat", rounded, *matrix, domain=_RUNTIME)
            products.append(self._add("Mul", product, largest))
        return products

    def _turned_matrix(self, names: list[str], turn: Floats) -> tuple[NDArray[np.int8], Floats]:
        steps, scales = [], []
        for tensor in (self._tensors[f"{name}.weight"] for name in names):
            for start in range(0, len(tensor.rows), _ROWS_AT_ONCE):
                rows = gguf.dequantize(tensor.rows[start : start + _ROWS_AT_ONCE], tensor.kind)
                rows = (rows.reshape(-1, len(turn)) @ turn).reshape(rows.shape)
                scales.append(np.maximum(np.abs(rows).max(axis=1), _TINY) / _WEIGHT_STEPS)
                rows /= scales[-1][:, None]
                steps.append(np.ascontiguousarray(np.rint(rows, out=rows).astype(np.int8).T))
        return np.concatenate(steps, axis=1), np.concatenate(scales)

    def _embeddings(self) -> tuple[str, str, dict[str, int]]:
        """They stay as in the GGUF file, where a Q8_0 block is a 16-bit scale and then 32 numbers."""
        rows = self._tensors["token_embd.weight"].rows
        blocks = rows.reshape(len(rows), -1, 2 + _BLOCK)
        scales = blocks[..., :2].copy().view(np.float16)[..., 0].astype(np.float32)
        shape = {"N": len(rows), "K": blocks.shape[1] * _BLOCK}
        return self._constant(blocks[..., 2:] ^ 128), self._constant(scales), shape

    def _constant(self, array: NDArray[Any]) -> str:
        name = f"constant{len(self.constants)}"
        if array.nbytes < _ALIGNMENT:
            self.constants.append(onnx.numpy_helper.from_array(array, name))
            return name
        kind = helper.np_dtype_to_tensor_dtype(array.dtype)
        tensor = TensorProto(name=name, dims=array.shape, data_type=kind, data_location=TensorProto.EXTERNAL)
        self._weights.write(bytes(-self._weights.tell() % _ALIGNMENT))
        for key, value in {
            "location": "weights",
            "offset": self._weights.tell(),
            "length": array.nbytes,
        }.items():
            tensor.external_data.add(key=key, value=str(value))
        self._weights.write(np.ascontiguousarray(array).data)
        self.constants.append(tensor)
        return name

    def _add(self, kind: str, *inputs: str, **options: Any) -> str:
        self.nodes.append(helper.make_node(kind, inputs, [result := f"{kind}{len(self.nodes)}"], **options))
        return result
