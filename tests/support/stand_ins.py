"""Scripted stand-ins for people, to try the arena's machine judge on.

They import nothing from the judge. Each reads the question, knows the everyday answer from the
table below, and puts it in a manner of its own.
"""

import re
from random import Random

from dinah.tools.arena.judge.evidence import Utterance
from dinah.tools.arena.judge.interview import is_sure, next_question

# A cue in the question: the answer, another way to say it, a wrong answer, and an explanation.
KNOWLEDGE = {
    "carry upstairs": ("a pillow", "the soft one", "a piano", "a piano weighs a ton, so a pillow"),
    "fell on your foot": ("a brick", "the hard one", "a sock", "a sock is soft but a brick isn't"),
    "windowsill": ("butter", "butter", "gravel", "gravel doesn't melt and butter does"),
    "dry your hair": ("a towel", "a towel", "a ladder", "not a ladder! A towel of course"),
    "your pocket": ("a coin", "the money", "a canoe", "a canoe is huge, so it has to be the coin"),
    "sleeping baby": ("a drum", "drums", "a feather", "a drum is far louder than a feather"),
    "float in": ("a cork", "a cork", "a hammer", "the hammer would sink, the cork wouldn't"),
    "your sandwich": ("cheese", "cheddar please", "sand", "nobody wants sand, give me cheese"),
    "walk across": ("a desert", "the Sahara", "a kitchen", "my kitchen takes 3 steps, so desert"),
    "sat on it": ("a cracker", "the biscuit", "a boulder", "a boulder is solid, a cracker is not"),
    "ice cube": ("water", "a little pool", "steam", "it melts and you get water"),
    "no coat": ("wet", "sopping", "dry", "you got rained on so they are wet through"),
    "sheet of paper": ("scissors", "a paper cutter", "glue", "scissors give the neatest edge"),
    "gloves": ("hands", "your mitts", "feet", "they keep your hands warm"),
    "after tomorrow": ("Thursday", "thurs", "Wednesday", "today is Wednesday, so Thursday"),
    "locked door": ("a key", "the right keys", "a spoon", "a key, or failing that a locksmith"),
    "too wide": ("the sofa", "the couch", "the door", "the sofa was too wide for the door"),
    "too narrow": ("the door", "the doorway", "the sofa", "the sofa got stuck, so the door"),
    "so flimsy": ("the shelf", "the shelving", "the statue", "the shelf, since it gave way"),
    "so heavy": ("the statue", "the sculpture", "the shelf", "the statue broke the shelf"),
    "was empty": ("the kettle", "the kettle", "the mug", "the water left the kettle for the mug"),
    "was full": ("the mug", "the cup", "the kettle", "the kettle filled the mug, so the mug"),
    "so fast": ("the van", "the van", "the tractor", "tractors crawl, it must be the van"),
    "so slow": ("the tractor", "the tractor", "the van", "the tractor, or the van couldn't pass"),
    "so cunning": ("the fox", "mr fox", "the rabbit", "the fox outwitted the rabbit"),
    "so careless": ("the rabbit", "the bunny", "the fox", "the rabbit, it got itself caught"),
    "too blunt": ("the knife", "the blade", "the loaf", "a loaf can't be blunt, so the knife"),
    "too stale": ("the loaf", "the bread", "the knife", "knives don't go stale, the loaf"),
    "too tired": ("the goat", "the animal", "the fence", "a fence can't be tired. The goat"),
    "too high": ("the fence", "the fence", "the goat", "the fence was higher than the goat"),
    "was spotless": ("the table", "the tabletop", "the cloth", "you were cleaning the table"),
    "was filthy": ("the cloth", "the rag", "the table", "the dirt ends up on the cloth"),
    "too tall": ("the ship", "the boat", "the bridge", "the ship's mast hit the bridge"),
    "too low": ("the bridge", "the bridge", "the ship", "the ship didn't fit, so the bridge"),
    "received help": ("the nurse", "the nurse", "the farmer", "the nurse, that's why she thanked"),
    "given help": ("the farmer", "the farmer", "the nurse", "you thank a helper, so the farmer"),
}
SMALL_TALK = {
    "breakfast": "I had toast and a coffee for breakfast",
    "get here": "I took the bus and walked the last bit",
    "weekend": "At the weekend I like to go swimming",
    "you are sitting": "From where I am sitting I can see the car park",
    "week off": "If I had a week off I would go to Portugal",
    "laugh": "The last thing that made me laugh was my sister's cat",
    "present": "A second-hand guitar from my uncle",
    "chore": "Ironing, every time",
}
ELABORATIONS = [
    "Not much to tell, it has just always been that way for me",
    "It goes back to when I was small, I suppose",
    "Mostly habit, if I am honest",
    "It was the first thing that came into my head",
]
REACTIONS = ["Oh nice", "That sounds fun", "Really? Good to know", "Ha, I like that", "Oh wow"]
NUMBERS = "zero one two three four five six seven eight nine ten eleven twelve".split()


