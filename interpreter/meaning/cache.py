"""A bot's index for meaning: built once, and kept in the cache beside its brain."""

import logging
import os
import tempfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import cache, partial
from pathlib import Path
from zipfile import BadZipFile

import msgspec
import numpy as np

from ..brain.compiler import cache_folder, writable_cache_folder
from ..context import BotContext
from .encoder import Encoder, NoModel, Vectors, open_encoder
from .examples import ASIDE, Example, Run, gather_examples
from .matcher import Matcher, embed
from .spelling import Spelling

_UNREADABLE = (OSError, ValueError, KeyError, EOFError, BadZipFile, NotImplementedError)
# A stock aside gives way to an example of the bot's own that is this alike, such as a greeting.
_SAME_ASIDE = 0.6
_MOST_THREADS = 8
# Encoding this many takes long enough to need saying.
_WORTH_MENTIONING = 3000

log = logging.getLogger("dinah.meaning")


@cache
def usable_encoder(model: str) -> Encoder | None:
    """None if the bot must match by spelling alone, which is said once."""
    if model.lower() == "none":
        return None
    try:
        return open_encoder(model, may_fetch=True)
    except NoModel as error:
        log.warning(
            "Matching by spelling alone, since the model %s cannot be used: %s", model, error
        )
        return None


def fetched_encoder(model: str) -> Encoder | None:
    """As `usable_encoder`, but it neither waits for the hub nor warns."""
    with suppress(NoModel):
        return None if model.lower() == "none" else open_encoder(model, may_fetch=False)
    return None


def open_matcher(bot: BotContext, run: Run) -> Matcher:
    return open_index(bot, run, usable_encoder(bot.settings.meaning.model))


def open_index(bot: BotContext, run: Run, encoder: Encoder | None) -> Matcher:
    ending = f"-{encoder.fingerprint if encoder else 'spelling'}.meaning"
    name = bot.brain.cache_name + ending
    for folder in (cache_folder, writable_cache_folder):
        with suppress(*_UNREADABLE):
            return _read(folder() / name, encoder)
    family = bot.brain.cache_name.partition("-")[0]
    earlier = list(cache_folder().glob(f"{family}-*{ending}"))
    matcher = _build(gather_examples(bot, run), encoder, earlier)
    with suppress(OSError):  # It is only a cache.
        _write(writable_cache_folder() / name, matcher)
    return matcher


def _build(examples: list[Example], encoder: Encoder | None, earlier: list[Path]) -> Matcher:
    texts = [example.text for example in examples]
    vectors = _encode(texts, encoder, earlier) if encoder else np.zeros((len(texts), 0), np.float32)
    spelling = Spelling.of(texts)
    is_own = np.array([bool(example.typed) for example in examples])

    def is_needed(at: int) -> bool:
        likeness = vectors @ vectors[at] if encoder else spelling.likeness(texts[at])
        return bool((likeness * is_own).max() < _SAME_ASIDE)

    kept = [at for at, example in enumerate(examples) if example.entry != ASIDE or is_needed(at)]
    if len(kept) < len(examples):
        spelling = Spelling.of([texts[at] for at in kept])
    return Matcher([examples[at] for at in kept], spelling, vectors[kept], encoder)


def _encode(texts: list[str], encoder: Encoder, earlier: list[Path]) -> Vectors:
    """After an edit, the last index still has most of the vectors."""
    known: dict[str, Vectors] = {}
    with suppress(*_UNREADABLE):
        last = _read(max(earlier, key=lambda path: path.stat().st_mtime), encoder)
        known = {
            each.text: vector for each, vector in zip(last.examples, last.vectors, strict=True)
        }
    new = [text for text in texts if text not in known]
    if len(new) > _WORTH_MENTIONING:
        log.warning("Encoding %s examples for matching by meaning. This is done once.", len(new))
    with ThreadPoolExecutor(min(os.cpu_count() or 1, _MOST_THREADS)) as threads:
        known.update(zip(new, threads.map(partial(embed, encoder), new), strict=True))
    return np.array([known[text] for text in texts], np.float32)


def _read(path: Path, encoder: Encoder | None) -> Matcher:
    with path.open("rb") as file, np.load(file) as stored:
        examples = msgspec.msgpack.decode(stored["examples"].tobytes(), type=list[Example])
        spelling = Spelling(*(stored[field] for field in Spelling._fields))
        return Matcher(examples, spelling, stored["vectors"], encoder, float(stored["bar"]))


def _write(path: Path, matcher: Matcher) -> None:
    examples = np.frombuffer(msgspec.msgpack.encode(matcher.examples), np.uint8)
    arrays = {"examples": examples, "vectors": matcher.vectors, **matcher.spelling._asdict()}
    with tempfile.TemporaryDirectory(dir=path.parent) as scratch:
        np.savez(Path(scratch, "index.npz"), bar=matcher.bar, **arrays)
        Path(scratch, "index.npz").replace(path)
