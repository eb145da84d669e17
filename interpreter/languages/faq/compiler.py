"""Putting sheets into a brain: a rule for each wording."""

import re

from ....knowledge.sources.files import Source
from ...brain.builder import BrainBuilder
from ...markup.tags import closing, opening
from .sheets import read_sheet

# In place of an answer: the row only reduces its `then`, or without one is out of scope.
NO_ANSWER = "(none)"

_ADDRESS = re.compile(
    r"(?<![\w@.+'-])(?:(?:https?://|www\.)(?:[^\s<>\"()]|\([^\s<>\"()]*\))+(?<![.,;:!?'’”»。])"
    r"|[\w.+'-]{1,64}@(?:[\w-]+\.)+[^\W\d_]{2,})",
    re.IGNORECASE,
)


def compile_sheets(sources: list[Source], builder: BrainBuilder) -> None:
    # Drafts hold visitors' words, so the author's rows come first.
    sources = sorted(sources, key=lambda source: source.is_generated)
    builder.put("faq drafts", [source.name for source in sources if source.is_generated])
    rows = [found for source in sources for found in read_sheet(source, builder)]
    # Rows with the same answer are one entry, so one of them may give the `then` for all.
    thens = {row.answer: row.then for _, row in reversed(rows) if row.then}
    rule_ids: dict[str, int] = {}
    first_uses: dict[str, tuple[str, tuple[str, str]]] = {}
    for file, row in rows:
        answer = "" if row.answer.casefold() == NO_ANSWER else row.answer
        said = answer, row.then or thens.get(answer, "")
        for wording in row.wordings:
            key = builder.normalizer.whole(wording).key
            if key not in first_uses:
                first_uses[key] = f"{file}:{row.number}", said
                if any(said):
                    body = wording, answer, _with_links(answer), said[1]
                    rule_ids[key] = builder.add_rule("faq", file, row.number, key, body)
                else:
                    builder.out_of_scope.append(wording)
            elif first_uses[key][1] != said:
                message = f"{wording!r:.80} has another answer at {first_uses[key][0]}, which wins"
                builder.report(file, row.number, "warning", message, "duplicate")
    builder.put("faq rules", rule_ids)


def _with_links(answer: str) -> str:
    def link(address: re.Match[str]) -> str:
        text = address[0]
        scheme = "" if "://" in text else "https://" if text[:4].lower() == "www." else "mailto:"
        return opening("html:a", {"href": scheme + text}) + text + closing("html:a")

    return _ADDRESS.sub(link, answer)
