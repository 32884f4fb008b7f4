"""Turns a Llama-shaped model's safetensors weights into one quantised GGUF file, with numpy alone."""

import json
import struct
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import gguf
import numpy as np
from numpy.typing import NDArray

from veredas_desktop.models.embedded.files import ModelSource
from veredas_desktop.shipped import resource

_ROWS_AT_ONCE = 2048


def convert(source: ModelSource, folder: Path, target: Path, on_tensor: Callable[[int, int], None]) -> None:
    """Writes one tensor at a time, so memory stays near the size of the largest."""
    config = json.loads((folder / "config.json").read_text("utf-8"))
    writer = gguf.GGUFWriter(target, source.architecture)
    _describe_model(writer, source, config)
    _describe_tokenizer(writer, source, config, json.loads((folder / "tokenizer.json").read_text("utf-8")))

    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    tensors = [
        (str(names.get_name(name, try_suffixes=(".weight",))), weights)
        for path in sorted(folder.glob("*.safetensors"))
        for name, weights in bfloat16_tensors(path)
    ]
    try:
        for name, weights in tensors:
            kind = _quantisation(source, name, weights)
            shape = gguf.quant_shape_to_byte_shape(weights.shape, kind)
            writer.add_tensor_info(name, shape, np.dtype(np.uint8), int(np.prod(shape)), raw_dtype=kind)
        writer.write_header_to_file()
        writer.write_kv_data_to_file()
        writer.write_ti_data_to_file()
        for done, (name, weights) in enumerate(tensors):
            on_tensor(done, len(tensors))
            rows = _in_rotary_order(name, weights, config)
            writer.write_tensor_data(_quantised(rows, _quantisation(source, name, weights)))
    finally:
        writer.close()


def _describe_model(writer: gguf.GGUFWriter, source: ModelSource, config: dict[str, Any]) -> None:
    writer.add_name(source.name)
    writer.add_vocab_size(config["vocab_size"])
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_rope_dimension_count(config["hidden_size"] // config["num_attention_heads"])
    writer.add_rope_freq_base(config["rope_theta"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])


def _describe_tokenizer(
    writer: gguf.GGUFWriter, source: ModelSource, config: dict[str, Any], tokenizer: dict[str, Any]
) -> None:
    tokens = {number: (text, gguf.TokenType.NORMAL) for text, number in tokenizer["model"]["vocab"].items()}
    for added in tokenizer["added_tokens"]:
        kind = gguf.TokenType.CONTROL if added["special"] else gguf.TokenType.USER_DEFINED
        tokens[added["id"]] = (added["content"], kind)
    ordered = [tokens[number] for number in range(config["vocab_size"])]
    merges = tokenizer["model"]["merges"]
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre(source.pre_tokenizer)
    writer.add_token_list([text for text, _ in ordered])
    writer.add_token_types([kind for _, kind in ordered])
    writer.add_token_merges([merge if isinstance(merge, str) else " ".join(merge) for merge in merges])
    writer.add_bos_token_id(config["bos_token_id"])
    writer.add_eos_token_id(config["eos_token_id"])
    writer.add_add_bos_token(False)
    writer.add_chat_template(resource("prompts", source.chat_template).read_text("utf-8"))


def bfloat16_tensors(path: Path) -> Iterator[tuple[str, NDArray[np.uint16]]]:
    """Maps each tensor's raw bits: numpy has no bfloat16, so the safetensors library cannot load them."""
    with path.open("rb") as file:
        (header_size,) = struct.unpack("<Q", file.read(8))
        header = json.loads(file.read(header_size))
    header.pop("__metadata__", None)
    for name, entry in header.items():
        offset = 8 + header_size + entry["data_offsets"][0]
        yield name, np.memmap(path, np.uint16, "r", offset, tuple(entry["shape"]))


def as_float32(bits: NDArray[np.uint16]) -> NDArray[np.float32]:
    """A bfloat16 is the top half of a float32."""
    return (np.asarray(bits, np.uint32) << 16).view(np.float32)


def _quantisation(source: ModelSource, name: str, weights: NDArray[np.uint16]) -> gguf.GGMLQuantizationType:
    if weights.ndim == 1:
        return gguf.GGMLQuantizationType.F32
    # The embeddings also serve as the output layer, where coarse weights cost the most accuracy.
    return gguf.GGMLQuantizationType["Q8_0" if name == "token_embd.weight" else source.quantisation]


def _in_rotary_order(name: str, weights: NDArray[np.uint16], config: dict[str, Any]) -> NDArray[np.uint16]:
    """llama.cpp rotates neighbouring rows of a head; the published weights pair its two halves."""
    heads = {"attn_q": config["num_attention_heads"], "attn_k": config["num_key_value_heads"]}
    count = heads.get(name.split(".")[-2])
    if count is None:
        return weights
    return weights.reshape(count, 2, -1, weights.shape[1]).swapaxes(1, 2).reshape(weights.shape)


def _quantised(weights: NDArray[np.uint16], kind: gguf.GGMLQuantizationType) -> NDArray[Any]:
    blocks = (weights[start : start + _ROWS_AT_ONCE] for start in range(0, len(weights), _ROWS_AT_ONCE))
    return np.concatenate([gguf.quantize(as_float32(block), kind) for block in blocks])
