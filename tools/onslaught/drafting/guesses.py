"""Guessing which of the bot's answers each unanswered sentence was after.

The bot's own matcher guesses first. Its sure guesses then join its examples, which is how the log
teaches words that the bot never used.
"""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator
from typing import NamedTuple

from ....interpreter.engine import Engine
from ....interpreter.meaning.examples import ASIDE, Example
from ....knowledge.english import plurals
from ..findings import Findings
from ..matchers import encode_all, encoder_for, index_of, matcher_of, method_of, own_examples
from ..progress import Advance, progress
from ..rules import SMALL_WORDS
from ..session import Session
from .probes import Known, Words

# How alike the telling words of a guess and of its answer's examples must be, if none is shared.
_SAME_SUBJECT = 0.35
# Words that open a question on any subject, as BRING does in CAN I BRING.
_UNTELLING = SMALL_WORDS.union(
    "WHAT WHO HOW WHEN WHERE WHY WHICH NOT MAY BRING TAKE GET GIVE MAKE PUT GO COME LET USE NEED "
    "WANT LIKE KNOW".split()
)


class Guess(NamedTuple):
    # The plainest way to ask for the answer. None if no answer is near.
    target: Known | None = None
    confidence: float = 0
    # How many clients chose it by a button.
    confirmed: int = 0


def stems(words: Words) -> set[str]:
    """Of the words that tell what a sentence is about."""
    return {singular(word)[:5] for word in words if word not in _UNTELLING}


def singular(word: str) -> str:
    return plurals.singular(word) or word


def guess_answers(
    session: Session, found: Findings, known: list[Known], sentences: list[Words]
) -> list[Guess]:
    if not (known and sentences):
        return [Guess()] * len(sentences)
    engine = session.replay().engine
    guesser = _Guesser(engine, known)
    found.compared_by["drafts"] = guesser.method
    guesses: dict[Words, Guess] = {}
    by_words = {item.words: item for item in known}
    for each in found.confirmed:
        asked, chosen = (tuple(engine.normalizer.whole(t).words) for t in (each.text, each.chosen))
        if asked not in guesses and chosen in by_words:
            guesses[asked] = Guess(guesser.teach(asked, by_words[chosen]), 1, each.count)
    with progress("Drafting" if session.workers.show_progress else "") as advance:
        guesses |= guesser.guess([words for words in sentences if words not in guesses], advance)
    return [guesses[words] for words in sentences]


class _Guesser:
    def __init__(self, engine: Engine, known: list[Known]) -> None:
        self._encoder = encoder_for(engine)
        self.method = method_of(self._encoder)
        self._threshold = engine.settings.meaning.threshold
        self._entries: dict[Hashable, int] = {}
        self._targets: dict[int, Known] = {}
        self._stems: defaultdict[int, set[str]] = defaultdict(set)
        self._subjects: defaultdict[int, set[str]] = defaultdict(set)
        self._examples: dict[str, Example] = {}
        for item in sorted(known, key=lambda item: (not item.is_target, item.roundabout)):
            entry = self._entries.setdefault(item.answer, ASIDE + 1 + len(self._entries))
            self._targets.setdefault(entry, item)
            self._stems[entry] |= stems(item.words)
            self._subjects[entry].add(_subject(item.words))
            self._add(item.words, entry)

        # The bot's own matcher has more evidence: its answers' words, and what is out of scope.
        own = own_examples(engine)
        entries = {each.entry: each.entry for each in own if each.entry <= ASIDE}
        entries |= {e.entry: k.entry for e in own if (k := self._examples.get(e.text))}
        for example in own:
            if not example.typed and example.entry in entries:
                self._examples.setdefault(
                    example.text, Example(entries[example.entry], example.text)
                )
        # The share of sentences that have an answer to themselves is the chance that a new one
        # needs a new answer (Good and Turing). Spelling cannot tell when it does.
        sizes = Counter(item.answer for item in known)
        self._novelty = sum(size == 1 for size in sizes.values()) / (len(known) or 1)

    def teach(self, words: Words, like: Known) -> Known:
        """Make these words an example of that sentence's answer, and return the answer's target."""
        self._add(words, entry := self._entries[like.answer])
        return self._targets[entry]

    def guess(self, sentences: list[Words], advance: Advance) -> dict[Words, Guess]:
        encode_all([_text(words) for words in sentences], self._encoder)  # On all the cores.
        guesses = dict(self._judge(sentences, advance))
        unsure = []
        for words, (target, confidence, _) in guesses.items():
            if target and confidence >= self._threshold:
                self.teach(words, target)
            else:
                unsure.append(words)
        # One wrong guess would vouch for all that are like it, so the first opinion still counts.
        for words, (target, confidence, _) in self._judge(unsure, advance):
            first = guesses[words].confidence if guesses[words].target is target else 0
            guesses[words] = Guess(target, (first + confidence) / 2)
        return guesses

    def _judge(self, sentences: list[Words], advance: Advance) -> Iterator[tuple[Words, Guess]]:
        matcher = matcher_of(list(self._examples.values()), self._encoder)
        for words in sentences:
            advance(1)
            best = next(iter(matcher.judge(_text(words)).candidates), None)
            trust = self._trust(words, best.entry) if best else 0
            yield (
                words,
                Guess(self._targets[best.entry], best.confidence * trust)
                if best and trust
                else Guess(),
            )

    def _add(self, words: Words, entry: int) -> None:
        text = _text(words)
        self._examples.setdefault(text, Example(entry, text, text))

    def _trust(self, words: Words, entry: int) -> float:
        """IS THERE A GIFT SHOP is much like IS THERE A CAFE, but not in the words that tell."""
        told = stems(words)
        share = len(told & self._stems[entry]) / len(told) if told else not self._stems[entry]
        if not self._encoder:
            return 1 - self._novelty * (1 - share) if share else 0
        if share:
            return 1
        index = index_of(self._subjects[entry], self._encoder)
        return float(index.likeness(_subject(words)).max() >= _SAME_SUBJECT)


def _subject(words: Words) -> str:
    return _text(tuple(word for word in words if word not in _UNTELLING) or words)


def _text(words: Words) -> str:
    return " ".join(words).lower()
