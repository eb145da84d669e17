"""The table of functions that a template may call. Each takes strings and returns one."""

import re
from collections.abc import Callable, Iterator
from datetime import datetime
from functools import partial
from typing import TypeVar

from ....knowledge.clients.records import LearnedRule
from ...markup.rendering import plain
from ...markup.tags import collapse, map_text
from ..commands import run_command
from .evaluation import Function, Scope
from .narration import continue_narration
from .nickname import remark_on
from .nodes import Node
from .patterns import compile_pattern, match_end, subject
from .slices import text_after, words_between

Run = TypeVar("Run", bound=Callable[..., str])


CONSTANTS = ("input_string", "pattern_string")
FUNCTIONS: dict[str, Function] = {}

_EYE_STEP_DEGREES = 15
_ADDRESS_STATE = "classic ip"


def function(*counts: int, takes_nodes: bool = False) -> Callable[[Run], Run]:
    def register(run: Run) -> Run:
        FUNCTIONS[run.__name__] = Function(run, counts, takes_nodes)
        return run

    return register


# Strings


@function(0)
def input_string(scope: Scope) -> str:
    return scope.sentence.text


@function(0)
def pattern_string(scope: Scope) -> str:
    return scope.pattern


@function(1)
def encapsulate(scope: Scope, text: str) -> str:
    return " ".join(text.split()) + " "


@function(2)
def append(scope: Scope, first: str, second: str) -> str:
    return encapsulate(scope, f"{first} {second}")


def _number(text: str) -> int:
    return int(digits[:10]) if (digits := text.strip()).isdecimal() else 0


@function(3)
def subsent(scope: Scope, text: str, first: str, last: str) -> str:
    return words_between(scope.words(text), _number(first) - 1, _number(last))


@function(2)
def tail(scope: Scope, text: str, first: str) -> str:
    sentence = scope.words(text)
    return words_between(sentence, _number(first) - 1, len(sentence.words))


@function(1)
def pfx1(scope: Scope, text: str) -> str:
    sentence = scope.words(text)
    return words_between(sentence, 0, len(sentence.words) - 1)


@function(2, takes_nodes=True)
def star(scope: Scope, text: Node, pattern: Node) -> str:
    sentence, wanted = scope.words(scope.value(text)), scope.value(pattern)
    searched = subject(sentence)
    if pattern[0] == "string" or pattern[1] == "pattern_string":
        end = match_end(scope.turn, compile_pattern(wanted), searched)
    else:
        # It may be a client's words, which are never read as a pattern.
        needle = b" " + subject(scope.words(wanted))
        start = (b" " + searched).find(needle)
        end = None if start < 0 else start + len(needle) - 1
    return "" if end is None else text_after(sentence, searched[:end].decode(errors="ignore"))


@function(0)
def star2(scope: Scope) -> str:
    return star(scope, ("string", scope.sentence.text), ("string", scope.pattern))


@function(1, takes_nodes=True)
def nullify(scope: Scope, argument: Node) -> str:
    scope.run_silently([argument])
    return ""


@function(0)
def whattime(scope: Scope) -> str:
    now = datetime.fromtimestamp(scope.turn.now, scope.turn.bot.zone)
    return f"{now:%A, %B} {now.day}, {now:%Y, %H:%M}"


def _command_pieces(scope: Scope, node: Node) -> Iterator[tuple[str, bool]]:
    if node[0] == "call" and node[1] in ("append", "encapsulate"):
        for argument in node[2]:
            yield from _command_pieces(scope, argument)
            yield " ", True
    else:
        yield scope.value(node), node[0] == "string"


@function(1, takes_nodes=True)
def unix(scope: Scope, command: Node) -> str:
    return run_command(scope.turn, list(_command_pieces(scope, command)))


# The robot eye


def _move(scope: Scope, *, axis: str, degrees: int) -> str:
    scope.turn.spend(200)  # Keeps an endless loop from filling the reply with moves.
    scope.turn.actions.append({"type": axis, "degrees": degrees})
    return ""


for _direction, _axis, _sign in (
    ("right", "pan", 1),
    ("left", "pan", -1),
    ("up", "tilt", 1),
    ("down", "tilt", -1),
):
    _run = partial(_move, axis=_axis, degrees=_sign * _EYE_STEP_DEGREES)
    FUNCTIONS[f"robot_{_direction}"] = Function(_run, (0,))


