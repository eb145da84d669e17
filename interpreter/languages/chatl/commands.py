"""Running a reply, and the commands that it may use."""

import re
from collections.abc import Callable
from typing import NamedTuple

from ....normalize.words import normal_form
from ...markup.media import VALUE
from ...markup.rendering import plain
from ...markup.tags import closing, collapse, opening
from ...turn import OutOfBudget, Turn
from . import arithmetic, conditions
from .nodes import CAPTURE, GRUNT, NOT, Node, Template
from .topics import CURRENT_TOPIC, Library

# A definition is costly: it takes several searches of WordNet's files.
_STEPS_PER_DEFINITION = 400
_LONGEST_TERM = 80
_ARTICLE = re.compile(r"(an?|the) ", re.IGNORECASE)


class Failed(Exception):
    """A command failed, so its rule counts as not having matched."""


class Context(NamedTuple):
    turn: Turn
    library: Library
    captures: list[str]


def run(template: Template, context: Context) -> str:
    turn = context.turn
    pieces = []
    size = 0
    for piece in template:
        if isinstance(piece, str):
            text = piece
        elif piece[0] == CAPTURE:
            text = context.captures[piece[1]] if piece[1] < len(context.captures) else ""
        else:
            text = COMMANDS[piece[0]](context, *piece[1:])
        turn.spend(2 + (len(text) >> 7))
        size += len(text)
        if size > turn.bot.limits.reply_bytes:
            raise OutOfBudget(f"a reply of more than {turn.bot.limits.reply_bytes} bytes")
        pieces.append(text)
    return collapse("".join(pieces))


def topic_name(text: str) -> str:
    return normal_form("~" + text.strip().removeprefix("~"))


def _set(context: Context, name: Template, value: Template) -> str:
    context.turn.set(plain(run(name, context)), run(value, context))
    return ""


def _unset(context: Context, name: Template) -> str:
    context.turn.unset(plain(run(name, context)))
    return ""


def _if(context: Context, test: Node, value: Template, then: Template, otherwise: Template) -> str:
    is_negated = test[0] == NOT
    name, operator, written = (test[1] if is_negated else test)[2]
    computed = plain(run((written, *value), context)) if value else None
    is_met = conditions.holds(context.turn, name, operator, written, computed) != is_negated
    return run(then if is_met else otherwise, context)


def _get(context: Context, name: Template) -> str:
    return context.turn.get(run(name, context)) or ""


def _respond(context: Context, text: Template) -> str:
    return context.turn.reduce(run(text, context))


def _topic(context: Context, name: Template) -> str:
    topic = context.library.topic(topic_name(run(name, context)))
    if topic is None:
        raise Failed
    context.turn.set_state(CURRENT_TOPIC, None if topic.name == GRUNT else topic.name)
    return ""


def _calc(context: Context, formula: Template) -> str:
    spend = context.turn.spend
    pieces = [
        piece if isinstance(piece, str) else arithmetic.as_operand(run((piece,), context), spend)
        for piece in formula
    ]
    try:
        return arithmetic.calculate("".join(pieces), spend)
    except ArithmeticError as error:
        raise Failed from error


def _random(context: Context, *choices: Template) -> str:
    return run(context.turn.choose(choices), context)


def _service(context: Context, name: Template, text: Template) -> str:
    answer = context.turn.call_service(plain(run(name, context)), plain(run(text, context)))
    if answer is None:
        raise Failed
    return answer


def _message(context: Context, nothing: Template) -> str:
    return " ".join(context.turn.take_message().split())


def _button(context: Context, text: Template, postback: Template = ()) -> str:
    sent = _element("media:postback", run(postback, context))
    return _element("media:button", run(text, context) + sent)


def _link(context: Context, text: Template, url: Template = ()) -> str:
    address = "".join(
        piece if isinstance(piece, str) else _element(VALUE, run((piece,), context))
        for piece in url
    )
    return _element("media:link", run(text, context) + (address and _element("media:url", address)))


def _action(context: Context, name: Template, text: Template) -> str:
    return _element("oob", _element(f"data:{name[0]}", run(text, context)))


def _element(name: str, content: str) -> str:
    return opening(name) + content + closing(name)


def _fail(context: Context, reason: Template) -> str:
    raise Failed


def _define(context: Context, words: Template) -> str:
    term = plain(run(words, context)).strip("\"'“”‘’")
    wordnet = context.library.wordnet
    if wordnet is None or not 0 < len(term) <= _LONGEST_TERM:
        raise Failed
    article = _ARTICLE.match(term)
    *first, last = term[article.end() if article else 0 :].split() or [term]
    for base in context.library.word(normal_form(last)).entry.bases:
        context.turn.spend(_STEPS_PER_DEFINITION)
        word = " ".join([*first, base])
        senses = wordnet.common_senses(word, ("noun",)) if article else wordnet.common_senses(word)
        if senses:
            return senses[0].definition
    raise Failed


COMMANDS: dict[str, Callable[..., str]] = {
    "set": _set,
    "unset": _unset,
    "get": _get,
    "if": _if,
    "respond": _respond,
    "topic": _topic,
    "calc": _calc,
    "random": _random,
    "fail": _fail,
    "define": _define,
    "service": _service,
    "message": _message,
    "button": _button,
    "link": _link,
    "action": _action,
}
