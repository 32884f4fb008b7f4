"""Runs the embedded model on ONNX Runtime, always taking the likeliest token that the schema allows."""

import concurrent.futures
import hashlib
import json
import math
import mmap
import os
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar

import jinja2
import numpy as np
import onnxruntime
from llguidance import LLMatcher, LLTokenizer
from numpy.typing import NDArray

from veredas_desktop.domain.progress import POLL_SECONDS, CancelToken
from veredas_desktop.domain.runs import Prompt
from veredas_desktop.models.replies import CallFailed, Fault, Reply, Schema, Usage

_TOKENS_AT_ONCE = 256
_SAVED_STARTS = 8
_SHORTEST_SAVED_START = 64
# How many tokens to guess after a match of 0, 1, 2… tokens. Steps of 4 and 8 suit the kernels.
_GUESSES = (0, 3, 3, 7, 7, 7)

T = TypeVar("T")


class Network:
    """The model, with its memory of the tokens that it has read."""

    def __init__(self, folder: Path, threads: int) -> None:
        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = threads
        options.log_severity_level = 4
        options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
        options.enable_mem_pattern = False
        # A thread that spins for long while it waits takes the processor from the one that it waits for.
        options.add_session_config_entry("session.intra_op.spin_duration_us", "200")
        options.add_session_config_entry("session.prepack.enable_parallel", "1")
        self._session = onnxruntime.InferenceSession(folder / "model.onnx", options, ["CPUExecutionProvider"])
        self.ends = set(json.loads(self._session.get_modelmeta().custom_metadata_map["ends"]))
        self.tokens: list[int] = []
        self.run_options = onnxruntime.RunOptions()
        caches = self._session.get_inputs()[4:]
        # By cache, batch, head, token and number. Mapped, so that only the part in use takes memory.
        shape = (len(caches), *caches[0].shape)
        self.memory = np.ndarray(shape, np.float32, mmap.mmap(-1, 4 * math.prod(shape)))
        self.window: int = self.memory.shape[3]
        self._binding = self._session.io_binding()
        self._binding.bind_output("logits")
        for cache, array in zip(caches, self.memory, strict=True):
            # One buffer as both input and output is extended in place.
            shared = onnxruntime.OrtValue.ortvalue_from_numpy(array)
            self._binding.bind_ortvalue_input(cache.name, shared)
            self._binding.bind_ortvalue_output(f"new_{cache.name}", shared)

    def read(self, tokens: Sequence[int], scored: int = 1) -> NDArray[np.float32]:
        """Reads on, and returns the scores of what may follow each of the last `scored` tokens."""
        total = len(self.tokens) + len(tokens)
        inputs = {
            "tokens": np.array([tokens], np.int64),
            "scored": np.arange(len(tokens) - scored, len(tokens), dtype=np.int64),
            "last": np.array([total - 1], np.int32),
            "total": np.array(total, np.int32),
        }
        for name, array in inputs.items():
            self._binding.bind_cpu_input(name, array)
        self._binding.bind_output("logits")
        self._session.run_with_iobinding(self._binding, self.run_options)
        self.tokens += tokens
        scores: NDArray[np.float32] = self._binding.get_outputs()[0].numpy()[0].copy()
        return scores

    def catch_up(self, tokens: Sequence[int]) -> None:
        """Comes to remember just these tokens, reading only those after the start that it already has."""
        del self.tokens[_shared_start(self.tokens, tokens) :]
        while rest := tokens[len(self.tokens) : len(self.tokens) + _TOKENS_AT_ONCE]:
            self.read(rest)


