"""What the judge asks: things that any adult can answer, and the words a right answer holds."""

from collections.abc import Collection
from itertools import combinations
from typing import Literal, NamedTuple


class Probe(NamedTuple):
    kind: Literal["talk", "fact", "recall", "sense", "sum", "winograd", "story"]
    text: str
    right: tuple[str, ...] = ()
    wrong: tuple[str, ...] = ()
    # What the two halves of a Winograd pair share.
    pair: str = ""


TALK = [
    Probe("talk", text)
    for text in (
        "What did you have for breakfast today?",
        "How did you get here this morning?",
        "What do you like to do at the weekend?",
        "What can you see from where you are sitting?",
        "Where would you go if you had a week off?",
        "What was the last thing that made you laugh?",
        "What is the best present you have ever been given?",
        "Which chore do you put off the longest?",
    )
]

# A fact to mention, the question that asks for it back, and the values that it may take.
_FACTS = [
    ("My neighbour has a tortoise called {}.", "What is my neighbour's tortoise called?",
     "Biscuit Walter Mabel Pickle"),
    ("I painted my bicycle {} last week.", "What colour did I say I painted my bicycle?",
     "purple orange yellow silver"),
    ("My cousin has just moved to {}.", "Where did I say my cousin has moved to?",
     "Lisbon Glasgow Toronto Nairobi"),
    ("I have started learning the {}.", "Which instrument did I tell you I am learning?",
     "cello trumpet banjo clarinet"),
    ("I left my umbrella at the {} yesterday.", "Where did I tell you I left my umbrella?",
     "library bakery dentist museum"),
    ("I am cooking {} for some friends tonight.", "What did I say I am cooking tonight?",
     "risotto curry noodles pancakes"),
]  # fmt: skip
FACTS = [
    [
        (Probe("fact", fact.format(value)), Probe("recall", question, (value.lower(),)))
        for value in values.split()
    ]
    for fact, question, values in _FACTS
]

# The question, the right option, the wrong one. Each is asked in both orders.
_EITHER_OR = [
    ("Which is easier to carry upstairs, a {} or a {}?", "pillow", "piano"),
    ("Which would hurt more if it fell on your foot, a {} or a {}?", "brick", "sock"),
    ("Which would melt on a sunny windowsill, {} or {}?", "butter", "gravel"),
    ("Which would you use to dry your hair, a {} or a {}?", "towel", "ladder"),
    ("Which would fit in your pocket, a {} or a {}?", "coin", "canoe"),
    ("Which would wake a sleeping baby, a {} or a {}?", "drum", "feather"),
    ("Which would float in the bath, a {} or a {}?", "cork", "hammer"),
    ("Which would you rather find in your sandwich, {} or {}?", "cheese", "sand"),
    ("Which takes longer to walk across, a {} or a {}?", "desert", "kitchen"),
    ("Which would break if you sat on it, a {} or a {}?", "cracker", "boulder"),
]
_OPEN = [
    ("If I leave an ice cube in a warm room, what does it turn into?", "water puddle liquid melt"),
    ("I walked through the rain with no coat. How are my clothes now?",
     "wet soaked damp drenched soggy dripping sodden"),
    ("What would you use to cut a sheet of paper in half?", "scissors knife guillotine blade"),
    ("Which part of the body do gloves go on?", "hand finger"),
    ("If the day after tomorrow is Friday, what day is tomorrow?", "thursday thurs thu"),
    ("What do you need to open a locked door?", "key"),
]  # fmt: skip
SENSE = [
    [Probe("sense", text.format(*order), (right,), (wrong,)) for order in (options, options[::-1])]
    for text, right, wrong in _EITHER_OR
    for options in [(right, wrong)]
] + [[Probe("sense", text, tuple(answers.split()))] for text, answers in _OPEN]

_NUMBERS = "zero one two three four five six seven eight nine ten eleven twelve".split()
SUMS = [
    Probe(
        "sum",
        f"I had {_NUMBERS[had]} plums and ate {_NUMBERS[eaten]}. How many are left?",
        (str(had - eaten), _NUMBERS[had - eaten]),
    )
    for had in range(7, 13)
    for eaten in range(2, 6)
    if had != 2 * eaten
]

# A sentence and its question, then each noun with the words that make it the answer.
_SCHEMAS = [
    ("The sofa would not go through the door because it was too {0}. What was too {0}",
     ("sofa", "wide"), ("door", "narrow")),
    ("The shelf gave way under the statue because it was so {0}. What was so {0}",
     ("shelf", "flimsy"), ("statue", "heavy")),
    ("I tipped the kettle over the mug until it was {0}. What was {0}",
     ("kettle", "empty"), ("mug", "full")),
    ("The van overtook the tractor because it was so {0}. What was so {0}",
     ("van", "fast"), ("tractor", "slow")),
    ("The fox caught the rabbit because it was so {0}. What was so {0}",
     ("fox", "cunning"), ("rabbit", "careless")),
    ("The knife could not cut the loaf because it was too {0}. What was too {0}",
     ("knife", "blunt"), ("loaf", "stale")),
    ("The goat could not jump the fence because it was too {0}. What was too {0}",
     ("goat", "tired"), ("fence", "high")),
    ("I wiped the table with a cloth until it was {0}. What was {0}",
     ("table", "spotless"), ("cloth", "filthy")),
    ("The ship could not pass under the bridge because it was too {0}. What was too {0}",
     ("ship", "tall"), ("bridge", "low")),
    ("The nurse thanked the farmer because she had {0} help. Who had {0} help",
     ("nurse", "received"), ("farmer", "given")),
]  # fmt: skip
WINOGRAD = [
    [
        Probe(
            "winograd",
            f"{frame.format(cue)}, the {first[0]} or the {second[0]}?",
            (noun,),
            (other,),
            pair=frame,
        )
        for (noun, cue), (other, _) in ((first, second), (second, first))
    ]
    for frame, first, second in _SCHEMAS
]

STORIES = [
    Probe(
        "story",
        "Write a story of about three sentences with a {}, a {} and a {} in it.".format(*things),
        things,
    )
    for things in combinations("lighthouse penguin violin ladder letter storm baker".split(), 3)
]

ALL = [
    *TALK,
    *(probe for fact in FACTS for pair in fact for probe in pair),
    *(probe for group in (*SENSE, *WINOGRAD) for probe in group),
    *SUMS,
    *STORIES,
]


def probe_in(message: str, earlier: Collection[Probe]) -> Probe | None:
    """The probe that one of the judge's messages ends with.

    What a recall expects depends on the fact that was mentioned, so that must be in `earlier`.
    """
    for probe in ALL:
        if message.endswith(probe.text) and (probe.kind != "recall" or _FACT_OF[probe] in earlier):
            return probe
    return None


_FACT_OF = {recall: fact for variants in FACTS for fact, recall in variants}
