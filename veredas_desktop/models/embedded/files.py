"""The chat models that can be downloaded, each pinned by its files' hashes, and their GGUF files on disk."""

import sys
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from veredas_desktop.domain.errors import VeredasError
from veredas_desktop.domain.messages import message
from veredas_desktop.domain.progress import CancelToken, OnProgress, Progress
from veredas_desktop.i18n.language import Language
from veredas_desktop.store.downloads import RemoteFile, download, models_folder, preparing

CONTEXT_TOKENS = 8192
# Raise it when `write_network` writes something else.
_NETWORK_VERSION = 1
_LEAST_MEMORY_BYTES = 7 * 2**30


@dataclass(frozen=True)
class ModelSource:
    """A publisher's safetensors weights, and what converting them to GGUF needs to know."""

    name: str
    repository: str
    files: tuple[RemoteFile, ...]
    architecture: str
    pre_tokenizer: str
    quantisation: str
    chat_template: str
    converted_size: int
    # Of the copy that ONNX Runtime runs.
    network_size: int

    @property
    def download_size(self) -> int:
        return sum(file.size for file in self.files)

    @property
    def kept_size(self) -> int:
        return self.converted_size + self.network_size

    def download_notice(self, words: Language) -> str:
        sizes = {"download": words.size(self.download_size), "kept": words.size(self.kept_size)}
        return words("model.download_needed", model=self.name, **sizes)

    @property
    def file_name(self) -> str:
        return f"{self.name}-{self.quantisation}.gguf"


SMOLLM3 = ModelSource(
    name="SmolLM3-3B",
    repository="HuggingFaceTB/SmolLM3-3B",
    files=(
        RemoteFile("config.json", 1915, "c72b1031274ff4626e434d0019e88e95a767460135db9ee492eb80652b786af1"),
        RemoteFile(
            "tokenizer.json", 17208819, "7b6a500b662a34eb3f0374db856ba4ad7de4c81040571d78dc0d357238930005"
        ),
        RemoteFile(
            "model-00001-of-00002.safetensors",
            4966315264,
            "e5eed4113a925264c33e3cdf76cd9f547c06a207ef2270914a7274a2bf685ffd",
        ),
        RemoteFile(
            "model-00002-of-00002.safetensors",
            1183919744,
            "6c3ad90646457295723e4da5ee8afac47006e20407b122df5174693dd8d68a43",
        ),
    ),
    architecture="smollm3",
    pre_tokenizer="llama-bpe",
    quantisation="Q4_0",
    chat_template="chat-without-thinking.jinja",
    converted_size=1_869_428_800,
    network_size=3_100_000_000,
)

# Far too small to answer questions: it shows in seconds that a real server starts and replies.
SMOLLM2_TINY = ModelSource(
    name="SmolLM2-135M-Instruct",
    repository="HuggingFaceTB/SmolLM2-135M-Instruct",
    files=(
        RemoteFile("config.json", 861, "8eb740e8bbe4cff95ea7b4588d17a2432deb16e8075bc5828ff7ba9be94d982a"),
        RemoteFile(
            "tokenizer.json", 2104556, "9ca9acddb6525a194ec8ac7a87f24fbba7232a9a15ffa1af0c1224fcd888e47c"
        ),
        RemoteFile(
            "model.safetensors", 269060552, "5af571cbf074e6d21a03528d2330792e532ca608f24ac70a143f6b369968ab8c"
        ),
    ),
    architecture="llama",
    pre_tokenizer="smollm",
    quantisation="Q8_0",
    chat_template="chat.jinja",
    converted_size=150_000_000,
    network_size=150_000_000,
)


def model_path(source: ModelSource) -> Path:
    return models_folder() / source.file_name


def check_gguf(path: Path) -> None:
    try:
        with path.open("rb") as file:
            is_gguf = file.read(4) == b"GGUF"
    except OSError as error:
        raise VeredasError("error.model_file_missing", path=str(path)) from error
    if not is_gguf:
        raise VeredasError("error.model_file_not_gguf", path=str(path))


def fetch(source: ModelSource, on_progress: OnProgress, cancel: CancelToken) -> Path:
    """Downloads and converts the model, unless that is done. A cancelled download is kept to go on from."""
    target = model_path(source)
    if target.exists():
        return target
    from veredas_desktop.models.embedded.convert import convert

    with preparing(target, source.download_size + source.converted_size) as parts:
        download(source.repository, source.files, parts, on_progress, cancel)
        convert(source, parts, parts / source.file_name, partial(_converting, source, on_progress, cancel))
        (parts / source.file_name).replace(target)
    return target


def suits_onnx_runtime() -> bool:
    """Not on a Mac, where llama.cpp uses the GPU, nor with little memory: 8-bit weights take 1 GB more."""
    import psutil

    return sys.platform != "darwin" and psutil.virtual_memory().total >= _LEAST_MEMORY_BYTES


def is_copy_of(source: ModelSource, file: Path) -> bool:
    """Tells the product's own file, wherever it was carried to, from another maker's of the same name."""
    return file == model_path(source) or (file.name, file.stat().st_size) == (
        source.file_name,
        source.converted_size,
    )


def network_folder(source: ModelSource, file: Path, on_progress: OnProgress, cancel: CancelToken) -> Path:
    """The model as ONNX Runtime runs it, which is made once from its GGUF `file`."""
    target = model_path(source).with_suffix(f".onnx{_NETWORK_VERSION}")
    if target.exists():
        return target
    from veredas_desktop.models.embedded.graph import write_network

    with preparing(target, source.network_size) as parts:
        (made := parts / target.name).mkdir(exist_ok=True)
        write_network(file, made, CONTEXT_TOKENS, partial(_converting, source, on_progress, cancel))
        made.rename(target)
    return target


def _converting(
    source: ModelSource, on_progress: OnProgress, cancel: CancelToken, done: int, total: int
) -> None:
    cancel.check()
    on_progress(Progress(message("progress.converting", model=source.name), done, total))