class Engine:
    """Safe to call from several threads, whose calls take turns."""

    def __init__(self, folder: Path, chat_template: str, threads: int, cap: int, cancel: CancelToken) -> None:
        self._starts, self._cap = folder / "starts", cap
        self._template = jinja2.Template(chat_template, trim_blocks=True)
        self._thread = concurrent.futures.ThreadPoolExecutor(1, "veredas-model")
        loading = self._thread.submit(Network, folder, threads)
        self._tokenizer = LLTokenizer((folder / "tokenizer.json").read_text("utf-8"), slices=[])
        self.network = _when_done(loading, cancel).result()

    def is_alive(self) -> bool:
        return True

    def close(self) -> None:
        self._thread.shutdown()
        del self.network

    def complete(
        self, prompt: Prompt, schema: Schema | None, cancel: CancelToken, cap: int | None = None
    ) -> Reply:
        options = onnxruntime.RunOptions()
        attempt = self._thread.submit(self._complete, prompt, schema, cap or self._cap, options)
        try:
            _when_done(attempt, cancel)
        finally:
            attempt.cancel()
            options.terminate = True
        try:
            return attempt.result()
        except CallFailed:
            raise
        # ONNX Runtime's errors, such as for want of memory, have no base class of their own.
        except Exception as error:
            raise CallFailed(Fault.SERVER_ERROR, str(error)[:300]) from error

    def tokens_of(self, prompt: Prompt, *, then_reply: bool = True) -> list[int]:
        text = self._template.render(messages=prompt, add_generation_prompt=then_reply)
        return self._tokenizer.tokenize_str(text)

    def _complete(self, prompt: Prompt, schema: Schema | None, cap: int, options: Any) -> Reply:
        network, tokens = self.network, self.tokens_of(prompt)
        if len(tokens) >= network.window:
            raise CallFailed(Fault.TOO_LONG, f"{len(tokens)} > {network.window} tokens")
        grammar = self._grammar(schema) if schema else None
        network.run_options = options
        # Before its last turn, a prompt with a schema has instructions and an example, and no document.
        if schema:
            self._recall_start(self.tokens_of(prompt[:-1], then_reply=False))
        network.catch_up(tokens[:-1])
        cap, written = min(cap, network.window - len(tokens)), []
        for token in self._following(tokens[-1], grammar):
            if token in network.ends:
                break
            written.append(token)
            if (grammar and grammar.is_stopped()) or len(written) == cap:
                break
        cut = len(written) == cap and not (grammar and grammar.is_stopped())
        return Reply(self._tokenizer.decode_str(written), Usage(len(tokens), len(written)), cut)

    def _grammar(self, schema: Schema) -> LLMatcher:
        # Without spaces and line breaks, there are fewer tokens to write.
        rules = LLMatcher.grammar_from_json_schema(dict(schema), overrides={"whitespace_flexible": False})
        grammar = LLMatcher(self._tokenizer, rules, log_level=0)
        if grammar.is_error():
            raise CallFailed(Fault.BAD_REQUEST, grammar.get_error()[:300])
        return grammar

    def _following(self, token: int, grammar: LLMatcher | None) -> Iterator[int]:
        """Checks several guessed tokens in one step. A guess counts only if it would be chosen anyway."""
        network = self.network
        while True:
            guesses = guessed([*network.tokens, token])[: network.window - len(network.tokens) - 1]
            guesses = guesses[: grammar.validate_tokens(guesses)] if grammar and guesses else guesses
            known = len(network.tokens)
            for scores, guess in zip(
                network.read([token, *guesses], len(guesses) + 1), [*guesses, None], strict=True
            ):
                known += 1
                yield (token := _chosen(scores, grammar))
                if token != guess:
                    break
            del network.tokens[known:]

    def _recall_start(self, start: list[int]) -> None:
        """Takes the model's memory of a prompt's fixed start from disk, or reads the start and saves that."""
        network = self.network
        if len(start) < _SHORTEST_SAVED_START or network.tokens[: len(start)] == start:
            return
        file = self._starts / f"{hashlib.sha256(repr(start).encode()).hexdigest()}.npz"
        memory = network.memory[:, :, :, : len(start)]
        network.tokens = []
        # A file that is damaged fails its checksum, in one of many ways, and is made again.
        with suppress(Exception), np.load(file) as saved:
            memory[:], network.tokens = saved["memory"], list(start)
            file.touch()
        if network.tokens == start:
            return
        network.catch_up(start)
        # Rounded as it is saved, so that the first question gets the same answer as a later one.
        memory[:] = rounded = memory.astype(np.float16)
        with suppress(OSError):
            self._starts.mkdir(exist_ok=True)
            np.savez(file, memory=rounded)
            for old in sorted(self._starts.iterdir(), key=os.path.getmtime)[:-_SAVED_STARTS]:
                old.unlink()


def _when_done(work: concurrent.futures.Future[T], cancel: CancelToken) -> concurrent.futures.Future[T]:
    while not concurrent.futures.wait([work], POLL_SECONDS).done:
        cancel.check()
    return work


def guessed(tokens: Sequence[int]) -> list[int]:
    """What followed the latest and longest earlier match of the last few tokens. Replies mostly copy."""
    array = np.array(tokens)
    ends, length = np.arange(len(tokens) - 1), 0
    while length < min(len(_GUESSES) - 1, len(tokens)):
        longer = ends[(ends >= length) & (array[ends - length] == array[-1 - length])]
        if not len(longer):
            break
        ends, length = longer, length + 1
    return list(tokens[ends[-1] + 1 :][: _GUESSES[length]]) if length else []


def _chosen(scores: NDArray[np.float32], grammar: LLMatcher | None) -> int:
    token = int(scores.argmax())
    if grammar:
        # Listing all the tokens that the schema allows is slow, and seldom needed.
        if not grammar.validate_tokens([token]):
            allowed = np.frombuffer(grammar.compute_logit_bias(), np.uint8)[: len(scores)]
            token = int(np.where(allowed, scores, -np.inf).argmax())
        if not grammar.consume_token(token):
            raise CallFailed(Fault.SERVER_ERROR, grammar.get_error()[:300])
    return token


def _shared_start(one: Sequence[int], other: Sequence[int]) -> int:
    pairs = enumerate(zip(one, other, strict=False))
    return next((at for at, (ours, theirs) in pairs if ours != theirs), min(len(one), len(other)))
