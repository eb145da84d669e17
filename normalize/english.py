"""The built-in English tables. A bot's own tables replace them."""


def _contractions() -> dict[str, str]:
    table = {
        "CAN'T": "CAN NOT",
        "CANNOT": "CAN NOT",
        "WON'T": "WILL NOT",
        "SHAN'T": "SHALL NOT",
        "AIN'T": "IS NOT",
        "LET'S": "LET US",
        "I'M": "I AM",
        "Y'ALL": "YOU ALL",
        "GONNA": "GOING TO",
        "WANNA": "WANT TO",
    }
    verbs = "DO DOES DID IS ARE WAS WERE HAS HAVE HAD COULD SHOULD WOULD MUST MIGHT NEED"
    table |= {f"{verb}N'T": f"{verb} NOT" for verb in verbs.split()}
    # Typed without the apostrophe, these are still no other word.
    bare = [word for word in table if word.endswith("N'T") and word not in ("CAN'T", "WON'T")]
    table |= {word.replace("'", ""): table[word] for word in bare}
    endings = {
        ("S", "IS"): "HE SHE IT THAT THERE HERE WHAT WHO WHERE WHEN WHY HOW",
        ("RE", "ARE"): "YOU WE THEY WHAT WHO THERE HOW",
        ("VE", "HAVE"): "I YOU WE THEY WHO COULD SHOULD WOULD MIGHT MUST",
        ("LL", "WILL"): "I YOU HE SHE IT WE THEY THAT THERE WHO WHAT",
        ("D", "WOULD"): "I YOU HE SHE IT WE THEY THAT WHO",
        ("D", "DID"): "WHAT WHERE WHEN WHY HOW",
    }
    for (ending, verb), stems in endings.items():
        table |= {f"{stem}'{ending}": f"{stem} {verb}" for stem in stems.split()}
    for word in ("WHAT'S", "THAT'S", "WHERE'S", "THERE'S", "YOU'RE", "THEY'RE", "YOU'VE"):
        table[word.replace("'", "")] = table[word]
    return table


CONTRACTIONS = {word: tuple(full.split()) for word, full in _contractions().items()}

# The full stop after one of these ends no sentence...
ABBREVIATIONS = frozenset(
    "MR MRS MS DR DRA PROF REV SR SRA SRTA JR ST MT VS ETC INC LTD APPROX DEPT AVE MME MLLE "
    "BZW EVTL GGF NR HR DOTT UDS УЛ".split()
)
# ...unless one of these follows it.
SENTENCE_OPENERS = frozenset(
    "I You He She It We They My Your The What Where When Who Why How Do Does Did Is Are Can".split()
)


def _both_ways(*pairs: str) -> list[tuple[str, str]]:
    halves = [pair.partition("/")[::2] for pair in pairs]
    return [*halves, *((second, first) for first, second in halves)]


_AUXILIARIES = "can can't cannot could do don't did didn't have had will won't would should must"
_COMMON_VERBS = "know think like love want need said say feel mean hate believe"

# First person and second.
PERSON = [
    *_both_ways("I am/you are", "I was/you were", "am I/are you", "was I/were you", "me/you"),
    *_both_ways("my/your", "mine/yours", "myself/yourself"),
    *_both_ways("I'm/you're", "I've/you've", "I'll/you'll", "I'd/you'd"),
    ("I", "you"),
    ("am", "are"),
    *((f"you {verb}", f"I {verb}") for verb in f"{_AUXILIARIES} {_COMMON_VERBS}".split()),
    *((f"{word} you", f"{word} I") for word in "if when because did can could would".split()),
]

# First person and third.
PERSON2 = [
    *_both_ways("I am/he or she is", "I have/he or she has", "I/he or she", "me/him or her"),
    *_both_ways("my/his or her", "mine/his or hers", "myself/him or herself"),
    ("I'm", "he or she is"),
    *((f"{subject} is", "I am") for subject in ("he", "she")),
    *((f"{subject} has", "I have") for subject in ("he", "she")),
    *(("he", "I"), ("she", "I"), ("him", "me"), ("his", "my"), ("her", "my"), ("hers", "mine")),
    *(("himself", "myself"), ("herself", "myself")),
]

GENDER = [
    *_both_ways("he/she", "his/her", "himself/herself", "he's/she's"),
    *_both_ways(*(f"{word} him/{word} her" for word in "to for with on in at of from".split())),
    ("him", "her"),
    ("hers", "his"),
]
