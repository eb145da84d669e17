"""The sentence encoder: an ONNX model and its tokenizer, from the hub or from a folder."""

import hashlib
import os
from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from ...knowledge.english.small_words import SMALL_WORDS

Vectors = NDArray[np.float32]

# The first that a model has is used.
_MODEL_FILES = (
    "onnx/model_quantized.onnx",
    "onnx/model.onnx",
    "model_quantized.onnx",
    "model.onnx",
)
_TOKENIZER_FILE = "tokenizer.json"
# So that two questions are not alike merely for starting with "do you have".
_SMALL_WORD_WEIGHT = 0.5
_MOST_TOKENS = 64
# Enough for that many tokens, so that a long text costs no more than a short one.
_MOST_CHARACTERS = 1000


class NoModel(Exception):
    """The model cannot be used. The message gives the cause."""


class Encoder:
    """Threads may share it."""

    def __init__(self, model: Path, tokenizer: Path) -> None:
        import onnxruntime
        from tokenizers import Tokenizer

        with model.open("rb") as file:
            digest = hashlib.file_digest(file, "sha256")
        # This code decides the vectors too.
        digest.update(tokenizer.read_bytes() + Path(__file__).read_bytes())
        self.fingerprint = digest.hexdigest()[:12]
        self._tokenizer = Tokenizer.from_file(str(tokenizer)).compile()
        options = onnxruntime.SessionOptions()
        # A pool of threads costs a short text more than it saves, and would not survive a fork.
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        options.log_severity_level = 4
        self._session = onnxruntime.InferenceSession(model, options, ["CPUExecutionProvider"])
        self._inputs = [each.name for each in self._session.get_inputs()]
        small = (self._tokens(word.lower(), with_ends=False) for word in SMALL_WORDS)
        self._weights = {ids[0]: _SMALL_WORD_WEIGHT for ids in small if len(ids) == 1}
        self.dimensions = len(self.encode("test"))

    def encode(self, text: str) -> Vectors:
        """One text at a time, since a quantized model's output depends on the rest of a batch."""
        ids = self._tokens(text[:_MOST_CHARACTERS], with_ends=True)
        row = np.array([ids[:-1][: _MOST_TOKENS - 1] + ids[-1:]], np.int64)
        given = {"input_ids": row, "attention_mask": np.ones_like(row), "token_type_ids": row * 0}
        output = self._session.run(None, {name: given[name] for name in self._inputs})[0][0]
        weights = np.array([self._weights.get(token, 1) for token in row[0].tolist()], np.float32)
        vector: Vectors = np.einsum("t,td", weights, output) if output.ndim == 2 else output
        return vector / (np.linalg.norm(vector) or 1)

    def knows(self, word: str) -> bool:
        """A word that is a token by itself is no typo."""
        return len(self._tokens(word, with_ends=False)) == 1

    def _tokens(self, text: str, with_ends: bool) -> list[int]:
        encoding = self._tokenizer.encode(
            text, add_special_tokens=with_ends, padding=None, truncation=None
        )
        return encoding.ids


# Bots that use one model share it.
_encoder = cache(Encoder)


def open_encoder(model: str, may_fetch: bool) -> Encoder:
    """Raises NoModel."""
    try:
        import onnxruntime  # noqa: F401 - without it, there is no point in fetching

        return _encoder(
            _file(model, _MODEL_FILES, may_fetch), _file(model, (_TOKENIZER_FILE,), may_fetch)
        )
    except ImportError as error:
        raise NoModel(f"{error.name} is not installed; pip install 'dinah[meaning]'") from error
    except Exception as error:  # These libraries' errors have no common base.
        raise NoModel(str(error).strip().partition("\n")[0][:200] or repr(error)) from error


def _file(model: str, names: tuple[str, ...], may_fetch: bool) -> Path:
    if Path(model).is_absolute() or model.startswith((".", "~")):
        for name in names:
            if (path := Path(model, name)).is_file():
                return path
        raise FileNotFoundError(f"the folder has no {names[0]}")
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    from huggingface_hub import errors, hf_hub_download, try_to_load_from_cache

    for name in names:
        if isinstance(cached := try_to_load_from_cache(model, name), str):
            return Path(cached)
    for name in names if may_fetch else ():
        try:
            return Path(hf_hub_download(model, name))
        except errors.LocalEntryNotFoundError as error:
            raise FileNotFoundError("the model hub cannot be reached") from error
        except errors.EntryNotFoundError:
            continue
    raise FileNotFoundError(f"it has no {names[0]}" if may_fetch else "it has not been fetched")
