"""Tags that reach outside the bot, each behind a guard."""

from .....normalize import Sentence
from ....turn import reading_cost
from ...commands import run_command
from ..matcher import Match
from ..nodes import Attributes, Nodes
from .table import Aiml, Program, attribute, content, marked_up, operation, words

_FAILED = Sentence(["SRAIXFAILED"], "SRAIXFAILED")


@operation("sraix", attributes="service bot botid host default hint apikey limit")
def sraix(attributes: Attributes, children: Nodes, aiml: Aiml) -> Program:
    question = words(children, aiml)
    service = attribute(attributes, "service", aiml)
    bot = attribute(attributes, "bot" if "bot" in attributes else "botid", aiml)
    limit = attribute(attributes, "limit", aiml)
    default = attribute(attributes, "default", aiml) if "default" in attributes else None

    def run(match: Match) -> str:
        turn = match.turn
        turn.spend(10)
        # Pandorabots names a bot as "owner/bot".
        if name := bot(match).rpartition("/")[2]:
            answer = turn.ask("bot", name, (question(match),))
        else:
            answer = turn.call_service(service(match) or "default", question(match))
        if answer is not None:
            most = limit(match)
            if not (most.isdecimal() and len(most) < 6 and int(most)):
                return answer
            turn.spend(reading_cost(answer))
            return " ".join(map("".join, aiml.normalizer.split(answer)[: int(most)]))
        if default is not None:
            return default(match)
        rule, _ = aiml.find(turn, _FAILED)
        is_handled = rule is not None and _FAILED.text in rule.pattern
        return turn.reduce_sentence(_FAILED) if is_handled else _FAILED.text

    return run


@operation("message", is_empty=True)
def message(attributes: Attributes, children: Nodes, aiml: Aiml) -> Program:
    return lambda match: " ".join(match.turn.take_message().split())


@operation("system", attributes="timeout")
def system(attributes: Attributes, children: Nodes, aiml: Aiml) -> Program:
    pieces = [(content([node], aiml), isinstance(node, str)) for node in children]
    return lambda match: run_command(match.turn, [(run(match), own) for run, own in pieces])


@operation("oob")
def oob(attributes: Attributes, children: Nodes, aiml: Aiml) -> Program:
    return marked_up(("oob", attributes, children), aiml)
