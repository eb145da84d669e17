import pytest

from support.bots import talk
from support.scripts import classic_bot


def reply_to(folder, template, said="go Ann"):
    return classic_bot(folder, {"^GO": template}).respond(said)


@pytest.mark.parametrize(
    ("template", "text"),
    [
        ("2 + 2, C++ and 1 + ~3", "2 + 2, C++ and 1 + ~3"),
        ("Hi+~star2()+there", "Hi Ann there"),
        ("Hi +~star2() + , you\n!", "Hi Ann, you !"),
        ("+~star2()+~star2() + ~star2() + +~star2()", "Ann Ann Ann Ann"),
        ("~star2() + is here", "Ann is here"),
        ("+~star2() + + 1", "Ann + 1"),
        ('"+~star2() +" is +~star2() +\'s (+~star2() +)', '"Ann" is Ann\'s (Ann)'),
        ("+~append('don't, no', 'it''s +~x() +') +", "don't, no it's +~x() +"),
        ("+~append('1 + 1', 7) +", "1 + 1 7"),
        ("+~append(\n~STAR2( ) ,\n'')\n+", "Ann"),
        ("if a <b and <srai>x</srai> &amp; AT&T", "if a <b and <srai>x</srai> & AT&T"),
    ],
)
def test_statements_and_text_join(tmp_path, template, text):
    assert reply_to(tmp_path, template).text == text


def test_the_authors_html_is_markup_and_the_clients_is_text(tmp_path):
    template = '<B>+~star2() +</B>. <script>x()</script><a href="/q?s=+~star2() +&t=1">More</a>'
    reply = reply_to(tmp_path, template, 'go <i>"x</i>')
    assert reply.text == '<i>"x</i>. More'
    assert reply.html.startswith("<b>&lt;i&gt;&quot;x&lt;/i&gt;</b>. <a href=")
    assert "<i>" not in reply.html and "script" not in reply.html and "&amp;t=1" in reply.html


@pytest.mark.parametrize(("block", "set_by_both"), [("randomsent", True), ("randomeval", False)])
def test_a_random_block_evaluates_all_or_one(tmp_path, block, set_by_both):
    choices = f"+~{block}() + +~setname('A') +. +~setjob('B') +. +~endai() +"
    bot = classic_bot(tmp_path, {"^GO": choices + " / +~getname() + +~getjob() +"})
    replies = {bot.respond("go", client=str(number)).text for number in range(20)}
    assert replies == ({"A / A B", "B / A B"} if set_by_both else {"A / A", "B / B"})


def test_only_the_authors_full_stops_separate_choices(tmp_path):
    choices = 'Pi is 3.14 . Well... no? Yes!.\n<a href="a. b">example.com</a>.+~that() +.'
    rules = {"^GO": f"+~randomeval() + {choices} +~endai() +", "^SAY": "One. Two"}
    bot = classic_bot(tmp_path, rules)
    replies = {talk(bot, "say", "go")[1] for _ in range(40)}
    assert replies == {"Pi is 3.14", "Well... no? Yes!", "example.com", "One. Two"}


def test_ifeq_compares_normalized_forms_and_blocks_nest(tmp_path):
    template = (
        "+~ifeq(star2(), 'I AM IN ') + In. +~elsneq() +"
        "+~randomsent() + +~ifeq(star2(), 'out') + Out. Far out +~endai() +. +~endai() + ok"
        "+~endai() +"
    )
    bot = classic_bot(tmp_path, {"^GO": template})
    assert talk(bot, "go I'm, in", "go OUT", "go up") == ["In.", "Out. Far out ok", "ok"]


def test_a_catch_all_counts_as_a_fallback_only_where_it_is_heard(tmp_path):
    bot = classic_bot(tmp_path, {"^A": "+~sr('x') +", "^B": "+~nullify(sr('x')) + Ok", ".*": "Eh?"})
    assert [bot.respond(text).fallback for text in "abx"] == [True, False, True]


def test_proper_nouns_and_acronyms_are_put_right(tmp_path):
    files = {
        "knowledge/PROPER-NOUNS": "PARIS\nnew york\nNew\nMcKay\n",
        "acronyms.txt": "un\nu.s.\n",
    }
    bot = classic_bot(tmp_path, {"^GO": "+~star2() + <a href='/paris'>paris</a>"}, files)
    reply = bot.respond("go paris's un, fun u.s. mckay new york at www.paris.example")
    assert reply.text == "Paris's UN, fun U.S. McKay New York at www.paris.example Paris"
    assert 'href="/paris"' in reply.html


@pytest.mark.parametrize(
    "template",
    [
        "+~sr('go') +",
        "+~sr(append(input_string, input_string)) +",
        "+~nullify(setname(append(getname(), append(getname(), 'x')))) +" * 60,
        "+~randpar('main.alice') +",
    ],
    ids=["sr", "growing sr", "doubling", "randpar"],
)
def test_a_runaway_gets_the_safe_reply(tmp_path, template):
    assert "too much" in reply_to(tmp_path, template).text
