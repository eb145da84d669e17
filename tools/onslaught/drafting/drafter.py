"""From a bot and an unlabelled log to proved drafts."""

from collections import defaultdict
from collections.abc import Collection, Hashable, Iterator, Sequence
from itertools import islice

from rapidfuzz.distance import OSA

from ....interpreter.languages.aiml.patterns import WILDCARDS
from ....interpreter.languages.language import ANY_WORDS
from ....logs.formats import LogEntry
from ..findings import Findings
from ..groups import rank_unanswered
from ..rules import SMALL_WORDS, rules_of
from ..session import Session
from .drafts import Draft, Drafted, rules_to_write
from .guesses import Guess, guess_answers, singular
from .keywords import GAP, Example, choose_keywords
from .probes import Known, Miss, Words, study
from .proof import prove

# A guess counts for nothing at the first of these confidences, and in full at the second.
_DOUBTFUL, _CLEAR = 0.3, 0.65
# The most confidence in a sentence that only rewords a known one.
_REWORDED = 0.85
# In a shorter word, a letter more or less is often another word.
_SLIP = 5
_PERSONS = dict.fromkeys("I ME MY WE US OUR".split(), 1) | dict.fromkeys(("YOU", "YOUR"), 2)


def draft_rules(
    session: Session, found: Findings, precision: float, refused: Collection[str] = ()
) -> Drafted:
    """`precision` is the least confidence of a rule. `refused` holds patterns not to draft."""
    engine = session.replay().engine
    known, misses, _ = study(session, found)
    guesses = guess_answers(session, found, known, [miss.words for miss in misses])

    taken = {*refused, *(rule.pattern for rule in rules_of(engine))}
    drafts: dict[str, Draft] = {}
    for draft in _propose(known, list(misses), guesses, precision):
        if draft.pattern not in taken:
            drafts.setdefault(draft.pattern, draft)

    guards = session.new_spool(LogEntry(text) for text in _at_risk(known, drafts))
    proved, trial, withdrawn = prove(session, list(drafts.values()), guards)
    to_write = rules_to_write(rank_unanswered(trial.unanswered), engine)
    totals = trial.totals
    return Drafted(proved, totals["gain"], withdrawn, totals["size"], to_write, totals["shifted"])


def _propose(
    known: list[Known], misses: list[Miss], guesses: list[Guess], precision: float
) -> Iterator[Draft]:
    numbers: dict[Hashable, int] = {}
    answers = [numbers.setdefault(item.answer, len(numbers)) for item in known]
    targets = {numbers[to.answer]: to for to, *_ in guesses if to and to.is_target}
    examples = [
        Example(miss.words, numbers[to.answer] if to else -1, _sureness(confidence), True)
        for miss, (to, confidence, _) in zip(misses, guesses, strict=True)
    ]
    examples += (Example(k.words, n, 1, False) for k, n in zip(known, answers, strict=True))

    left = dict(enumerate(misses))
    for keywords in choose_keywords(examples, precision):
        for number, _ in keywords.matches if keywords.answer in targets else ():
            if number in left and (pattern := _with_opening(keywords.tokens, left[number])):
                del left[number]
                yield _draft(pattern, targets[keywords.answer], keywords.confidence)
    sentences: defaultdict[int, list[Known]] = defaultdict(list)
    for item, answer in zip(known, answers, strict=True):
        if item.is_target and ANY_WORDS not in item.text:
            sentences[answer].append(item)
    for number, miss in left.items():
        guess = examples[number]
        if (confidence := guess.sureness * _REWORDED) >= precision:
            alike = (
                item for item in sentences[guess.answer] if _is_reworded(miss.words, item.words)
            )
            yield from (_draft(miss.words, item, confidence) for item in islice(alike, 1))


def _sureness(confidence: float) -> float:
    return min(max((confidence - _DOUBTFUL) / (_CLEAR - _DOUBTFUL), 0), 1)


def _is_reworded(one: Words, other: Words) -> bool:
    """They differ only in small words and slips of the finger, and speak of the same person."""
    persons = [{_PERSONS[word] for word in words if word in _PERSONS} for words in (one, other)]
    ours, theirs = ([singular(w) for w in words if w not in SMALL_WORDS] for words in (one, other))
    return (
        len(ours) == len(theirs) > 1
        and not (all(persons) and persons[0] != persons[1])
        and all(OSA.distance(a, b) <= (len(a) >= _SLIP) for a, b in zip(ours, theirs, strict=True))
    )


def _draft(pattern: Sequence[str], target: Known, confidence: float) -> Draft:
    return Draft(" ".join(pattern), target.text, target.rule, target.reply, round(confidence, 2))


def _with_opening(tokens: Words, miss: Miss) -> list[str]:
    """`WHAT IS *` would beat `^ PIZZA ^`, so its misses need `WHAT IS ^ PIZZA ^`."""
    opening, rest = miss.words[: miss.opening], list(tokens)
    for word in opening:
        if rest and rest[0] == word:
            del rest[: 2 if rest[1:2] == [GAP] else 1]
    return [*opening, GAP, *rest, GAP] if rest else []


def _at_risk(known: list[Known], drafts: Collection[str]) -> Iterator[str]:
    """The bot's own sentences that hold all the words of some draft."""
    by_word: dict[str, list[set[str]]] = {}
    for pattern in drafts:
        words = set(pattern.split()).difference(WILDCARDS)
        by_word.setdefault(max(words, key=len), []).append(words)
    for item in known:
        held = set(item.words)
        if any(words <= held for word in held for words in by_word.get(word, ())):
            yield item.text
