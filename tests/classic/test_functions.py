import time

import pytest

from dinah.interpreter.languages.classic.functions import FUNCTIONS
from dinah.interpreter.outside import NeedsAnswer, Result
from support.bots import aiml, talk
from support.scripts import classic_bot, engine_of, first_turn, paragraphs

# A name, a template, the input after "go", and the reply.
CASES = [
    ("input_string", "+~input_string +", "to Paris!", "go to Paris"),
    ("pattern_string", "+~pattern_string +", "", "^GO"),
    ("encapsulate", "[+~encapsulate('  a   b') +]", "", "[a b]"),
    ("append", "+~append('salt  ', star2()) +", "pepper", "salt pepper"),
    ("subsent", "+~subsent(input_string, 2, 3) +", "Ann, Bo and Cy", "Ann, Bo"),
    ("subsent", "+~subsent(input_string, 4, 9) +", "I'm Ann", "Ann"),
    ("subsent", "[+~subsent(input_string, 5, 2) +]", "a b c d e", "[]"),
    ("tail", "+~tail(input_string, 3) +", "one Two three", "Two three"),
    ("tail", "[+~tail(input_string, 9) +]", "one", "[]"),
    ("pfx1", "+~pfx1(input_string) +", "one two", "go one"),
    ("star", "+~star(input_string, 'TO(WARDS)? ') +", "towards Rome", "Rome"),
    ("star", "+~star(input_string, pattern_string) +", "on", "on"),
    ("star", "+~star('unhappy cats', '^UN') +", "", "happy cats"),
    ("star", "[+~star(input_string, 'ZZ') +]", "on", "[]"),
    ("star", "+~star('xa a x a b c', star2()) +", "a|b", "c"),
    ("star2", "+~star2() +", "to Zürich, now", "to Zürich, now"),
    ("nullify", "+~nullify(setname('Bo')) + Hi +~getname() +.", "", "Hi Bo."),
    ("setname", "+~setname(star2()) +", "Ann", "Ann"),
    ("set_it", "+~set_it(star2()) + is +~get_it() +", "a cup", "it is a cup"),
    ("settopic", "+~nullify(settopic()) + +~gettopic() +", "cats", "cats"),
    ("setpred", "+~setpred('YNI', get_ip(), 'Bo') + +~getname() +", "", "Bo Bo"),
    ("getpred", "+~getpred('PET', get_ip(), 'none') +", "", "none"),
    ("get_ip", "+~get_ip() +", "", "local"),
    ("set_ip", "+~set_ip('192.0.2.1') + +~get_ip() +", "", "192.0.2.1 192.0.2.1"),
    ("person", "+~person(star2()) +", "I lost my hat", "you lost your hat"),
    ("person3", "+~person3(star2()) +", "I told him", "he or she told him"),
    ("sr", "+~sr('ping') +.", "", "Pong."),
]
PREDICATES = {
    "name": "name",
    "loc": "location",
    "job": "job",
    "lang": "language",
    "topic": "topic",
    "_he": "he",
    "_it": "it",
}
MOVES = {
    "robot_left": ("pan", -15),
    "robot_right": ("pan", 15),
    "robot_up": ("tilt", 15),
    "robot_down": ("tilt", -15),
}


def engine_for(folder, template):
    return engine_of(folder, {"main.alice": paragraphs({"^GO": template})})


@pytest.mark.parametrize(("name", "template", "said", "reply"), CASES)
def test_a_function(tmp_path, name, template, said, reply):
    bot = classic_bot(tmp_path, {"^GO": template, "^PING": "Pong."})
    assert bot.respond(f"go {said}").text == reply


def test_no_function_is_without_a_test():
    tabled = {case[0] for case in CASES} | set(MOVES)
    tabled |= {verb + ending for ending in PREDICATES for verb in ("get", "set")}
    own = {name for name in FUNCTIONS if any(t.startswith(f"test_{name}_") for t in globals())}
    assert set(FUNCTIONS) == tabled | own


