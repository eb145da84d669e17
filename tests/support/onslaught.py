import json
from pathlib import Path

from dinah.knowledge.files.dialog import DialogFiles
from dinah.logs.dialog import append_log
from dinah.logs.record import DialogRecord

from .programs import run_dinah

TUTORIAL = Path(__file__).parents[2] / "docs" / "tutorial"
MUSEUM, QUESTIONS = TUTORIAL / "museum", TUTORIAL / "questions.csv"

POOL = {
    "When is the pool open?": "From seven to nine every day.",
    "How much is a swim?": "Five pounds for an adult.",
    "Is there parking?": "There are forty spaces behind the gym.",
    "Do you have wifi?": "Join the network called Splash.",
    "Can I bring food and drink?": "Eat in the foyer and not by the water.",
    "Are dogs allowed?": "We admit only guide dogs.",
    "Do you give swimming lessons?": "Classes run on Saturday mornings.",
    "Are there lockers?": "Each takes a one pound coin.",
}
POOL_SHEET = "question,answer\n" + "".join(f"{q},{a}\n" for q, a in POOL.items())
# Careful, so that it only suggests an answer to "can I bring my puppy".
POOL_FILES = {"faq.csv": POOL_SHEET, "bot.toml": "meaning.threshold = 0.75"}


def write_log(folder, lines, name="log.txt"):
    path = folder / name
    path.write_text("".join(f"{line}\n" for line in lines), "utf-8")
    return path


def log_turns(data, turns, bot="desk"):
    """Append to a dialog log. Each turn is a client, an input, and perhaps a reply."""
    files, numbers = DialogFiles(data), {}
    for index, (client, text, *reply) in enumerate(turns):
        numbers[client] = numbers.get(client, 0) + 1
        said = {"client": client, "turn": numbers[client], "input": text, "normalized": []}
        answered = {"reply": "".join(reply), "rules": [], "fallback": False, "duration_ms": 1}
        moment = 1_772_359_200 + 3600 * index
        append_log(files, [DialogRecord(v=1, time=moment, bot=bot, ip="", **said, **answered)])
    files.close()


def findings(*arguments, **options):
    done = run_dinah("onslaught", *arguments, "--json", **options)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)