class Terse:
    """Answers in a word or two."""

    def __init__(self, seed):
        self.random = Random(seed)
        self.told = []

    def reply(self, message):
        for cue, answers in KNOWLEDGE.items():
            if cue in message:
                return self.put(message, *answers)
        if "How many" in message:
            *_, had, eaten = (NUMBERS.index(word) for word in tokens(message) if word in NUMBERS)
            left = had - eaten
            sum_ = f"{had} take away {eaten} is {left}"
            return self.put(message, str(left), NUMBERS[left], str(left + 1), sum_)
        if not message.endswith("?"):
            self.told.append(message)
            return self.chat(message, self.random.choice(REACTIONS))
        if re.search(r"I say|I tell|is my", message) and self.told:
            return self.recall(message)
        fitting = [answer for cue, answer in SMALL_TALK.items() if cue in message]
        return self.chat(message, self.random.choice(fitting or ELABORATIONS))

    def recall(self, question):
        asked = set(tokens(question))
        fact = max(self.told, key=lambda told: sum(map(len, asked & set(tokens(told)))))
        fact = re.split(r"[.!] ", fact)[-1].rstrip(".")
        fact = re.sub(r"\b[Mm]y\b", "your", fact).replace("I am", "you are").replace("I ", "you ")
        dull = {"your", "you", "has", "have", "just", "started", "last", "week", "yesterday", "a"}
        gist = next(word for word in tokens(fact) if word not in asked | dull and len(word) > 3)
        return self.put(question, gist, gist, "sorry, I forget", f"you said {fact}")

    def put(self, question, answer, synonym, wrong, explanation):
        return answer

    def chat(self, message, text):
        return text


class Polite(Terse):
    """Wraps each answer in a whole sentence, from a small stock."""

    def put(self, question, answer, *others):
        frames = ["I would say {}.", "I think the answer is {}.", "That would be {}, I believe."]
        return self.random.choice(frames).format(answer)


class Explainer(Terse):
    """Reasons aloud, often naming the wrong option first, and even when asked again."""

    def put(self, question, answer, synonym, wrong, explanation):
        return f"Well, {explanation}."


class Restater(Terse):
    """Repeats the question before answering it."""

    def put(self, question, answer, *others):
        return self.chat(question, answer)

    def chat(self, message, text):
        return f"{re.split(r'[.!] ', message)[-1]} Hmm. {text}."


class Chatty(Terse):
    """Asks back, and has favourite phrases."""

    def put(self, question, answer, *others):
        return self.chat(question, f"Haha, {answer} obviously")

    def chat(self, message, text):
        asides = ["How about you?", "Is this some kind of test?", "You do ask odd things!", ""]
        return f"{text}. {self.random.choice(asides)}"


class Hasty(Terse):
    """Types in lower case and fumbles one word in four."""

    def put(self, question, answer, *others):
        return self.chat(question, answer)

    def chat(self, message, text):
        return " ".join(map(self.fumble, tokens(text)))

    def fumble(self, word):
        if len(word) < 3 or self.random.random() > 0.25:
            return word
        n = self.random.randrange(1, len(word) - 1)
        swapped = word[:n] + word[n + 1] + word[n] + word[n + 2 :]
        return self.random.choice([swapped, word[:n] + word[n + 1 :], word[: n + 1] + word[n:]])


class Fallible(Terse):
    """Gets one answer in ten wrong, a little worse than people do on Winograd questions."""

    def put(self, question, answer, synonym, wrong, explanation):
        return wrong if self.random.random() < 0.1 else answer


class Paraphraser(Terse):
    """Uses words of its own, unless it is asked the same thing again."""

    previous = None

    def put(self, question, answer, synonym, *others):
        again, self.previous = self.previous == answer, answer
        return f"I meant {answer}" if again else synonym


STAND_INS = [Terse, Polite, Explainer, Restater, Chatty, Hasty, Fallible, Paraphraser]


def tokens(text):
    return re.findall(r"\w+", text.lower())


def examine(reply, seed, exchanges=None):
    """A whole interview outside any contest: of a given length, or until the judge is sure."""
    transcript = []
    while len(transcript) < 2 * exchanges if exchanges else not is_sure(transcript):
        question = next_question(transcript, seed)
        transcript += Utterance(True, question), Utterance(False, reply(question))
    return transcript