@pytest.mark.parametrize(("ending", "predicate"), PREDICATES.items())
def test_a_predicate_is_shared_with_aiml_and_kept_for_one_client(tmp_path, ending, predicate):
    rules = {"^SET": f"+~set{ending}(star2()) +", "^GET": f"[+~get{ending}() +]"}
    bot = classic_bot(tmp_path, rules, {"x.aiml": aiml({"XML": f'<get name="{predicate}"/>'})})
    assert talk(bot, "set Green Tea", "get", "xml")[1:] == ["[Green Tea]", "Green Tea"]
    assert talk(bot, "get", client="other") == ["[]"]


def test_a_template_cannot_become_another_client(tmp_path):
    rules = {
        "^I AM": "+~setname(star2()) +",
        "^SPY": "+~nullify(set_ip('ann')) + +~getname() + +~getpred('YNI', 'ann', 'nobody') +",
        "^FORGE": "+~setpred('YNI', 'ann', 'Eve') +",
        "^WHO": "+~getname() +",
    }
    bot = classic_bot(tmp_path, rules)
    talk(bot, "I am Ann", client="ann")
    assert talk(bot, "spy", "forge", client="eve") == ["nobody", "Eve"]
    assert talk(bot, "who", client="ann") == ["Ann"]


def test_that_is_the_whole_last_reply(tmp_path):
    bot = classic_bot(tmp_path, {"^A": "One. Two?", "^B": "[+~that() +]"})
    assert talk(bot, "b", "a", "b") == ["[]", "One. Two?", "[One. Two?]"]


def test_recall_is_the_last_reply(tmp_path):
    assert talk(classic_bot(tmp_path, {"^A": "One.", "^B": "+~recall() +"}), "a", "b")[1] == "One."


def test_recallu_is_the_previous_input(tmp_path):
    bot = classic_bot(tmp_path, {".*": "[+~recallu() +]"})
    assert talk(bot, "I'm here", "what?") == ["[]", "[I'm here]"]


def test_whattime_reads_the_turns_clock(tmp_path):
    now = time.mktime((1998, 1, 5, 14, 12, 0, 0, 0, -1))
    outcome = first_turn(engine_for(tmp_path, "+~whattime() +"), "go", now=now)
    assert outcome.reply.text == "Monday, January 5, 1998, 14:12"


def test_unix_is_refused_and_logged_unless_listed(tmp_path):
    outcome = first_turn(engine_for(tmp_path, "A +~unix('id') + B"), "go", answers={})
    assert outcome.reply.text == "A B"
    assert "command 'id' refused" in outcome.notes[0]


def test_unix_keeps_a_clients_words_in_one_argument_and_its_output_as_text(tmp_path):
    engine = engine_for(tmp_path, "+~unix(append('echo -n', star2())) +")
    engine.commands = {"echo"}
    with pytest.raises(NeedsAnswer) as need:
        first_turn(engine, "go a; b $(c)", answers={})
    assert need.value.call.arguments == ("-n", "a; b $(c)")
    reply = first_turn(engine, "go a; b $(c)", answers={need.value.call: Result("<b>x</b>")}).reply
    assert (reply.text, reply.html) == ("<b>x</b>", None)


@pytest.mark.parametrize("name", MOVES)
def test_a_move_of_the_eye(tmp_path, name):
    reply = classic_bot(tmp_path, {"^GO": f"Look +~{name}() +!"}).respond("go")
    assert reply.text == "Look!"
    assert [(action["type"], action["degrees"]) for action in reply.actions] == [MOVES[name]]


def test_random_demo_moves_every_way(tmp_path):
    bot = classic_bot(tmp_path, {"^GO": "+~random_demo() +"})
    moves = [move for _ in range(40) for move in bot.respond("go").actions]
    assert len(moves) == 40
    assert len({(move["type"], move["degrees"] > 0) for move in moves}) == 4