@function(0)
def random_demo(scope: Scope) -> str:
    choose = scope.turn.choose
    return _move(
        scope, axis=choose(("pan", "tilt")), degrees=choose((-1, 1)) * choose(range(5, 31))
    )


# What is known of the client


def _get(name: str, scope: Scope) -> str:
    value = scope.turn.get(name)
    return scope.turn.bot.brain.properties.get("default-get", "") if value is None else value


def _set(name: str, scope: Scope, value: str) -> str:
    scope.turn.set(name, collapse(value))
    return value


for _ending, _predicate in {
    "name": "name",
    "loc": "location",
    "job": "job",
    "lang": "language",
    "topic": "topic",
    "_he": "he",
    "_it": "it",
}.items():
    FUNCTIONS[f"get{_ending}"] = Function(partial(_get, _predicate), (0,))
    FUNCTIONS[f"set{_ending}"] = Function(partial(_set, _predicate), (1,))


@function(1)
def set_it(scope: Scope, value: str) -> str:
    _set("it", scope, value)
    return "it"


@function(0, 1)
def settopic(scope: Scope, topic: str | None = None) -> str:
    return _set("topic", scope, (star2(scope) or scope.sentence.text) if topic is None else topic)


def _predicate_in(file: str) -> str:
    name = plain(file).strip().lower()
    return "name" if name == "yni" else name


@function(3)
def setpred(scope: Scope, file: str, who: str, value: str) -> str:
    """`who` is ignored, here and in `getpred`: a template reaches only its own client."""
    return _set(_predicate_in(file), scope, value)


@function(3)
def getpred(scope: Scope, file: str, who: str, default: str) -> str:
    return scope.turn.get(_predicate_in(file)) or default


@function(1)
def set_ip(scope: Scope, address: str) -> str:
    """Changes what `get_ip` says, and never who the client is."""
    scope.turn.set_state(_ADDRESS_STATE, plain(address).strip() or None)
    return address


@function(0)
def get_ip(scope: Scope) -> str:
    turn = scope.turn
    return str(turn.get_state(_ADDRESS_STATE, turn.request.ip or turn.client))


@function(0)
def that(scope: Scope) -> str:
    history = scope.turn.record.history
    return history[-1][1] if history else ""


FUNCTIONS["recall"] = FUNCTIONS["that"]


@function(0)
def recallu(scope: Scope) -> str:
    history = scope.turn.record.history
    return history[-1][0] if history else ""


@function(0)
def nickname(scope: Scope) -> str:
    scope.turn.spend(10)
    return remark_on(scope.turn.request.host)


# Learning


@function(2)
def learn_column(scope: Scope, stimulus: str, response: str) -> str:
    pattern, reply = scope.words(stimulus).normalized, collapse(plain(response))
    if pattern and reply:
        scope.turn.learn(LearnedRule("classic", pattern, reply, reply), offer_to_all=True)
    else:
        scope.turn.note("not learned: learn_column needs words on both sides")
    return ""


@function(2)
def gossip(scope: Scope, relation: str, belief: str) -> str:
    if belief.strip():
        remark = append(scope, f"{scope.turn.get('name') or 'Someone'} {relation}", belief).strip()
        scope.turn.gossip(remark + "." if re.search(r"\w$", remark) else remark)
    return ""


# Language


@function(1)
def sr(scope: Scope, text: str) -> str:
    return scope.turn.reduce(text)


@function(1)
def search(scope: Scope, text: str) -> str:
    found = scope.classic.search(scope.turn, scope.words(text), scope.sentence, is_nested=True)
    scope.turn.dead_end |= found is None
    return found or ""


@function(0)
def narrate(scope: Scope) -> str:
    return continue_narration(scope.turn)


@function(1)
def randpar(scope: Scope, file: str) -> str:
    paragraphs = scope.classic.paragraphs_in(plain(file))
    if not paragraphs:
        scope.turn.note(f"randpar: the bot has no paragraphs in {file!r:.80}")
        return ""
    scope.turn.spend(100)
    return scope.run(scope.turn.choose(paragraphs))


def _swap(table: str, scope: Scope, text: str) -> str:
    scope.turn.spend(len(text) >> 2)
    return map_text(text, scope.classic.swaps(table))


FUNCTIONS["person"] = Function(partial(_swap, "person"), (1,))
FUNCTIONS["person3"] = Function(partial(_swap, "person2"), (1,))


@function(1)
def yesno(scope: Scope, question: str) -> str:
    return scope.turn.choose(("Yes.", "No."))
