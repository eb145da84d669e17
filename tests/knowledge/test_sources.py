import pytest

from dinah.interpreter import Bot, BotError
from dinah.interpreter.engine import Engine
from support.bots import aiml, write_bot, write_zip

RULES = aiml(
    {
        "I LIKE <set>fruit</set>": '<map name="color"><star/></map>, says <bot name="name"/>',
        "MOOD": '<get name="mood"/>',
        "THANKS": "Welcome",
    }
)
PANDORABOTS = {
    "files/main.aiml": RULES,
    "sets/fruit.set": '[\n["pear"],\n["pêche", "plate"],\n]',
    "maps/color.map": '[["pêche plate", "dorée"]]',
    "substitutions/normal.substitution": '[[" thx ", " thanks "]]',
    "system/shop.properties": '[["name", "Zoé"]]',
    "system/shop.pdefaults": '[["mood", "calm"]]',
}
PROGRAM_AB = {
    "aiml/main.aiml": RULES,
    "aimlif/main.aiml.csv": "0,THANKS,*,*,Stale,main.aiml\n",
    "sets/fruit.txt": "pear\n\npêche plate\n",
    "maps/color.txt": "pêche plate:dorée\n",
    "config/normal.txt": '" thx "," thanks \t\n',
    "config/properties.txt": "name:Zoé\n",
    "config/predicates.txt": "mood:calm\n",
}
FLAT = {name.rpartition("/")[2]: text for name, text in PANDORABOTS.items()}


def assert_is_the_shop(location):
    bot = Bot.load(location)
    replies = [bot.respond(text).text for text in ("I like pêche plate", "mood", "thx")]
    assert replies == ["dorée, says Zoé", "calm", "Welcome"]
    assert Engine.load(location).lint() == []


@pytest.mark.parametrize("layout", [PANDORABOTS, PROGRAM_AB, FLAT])
@pytest.mark.parametrize("codec", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "cp1252"])
@pytest.mark.parametrize(("line_end", "rename"), [("\r\n", str.upper), ("\r", str.title)])
def test_every_layout_reads_the_same_however_it_was_saved(
    tmp_path, layout, codec, line_end, rename
):
    saved = {rename(n): text.replace("\n", line_end).encode(codec) for n, text in layout.items()}
    assert_is_the_shop(write_bot(tmp_path, saved))


@pytest.mark.parametrize("top", ["", "shop-master/", "bots\\shop\\"])
def test_a_zip_reads_as_its_folder_does(tmp_path, top):
    files = {top + name: text for name, text in PROGRAM_AB.items()}
    assert_is_the_shop(write_zip(tmp_path / "shop.ZIP", files | {"__MACOSX/._main.aiml": "\0\5"}))


@pytest.mark.parametrize("name", ["../out.aiml", "/out.aiml", "a\\..\\..\\out.aiml", "C:/out.aiml"])
def test_a_zip_entry_may_not_leave_the_folder(tmp_path, name):
    with pytest.raises(BotError, match="leaves the folder"):
        Bot.load(write_zip(tmp_path / "bot.zip", {"main.aiml": RULES, name: RULES}))


def test_a_zip_that_unpacks_past_the_limit_is_refused(tmp_path, monkeypatch):
    monkeypatch.setenv("DINAH_BOT_BYTES", "10000")
    with pytest.raises(BotError, match="more than the limit of 10000 bytes"):
        Bot.load(write_zip(tmp_path / "bot.zip", {"main.aiml": " " * 10001}))


def test_a_damaged_zip_is_named(tmp_path):
    with pytest.raises(BotError, match=r"bot\.zip cannot be read as a zip"):
        Bot.load(write_bot(tmp_path, {"bot.zip": "not a zip"}) / "bot.zip")


def test_a_csv_is_read_where_it_has_no_aiml(tmp_path):
    row = "0,HOURS,*,*,Nine#Comma or <b>ten</b>,late.aiml\n"
    assert Bot.load(write_bot(tmp_path, {"aimlif/late.aiml.csv": row})).respond("hours").text == (
        "Nine, or ten"
    )


def test_side_files_follow_the_encoding_that_the_rules_declare(tmp_path):
    rules = '<?xml version="1.0" encoding="windows-1251"?>' + aiml({"<set>гость</set>": "да"})
    files = {"a.aiml": rules.encode("cp1251"), "sets/гость.txt": "кот".encode("cp1251")}
    assert Bot.load(write_bot(tmp_path, files)).respond("Кот").text == "да"


def test_stray_bytes_do_not_spoil_a_utf8_file(tmp_path):
    files = {"a.aiml": aiml({"<set>s</set>": "yes"}), "s.set": "été\n".encode() + b"caf\xe9"}
    bot = Bot.load(write_bot(tmp_path, files))
    assert [bot.respond(word).text for word in ("été", "café")] == ["yes", "yes"]


def test_a_bad_row_of_a_side_file_costs_only_itself(tmp_path):
    files = {
        "a.aiml": aiml({"*": '<map name="m"><star/></map>'}),
        "m.map": '[\n["a"],\n["b", "2"]]',
    }
    assert Bot.load(write_bot(tmp_path, files)).respond("b").text == "2"
    assert [problem[:2] for problem in Engine.load(tmp_path).problems()] == [("m.map", 2)]


def test_a_missing_bot_gets_a_suggestion():
    with pytest.raises(BotError, match=r"there is no bot at 'alise'.*did you mean alice"):
        Bot.load("alise")


def test_a_folder_without_rules_is_refused(tmp_path):
    with pytest.raises(BotError, match="holds no rules"):
        Bot.load(tmp_path)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ('name = "a"\ngreting = "hi"', "bot.toml:2: there is no setting 'greting'.*greeting"),
        ("\n[limits]\nsteps = -1", "bot.toml:3: .*limits.steps"),
        ("\n\nname = oops", "bot.toml:3: Invalid value"),
        ('encoding = "rot13"', "bot.toml:1: 'rot13' is not a known encoding"),
        ('languages = ["aimll"]', "not 'aimll'; did you mean aiml"),
    ],
)
def test_bad_settings_are_named(tmp_path, settings, message):
    with pytest.raises(BotError, match=message):
        Bot.load(write_bot(tmp_path, {"a.aiml": RULES, "bot.toml": settings}))
