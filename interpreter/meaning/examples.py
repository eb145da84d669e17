"""Gathering a bot's examples, and sorting them into entries by what the bot does with each."""

from collections.abc import Callable, Iterator

import msgspec

from ...knowledge.clients.records import ClientRecord
from ..context import BotContext
from ..languages.language import ANY_WORDS
from ..languages.registry import languages
from ..outcome import Outcome
from ..outside import NeedsAnswer
from ..request import TurnRequest
from .verdicts import matchable

Run = Callable[[ClientRecord, TurnRequest], Outcome]

# Three entries that are never answers.
OPENER, OUT_OF_SCOPE, ASIDE = -1, 0, 1
# What people put around a question.
_ASIDES = (
    "hello, hi there, hey, good morning, good afternoon, good evening, how are you, thanks, "
    "thank you very much, cheers, please, excuse me, sorry to bother you, i have a question, "
    "can you help me, what should i do, is that possible, ok, yes, no, great, goodbye"
).split(", ")
# How questions on any subject begin. These take the votes that only such words would earn, so that
# "do you have a toilet" is not answered by "do you have wifi".
_OPENERS = (
    "do you have, do you have a, is there a, do you, can you, can i, where can i, where is the, "
    "how do i, how can i, how much is, how long, what is the, what is your, when is the, "
    "when do you, are you, i need a, i want to, who is, why is"
).split(", ")
# With fewer wordings than this, the words of an entry's answer are needed as evidence too.
_ENOUGH_WORDINGS = 3
_LEAST_ANSWER_WORDS = 3


class Example(msgspec.Struct, array_like=True):
    entry: int
    # What is compared with an input.
    text: str
    # What is fired, and what is offered on a button. Empty for an answer's own words.
    typed: str = ""
    wording: str = ""
    file: str = ""
    line: int = 0


def gather_examples(bot: BotContext, run: Run) -> list[Example]:
    examples: dict[str, Example] = {}
    entries: dict[object, list[Example]] = {}
    answers: dict[int, str] = {}
    # By a rule's place, the wording of the example that reaches it directly.
    wordings: dict[str, str] = {}
    targets: dict[str, str] = {}
    drafts = bot.brain.part("faq drafts", ())
    for typed, file, line in _written_examples(bot):
        sentence = bot.normalizer.whole(typed)
        text = matchable(sentence)
        if text in examples:
            continue
        # One client and one moment for all, so that the same template draws the same words.
        request = TurnRequest(typed, now=0, sentences=[sentence], answers={}, by_meaning=False)
        effect: object
        try:
            outcome = run(ClientRecord(), request)
        except NeedsAnswer as need:
            effect, said, targets[text] = need.call, "", text
        else:
            if not (outcome.change and outcome.change.exchange) or outcome.reply.fallback:
                continue
            said, targets[text] = outcome.change.exchange[1], _target(outcome)
            effect = outcome.reply.text, *outcome.change.predicates.items(), *outcome.notes
            if outcome.form_events and outcome.rules[0].language != "faq":
                # A form's first question says nothing of its subject, and may be another's too.
                effect, said = outcome.form_events[0].form, ""
                targets[text] = f"form {effect}"
            if len(outcome.rules) == 1 or outcome.rules[0].language in ("faq", "forms"):
                # A button shows the author's words, and a drafted row's are a visitor's.
                then = outcome.rules[0].body[-1] if outcome.rules[0].file in drafts else ""
                wordings.setdefault(targets[text], _readable(then or typed))
        group = entries.setdefault(effect, [])
        number = group[0].entry if group else ASIDE + len(entries)
        answers[number] = said
        examples[text] = Example(number, text, typed, _readable(typed), file, line)
        group.append(examples[text])
    for text, example in examples.items():
        example.wording = wordings.get(targets[text], example.wording)

    evidence = [Example(OUT_OF_SCOPE, text) for text in bot.brain.part("out of scope")]
    evidence += [Example(ASIDE, text) for text in _ASIDES]
    evidence += [Example(OPENER, text) for text in _OPENERS]
    for group in entries.values():
        answer = answers[group[0].entry]
        if (
            len(group) < _ENOUGH_WORDINGS
            and len(bot.normalizer.words(answer)) >= _LEAST_ANSWER_WORDS
        ):
            evidence.append(Example(group[0].entry, answer))
    for example in evidence:
        example.text = matchable(bot.normalizer.whole(example.text))
        examples.setdefault(example.text, example)
    return list(examples.values())


def _written_examples(bot: BotContext) -> Iterator[tuple[str, str, int]]:
    yield from bot.brain.samples()
    for rule in bot.brain.rules():
        if not rule.fallback:
            texts = languages()[rule.language].examples(rule)
            yield from ((text, rule.file, rule.line) for text in texts if ANY_WORDS not in text)


def _target(outcome: Outcome) -> str:
    """What the examples that share a button's wording have in common."""
    last = outcome.rules[-1]
    is_sheet = "faq" in (outcome.rules[0].language, last.language)
    return outcome.reply.text if is_sheet else last.ref


def _readable(typed: str) -> str:
    """A pattern is in capitals."""
    if not (typed.isupper() and " " in typed):
        return typed
    return " ".join("I" if word == "i" else word for word in typed.capitalize().split())
