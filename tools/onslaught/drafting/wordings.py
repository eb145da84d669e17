"""The log's sure wordings, and the sheet that holds them."""

from collections import Counter
from collections.abc import Collection, Iterator
from pathlib import Path

from ....interpreter.engine import Engine
from ....interpreter.languages.faq.compiler import NO_ANSWER
from ....normalize.words import tidy
from ..export import inert, write_table
from ..findings import Findings
from ..rules import RuleName, out_of_scope, rules_of
from ..session import Session
from .drafts import Draft, Drafted, rules_to_write
from .guesses import guess_answers
from .probes import Words, study

# The bot reads the first three. The others are for whoever checks the rows.
COLUMNS = "question answer then confirmed confidence gain says".split()
# At this precision, a wording must be as sure as the bot's answers are.
_USUAL_PRECISION = 0.8
_LONGEST_WORDING = 300


def draft_wordings(
    session: Session, found: Findings, precision: float, refused: Collection[str] = ()
) -> Drafted:
    """Those that clients confirmed come first. `refused` holds patterns not to draft."""
    engine = session.replay().engine
    normalizer = engine.normalizer
    known, misses, taken = study(session, found)
    # A message of several sentences may hold several questions, unless its client said not.
    sentences: dict[str, Words] = {
        text: miss.words
        for miss, texts in misses.items()
        for text in texts
        if len(normalizer.sentences(text)) == 1
    }
    sentences |= {each.text: tuple(normalizer.whole(each.text).words) for each in found.confirmed}
    guesses = guess_answers(session, found, known, list(sentences.values()))

    # A sheet comes before other rules, even those that wait for an answer such as "yes".
    left_out = {*refused, *taken, *(" ".join(item.words) for item in known), *out_of_scope(engine)}
    least = engine.settings.meaning.threshold + precision - _USUAL_PRECISION
    drafts: dict[str, Draft] = {}
    for text, (to, confidence, confirmed) in zip(sentences, guesses, strict=True):
        pattern = normalizer.whole(text).normalized
        is_usable = pattern and pattern not in left_out and len(text) <= _LONGEST_WORDING
        if is_usable and to and to.is_target and confidence >= least:
            draft = Draft(pattern, to.text, to.rule, to.reply, round(confidence, 2))
            draft.samples, draft.confirmed = [tidy(text)], confirmed
            drafts.setdefault(pattern, draft)

    left, gains = [], Counter[str]()
    for item in found.unanswered:
        if gainer := drafts.get(" ".join(item.words)):
            gainer.gain += item.count
            gains[gainer.target] += item.count
        else:
            left.append(item)
    rules = sorted(
        drafts.values(),
        key=lambda d: (-d.confirmed, -gains[d.target], d.target, d.confidence, d.pattern),
    )
    return Drafted(rules, gains.total(), 0, 0, rules_to_write(left, engine), are_wordings=True)


def write_sheet(drafted: Drafted, engine: Engine, path: Path) -> None:
    write_table(path, COLUMNS, _rows(drafted, engine))


def _rows(drafted: Drafted, engine: Engine) -> Iterator[dict[str, object]]:
    bodies = {RuleName.of(rule): rule.body for rule in rules_of(engine) if rule.language == "faq"}
    for draft in drafted.rules:
        _, answer, _, then = bodies.get(draft.rule, ("",) * 4)
        # An answer such as "+44 1632 960123" would not be the same once it was made safe.
        if not answer or inert(answer) != answer:
            answer, then = NO_ANSWER, draft.target
        says = draft.reply if answer == NO_ANSWER else ""
        row = draft.samples[0], answer, then, draft.confirmed, draft.confidence, draft.gain, says
        yield dict(zip(COLUMNS, row, strict=True))
