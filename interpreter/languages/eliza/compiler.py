"""Putting scripts of either notation into a brain."""

import msgspec

from ....knowledge.sources.files import Source
from ....normalize.words import only_text
from ...brain.builder import BrainBuilder
from .script import Draft


def compile_scripts(sources: list[Source], builder: BrainBuilder) -> None:
    scripts = []
    for source in sources:
        draft, text = Draft(source.name, builder), only_text(builder.text(source))
        if source.path.suffix == ".toml":
            from .regex_reader import read_regex_script

            scripts.append(("regex", msgspec.to_builtins(read_regex_script(text, draft))))
        else:
            from .keyword_reader import read_keyword_script

            scripts.append(("keyword", msgspec.to_builtins(read_keyword_script(text, draft))))
    builder.put("eliza scripts", scripts)
