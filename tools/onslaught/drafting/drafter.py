"""From a bot and an unlabelled log to proved drafts."""

from collections.abc import Collection, Iterator, Sequence
from itertools import islice

from ....interpreter.languages.aiml.patterns import WILDCARDS
from ....interpreter.languages.language import ANY_WORDS
from ....logs.formats import LogEntry
from ..groups import Unanswered, group_unanswered, rank_unanswered
from ..likeness import SMALL_WORDS, singular
from ..progress import progress
from ..rules import rules_of
from ..session import Session
from .drafts import Draft, Drafted
from .grounding import Grounding
from .keywords import GAP, Example, choose_keywords
from .labelling import Words, guess_answers
from .near_misses import NearMisses
from .probes import MOST_STUDIED, Answered, Known, Miss, study
from .proof import prove

_RULES_TO_WRITE = 50
# The most confidence in a sentence that differs from a known one only in small words.
_REWORDED = 0.85
_PERSONS = dict.fromkeys("I ME MY WE US OUR".split(), 1) | dict.fromkeys(("YOU", "YOUR"), 2)


def draft_rules(
    session: Session,
    unanswered: Sequence[Unanswered],
    precision: float,
    refused: Collection[str] = (),
) -> Drafted:
    """`precision` is the least confidence of a rule. `refused` holds patterns not to draft."""
    replay, workers = session.replay(), session.workers
    rules = rules_of(replay.engine)
    answered = replay.run(session.spool, Answered, workers).texts
    inputs = sorted(answered, key=lambda text: (-answered[text], text))[:MOST_STUDIED]
    inputs += [item.text for item in unanswered[:MOST_STUDIED]]
    known, misses = study(replay, inputs, workers)

    taken = {*refused, *(rule.pattern for rule in rules)}
    drafts: dict[str, Draft] = {}
    with progress("Drafting" if workers.show_progress else ""):
        for draft in _propose(known, list(misses), precision):
            if draft.pattern not in taken:
                drafts.setdefault(draft.pattern, draft)

    guards = session.new_spool(LogEntry(text) for text in _at_risk(known, drafts))
    proved, trial, withdrawn = prove(session, list(drafts.values()), guards)
    left = group_unanswered(rank_unanswered(trial.unanswered), rules)
    to_write = (group for group in left if group.inputs[0].words and not group.nearest)
    totals = trial.totals
    return Drafted(
        proved, totals["gain"], withdrawn, totals["size"], list(islice(to_write, _RULES_TO_WRITE))
    )


def _propose(known: list[Known], misses: list[Miss], precision: float) -> Iterator[Draft]:
    numbers: dict[tuple[int, str], int] = {}
    answers = [numbers.setdefault(item.answer, len(numbers)) for item in known]
    targets: dict[int, Known] = {}
    for item in sorted(known, key=lambda item: item.roundabout):
        if item.is_target:
            targets.setdefault(numbers[item.answer], item)
    if not (targets and misses):
        return

    grounding = Grounding((n, k.words, k.spelled) for k, n in zip(known, answers, strict=True))
    sentences = [item.words for item in known]
    guesses = guess_answers(sentences, answers, [miss.words for miss in misses], grounding)
    examples = [
        Example(miss.words, answer, sureness, unanswered=True)
        for miss, answer, sureness in zip(misses, guesses.answers, guesses.sureness, strict=True)
    ]
    examples += (Example(k.words, n, 1, False) for k, n in zip(known, answers, strict=True))

    left = dict(enumerate(misses))
    for keywords in choose_keywords(examples, precision):
        for number, _ in keywords.matches if keywords.answer in targets else ():
            if number in left and (pattern := _with_opening(keywords.tokens, left[number])):
                del left[number]
                yield _draft(pattern, targets[keywords.answer], keywords.confidence)
    near_misses = NearMisses((item for item in known if ANY_WORDS not in item.text), precision)
    gists = {(_gist(k.words), n): k for k, n in zip(known, answers, strict=True) if k.is_target}
    for number, miss in left.items():
        guess, gist = examples[number], _gist(miss.words)
        if found := near_misses.find(miss.words):
            yield _draft(miss.words, *found)
        elif len(gist) > 1 and guess.sureness * _REWORDED >= precision:
            same = gists.get((gist, guess.answer))
            if same and ANY_WORDS not in same.text and not _swaps_person(miss.words, same.words):
                yield _draft(miss.words, same, guess.sureness * _REWORDED)


def _swaps_person(one: Words, other: Words) -> bool:
    persons = [{_PERSONS[word] for word in words if word in _PERSONS} for words in (one, other)]
    return all(persons) and persons[0] != persons[1]


def _gist(words: Words) -> Words:
    return tuple(singular(word) for word in words if word not in SMALL_WORDS)


def _draft(pattern: Sequence[str], target: Known, confidence: float) -> Draft:
    reply = target.answer[1]
    return Draft(" ".join(pattern), target.text, target.rule, reply, round(confidence, 2))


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
