"""What a brain is compiled from: the bot's own folder, over the folders that it includes."""

from collections.abc import Mapping
from typing import NamedTuple

from ...knowledge.errors import BotError
from ...knowledge.sources.choosing import Choice, choose_files
from ...knowledge.sources.files import BotFiles, BotSpec, Source, read_bot
from ...knowledge.sources.including import included_folders, without_included
from ..languages.registry import languages

# Each language that a folder uses, and its files.
Claims = dict[str, list[Source]]


class Layer(NamedTuple):
    # Empty for the bot's own. The names in the other fields are without it.
    prefix: str
    files: BotFiles
    choice: Choice
    claims: Claims


def bot_files(spec: BotSpec, overlay: Mapping[str, bytes] | None = None) -> BotFiles:
    return read_bot(
        spec, lambda name: any(each.reads(name) for each in languages().values()), overlay
    )


def read_layers(spec: BotSpec, overlay: Mapping[str, bytes] | None = None) -> list[Layer]:
    """Highest rank first."""
    own = bot_files(spec, overlay)
    included = included_folders(own, bot_files)
    layers = []
    for prefix, files in [("", own), *included]:
        kept = without_included(files, included) if included else files
        try:
            choice = choose_files(kept)
        except BotError as error:
            raise BotError(f"{prefix}{error}") from error
        # Prose is a bot only where it stands alone.
        layers.append(Layer(prefix, kept, choice, _claims(choice, leftovers=not included)))
    if not any(layer.claims for layer in layers):
        ends = dict.fromkeys(end for each in languages().values() for end in each.suffixes)
        raise BotError(
            f"{own.location} holds no rules: it needs a file that is not empty, "
            f"with a name that ends in one of {', '.join(ends)}"
        )
    return layers


def rule_files(layers: list[Layer], language: str) -> list[Source]:
    """In the order that lets the highest layer win a duplicate."""
    ordered = layers[::-1] if languages()[language].last_duplicate_wins else layers
    return [
        Source(layer.prefix + name, data)
        for layer in ordered
        for name, data in layer.claims.get(language, [])
    ]


def _claims(choice: Choice, leftovers: bool) -> Claims:
    # Some files count only in a bot with no others. One from Dinah must not switch them off.
    generated = [source for source in choice.candidates if source.is_generated]
    authored = [source for source in choice.candidates if source not in generated]
    claims = {name: each.claim(authored) for name, each in languages().items()}
    taken = {source.name for sources in claims.values() for source in sources}
    for source in choice.listed:
        # It is read as it would be if it were the whole bot, whatever its name.
        if source.name not in taken and source.path.suffix != ".csv" and source in authored:
            for name, each in languages().items():
                claims[name] += each.claim([source])
    if leftovers and not any(claims.values()):
        claims = {name: each.claim_leftovers(authored) for name, each in languages().items()}
    for name, each in languages().items():
        claims[name] = sorted(claims[name] + each.claim(generated), key=choice.candidates.index)
    return {name: sources for name, sources in claims.items() if sources}
