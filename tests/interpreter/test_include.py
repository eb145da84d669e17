"""`include` in bot.toml."""

import pytest

from dinah.interpreter import Bot, BotError
from dinah.interpreter.engine import Engine
from support.bots import aiml, talk, write_bot, write_zip
from support.programs import run_dinah

INCLUDE = 'include = ["../common"]\n[meaning]\nenabled = false\n'


def form(start, ask):
    return f'start = ["{start}"]\ndone = "Done."\n[slots.name]\ntype = "text"\nask = "{ask}"\n'


# In each language: a file's suffix, and its text from a table of pattern to reply.
LANGUAGES = {
    ".aiml": lambda rules: aiml({key.upper(): reply for key, reply in rules.items()}),
    ".chatl": lambda rules: (
        "topic: ~all (*)\n" + "".join(f"u: ({key}) {reply}\n" for key, reply in rules.items())
    ),
    ".faq.csv": lambda rules: (
        "question,answer\n" + "".join(f"{key},{reply}\n" for key, reply in rules.items())
    ),
    ".alice": lambda rules: "".join(
        f"^{key.upper()}[ ]\n---->\n{reply}\n\n" for key, reply in rules.items()
    ),
}


def lint(folder):
    return Engine.load(folder, 1).lint()


def town(folder, own, common, settings=INCLUDE):
    write_bot(folder / "common", common)
    return write_bot(folder / "smith", {"bot.toml": settings, **own})


@pytest.mark.parametrize("shared", LANGUAGES)
@pytest.mark.parametrize("own", LANGUAGES)
@pytest.mark.parametrize("name", ["a", "z"])
def test_own_rules_outrank_included_ones_and_lint_keeps_quiet(tmp_path, name, own, shared):
    smith = town(
        tmp_path,
        {name + own: LANGUAGES[own]({"hello": "Mine."})},
        {"m" + shared: LANGUAGES[shared]({"hello": "Shared.", "weather": "Fine."})},
    )
    bot = Bot.load(smith)
    assert talk(bot, "hello", "weather") == ["Mine.", "Fine."]
    assert lint(smith) == []


def test_an_own_pattern_that_is_normalized_still_wins(tmp_path):
    own = {"a.aiml": aiml({"WHAT'S UP": "Mine.", "*": "Eh?"})}
    smith = town(tmp_path, own, {"a.aiml": aiml({"WHAT IS UP": "Shared.", "BYE": "Bye."})})
    assert talk(Bot.load(smith), "what's up", "bye", "other") == ["Mine.", "Bye.", "Eh?"]


def test_an_own_form_outranks_an_included_one(tmp_path):
    own, common = {"z.form.toml": form("book", "Mine?")}, {"a.form.toml": form("book", "Shared?")}
    bot = Bot.load(smith := town(tmp_path, own, common))
    assert (talk(bot, "book"), lint(smith)) == (["Mine?"], [])


def test_faults_within_an_included_folder_are_reported_under_its_name(tmp_path):
    twice = aiml({"HELLO": "One."}).replace("</aiml>", "") + aiml({"HELLO": "Two."})[6:]
    smith = town(tmp_path, {}, {"a.aiml": twice, "maps/m.txt": "no value\n", "b.rive": "+ hi"})
    found = {(problem.file, problem.kind) for problem in lint(smith)}
    assert found == {
        ("../common/a.aiml", "duplicate"),
        ("../common/maps/m.txt", "side file"),
        ("../common/b.rive", "not read"),
    }


def test_sets_are_replaced_and_maps_and_properties_merged(tmp_path):
    rules = {
        "<set>ware</set>": '<map name="price"><star/></map>',
        "<set>town</set>": '<bot name="name"/> of <bot name="realm"/>',
        "*": "Eh?",
    }
    common = {
        "a.aiml": aiml(rules),
        "sets/ware.txt": "bread\nsword\n",
        "sets/town.txt": "york\n",
        "maps/price.txt": "bread:1\nsword:50\naxe:20\n",
        "bot.toml": 'name = "common"\n[properties]\nname = "Nobody"\nrealm = "Mercia"\n',
    }
    own = {
        "ware.set": '["sword", "axe"]',
        "price.map": '[["sword", "40"]]',
        "properties.txt": "name:Wat\n",
    }
    bot = Bot.load(town(tmp_path, own, common))
    assert talk(bot, "sword", "axe", "bread", "york") == ["40", "20", "Eh?", "Wat of Mercia"]
    assert bot.name == "smith"


def test_rank_in_a_diamond(tmp_path):
    def folder(name, patterns, *included):
        settings = f"include = {[f'../{each}' for each in included]}"
        rules = aiml(dict.fromkeys(patterns, name))
        return write_bot(tmp_path / name, {"a.aiml": rules, "bot.toml": settings})

    folder("base", "ABCD")
    folder("left", "AB", "base")
    folder("right", "ABC", "base")
    bot = Bot.load(smith := folder("top", "A", "left", "right"))
    assert talk(bot, *"ABCD") == ["top", "left", "right", "base"]
    assert lint(smith) == []


def test_an_included_subfolder_is_read_once_and_ranks_lower(tmp_path):
    files = {
        "bot.toml": 'include = ["stock"]',
        "a.aiml": aiml({"HELLO": "Mine."}),
        "stock/z.aiml": aiml({"HELLO": "Stock.", "BYE": "Bye."}),
    }
    bot = Bot.load(smith := write_bot(tmp_path, files))
    assert (talk(bot, "hello", "bye"), lint(smith)) == (["Mine.", "Bye."], [])


def test_an_included_folder_has_its_own_encoding_and_its_edits_are_seen(tmp_path):
    common = {"bot.toml": 'encoding = "koi8-r"', "a.aiml": aiml({"A": "да"}).encode("koi8-r")}
    smith = town(tmp_path, {}, common)
    assert talk(Bot.load(smith), "a") == ["да"]
    write_bot(tmp_path / "common", {"a.aiml": aiml({"A": "no"})})
    assert talk(Bot.load(smith), "a") == ["no"]


@pytest.mark.parametrize(
    ("settings", "common", "message"),
    [
        ('\ninclude = ["../comon"]', "", r"^bot.toml:2: .* no folder .*comon; did you mean common"),
        ('include = ["."]', "", "bot.toml:1: .* circle: smith includes smith"),
        ('include = [".."]', "", "bot.toml:1: .* circle"),
        (
            INCLUDE,
            'include = ["../smith"]',
            r"^\.\./common/bot.toml:1: .*smith includes common inc",
        ),
        (INCLUDE, "include = 3", r"^\.\./common/bot.toml:1: "),
        ('include = "../common"', "", "bot.toml:1: Expected `array`"),
    ],
)
def test_a_circle_or_a_missing_folder_is_a_clear_error(tmp_path, settings, common, message):
    smith = town(tmp_path, {"a.aiml": aiml({"A": "a"})}, {"bot.toml": common}, settings)
    with pytest.raises(BotError, match=message):
        Bot.load(smith)


def test_a_zip_cannot_include(tmp_path):
    with pytest.raises(BotError, match="only in a bot that is a folder"):
        Bot.load(write_zip(tmp_path / "bot.zip", {"bot.toml": INCLUDE, "a.aiml": aiml({"A": "a"})}))


def test_samples_of_overridden_rules_do_not_fail_verify(tmp_path):
    def sampled(reply):
        return f"topic: ~all (*)\n#! hello\nu: (hello) {reply}\n"

    smith = town(tmp_path, {"a.chatl": sampled("Mine.")}, {"a.chatl": sampled("Shared.")})
    assert run_dinah("verify", smith).returncode == 0
