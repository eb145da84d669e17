"""Putting scripts of any notation into a brain."""

import msgspec

from ....knowledge.sources.files import Source
from ....normalize.words import only_text
from ...brain.builder import BrainBuilder
from .notations import is_haydens
from .script import ScriptWriter


def compile_scripts(sources: list[Source], builder: BrainBuilder) -> None:
    scripts = []
    for source in sources:
        writer, text = ScriptWriter(source.name, builder), only_text(builder.text(source))
        if source.path.suffix == ".toml":
            from .regex_reader import read_regex_script

            scripts.append(("regex", msgspec.to_builtins(read_regex_script(text, writer))))
        elif is_haydens(text):
            from .hayden_reader import read_hayden_script

            scripts.append(("hayden", msgspec.to_builtins(read_hayden_script(text, writer))))
        else:
            from .keyword_reader import read_keyword_script

            scripts.append(("keyword", msgspec.to_builtins(read_keyword_script(text, writer))))
    builder.put("eliza scripts", scripts)
