"""Learning categories, for this client or for all."""

import msgspec

from .....knowledge.clients.records import LearnedRule
from ....markup.rendering import plain
from ....markup.tags import collapse
from ....turn import reading_cost
from ..matcher import Match
from ..nodes import Attributes, Node, Nodes, as_xml, tags_in
from ..patterns import LONGEST_PATTERN, missing_property, parse_pattern, write_pattern
from .table import Aiml, Operation, Program, content, operation, words


def _evaluated(nodes: Nodes, match: Match) -> list[Node]:
    """With each <eval> holding only its result. It stays wrapped, and so is never a pattern."""
    result: list[Node] = []
    for node in nodes:
        match.turn.spend(3)
        if isinstance(node, str):
            result.append(node)
        elif node[0] == "eval":
            text = collapse(plain(content(node[2], match.aiml)(match)))
            match.turn.spend(10 + 2 * reading_cost(text))
            result.append(("eval", {}, [text]))
        else:
            attributes: Attributes = {
                name: value if isinstance(value, str) else _evaluated(value, match)
                for name, value in node[1].items()
            }
            result.append((node[0], attributes, _evaluated(node[2], match)))
    return result


def _learning(offer_to_all: bool) -> Operation:
    def build(attributes: Attributes, children: Nodes, aiml: Aiml) -> Program:
        def run(match: Match) -> str:
            for _, parts, template in tags_in(_evaluated(children, match)):
                if any(missing_property(nodes, aiml.properties) for nodes in parts.values()):
                    match.turn.note("not learned: the pattern needs a property that is not set")
                    continue
                pattern, that, topic = (
                    parse_pattern(parts[name], aiml.normalizer, aiml.properties)
                    for name in ("pattern", "that", "topic")
                )
                if not pattern or len(pattern) + len(that) + len(topic) > LONGEST_PATTERN:
                    match.turn.note(f"not learned: a pattern needs 1 to {LONGEST_PATTERN} words")
                    continue
                context = (
                    "" if text == "*" else text for text in map(write_pattern, (that, topic))
                )
                # As it will come back from a store, so that the two compare equal.
                stored = msgspec.json.decode(msgspec.json.encode(template))
                rule = LearnedRule(
                    "aiml", write_pattern(pattern), stored, as_xml(template), *context
                )
                match.turn.learn(rule, offer_to_all=offer_to_all)
            return ""

        return run

    return build


operation("learn")(_learning(offer_to_all=False))
operation("learnf")(_learning(offer_to_all=True))


@operation("gossip")
def gossip(attributes: Attributes, children: Nodes, aiml: Aiml) -> Program:
    remark = words(children, aiml)

    def run(match: Match) -> str:
        match.turn.gossip(remark(match))
        return ""

    return run