@pytest.mark.parametrize(
    ("host", "remark"),
    [
        ("", "I cannot tell where you are calling from."),
        ("pc.lab.example.edu", "from example.edu, a school or university."),
        ("a.example.co.uk", "from example.co.uk, a company in the United Kingdom."),
        ("a.example.np", "from example.np, in Nepal."),
        ("a.b.test", "from b.test."),
    ],
)
def test_nickname_remarks_on_the_domain(tmp_path, host, remark):
    engine = engine_for(tmp_path, "+~nickname() +")
    assert first_turn(engine, "go", host=host).reply.text.endswith(remark)


def test_yesno_says_both(tmp_path):
    bot = classic_bot(tmp_path, {"^IS": "+~yesno(input_string) +"})
    assert set(talk(bot, *["is it"] * 20)) == {"Yes.", "No."}


def test_randpar_picks_a_paragraph_of_a_file_in_the_bot(tmp_path):
    files = {"knowledge/SMILEYS": "<:-)\n\nHi\n+~star2() +\n"}
    bot = classic_bot(tmp_path, {"^GO": "+~randpar('smileys') +"}, files)
    assert set(talk(bot, *["go Ann"] * 20)) == {"<:-)", "Hi Ann"}


def test_randpar_reaches_neither_the_settings_nor_outside(tmp_path):
    (tmp_path / "outside").write_text("secret")
    rules = {"^GO": "[+~randpar(star2()) +]", "^UP": "[+~randpar('../outside') +]"}
    rules["^SETTINGS"] = "[+~randpar('bot.toml') +]"
    bot = classic_bot(tmp_path / "bot", rules, {"JOKES": "Ha.", "bot.toml": "name = 'x'"})
    assert talk(bot, "go jokes", "go bot.toml", "up", "settings") == ["[Ha.]", "[]", "[]", "[]"]


def test_narrate_goes_on_for_each_client_with_sentences_as_written(tmp_path):
    story = 'Dr. Ng woke. "Late!" <a href="/a.b?c. d">She ran</a>. Why? The end.<br>'
    rules = {"^TELL": f"+~narration() + {story} +~endai() +", "^MORE": "+~narrate() +"}
    bot = classic_bot(tmp_path, rules)
    assert talk(bot, "tell") == ['Dr. Ng woke. "Late!"']
    assert talk(bot, "more", client="other") == [""]
    assert "She ran</a>. Why?" in bot.respond("more").html
    assert talk(bot, "more", "more") == ["The end.", ""]


def test_search_evaluates_the_paragraph_that_it_finds(tmp_path):
    files = {"birds.alice": "Herons wade, +~setname('Ann') +.\n\nSwifts sleep aloft."}
    bot = classic_bot(tmp_path, {"^ABOUT": "+~search(star2()) +"}, files)
    reply = bot.respond("about a heron", trace=True)
    assert (reply.text, reply.fallback) == ("Herons wade, Ann.", False)
    assert [(s.file, s.line, s.depth) for s in reply.trace] == [
        ("main.alice", 1, 0),
        ("birds.alice", 1, 1),
    ]
    assert bot.respond("about owls").fallback


def test_learn_column_competes_by_its_count_of_letters(tmp_path):
    rules = {
        "^LEARN": "+~learn_column('green tea', star2()) +",
        "TEA": "A.",
        "ICED GREEN TEA": "B.",
    }
    bot = classic_bot(tmp_path, rules)
    said = ("learn Sencha", "some green tea", "iced green tea", "evergreen tea")
    assert talk(bot, *said) == ["", "Sencha", "B.", "A."]
    assert talk(bot, "green tea", client="other") == ["A."]


def test_gossip_is_found_by_search(tmp_path):
    rules = {"^I THINK": "+~nullify(setname('Ann')) + +~gossip('thinks', star2()) +"}
    bot = classic_bot(tmp_path, rules)
    assert talk(bot, "I think owls are wise", "an owl") == ["", "Ann thinks owls are wise."]
    assert talk(bot, "an owl", client="other") == ["I have no answer for that."]
