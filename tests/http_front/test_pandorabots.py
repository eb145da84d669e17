from xml.etree import ElementTree

import pytest

from support.bots import aiml, write_bot
from support.front import BOT, Front, ScriptedNode
from support.server import serving


def test_one_response_a_sentence_and_a_session_id(server):
    visitor = server.visitor()
    first = visitor.send(
        "POST", "/talk?botkey=namer&client_name=ann&input=Hello.+Call+me+Ann."
    ).json
    session = first["sessionid"]
    assert first == {
        "status": "ok",
        "responses": ["Hi there.", "Hello, Ann."],
        "sessionid": session,
    }
    assert 0 < session < 2**31
    second = visitor.post("/talk", client_name="ann", sessionid=session, input="Who am I?").json
    assert second == {"status": "ok", "responses": ["You are Ann."], "sessionid": session}


def test_memory_goes_by_name_and_caller_not_by_session(server):
    def ask(ip, **fields):
        return server.visitor(ip).post("/talk", input="Who am I?", **fields).json["responses"]

    server.visitor().post("/talk/app/namer", client_name="bea", sessionid=7, input="Call me Bea")
    assert ask("127.0.0.1", client_name="bea") == ["You are Bea."]
    assert ask("127.0.0.1", client_name="bea", botkey="other") == ["A stranger."]
    assert ask("127.0.0.1", client_name="cy", sessionid=7) == ["A stranger."]
    assert ask("127.0.0.2", client_name="bea", sessionid=7) == ["A stranger."]


def test_anonymous_talk_makes_up_a_name(server):
    name = server.visitor().post("/atalk", input="Call me Di").json["client_name"]
    assert server.visitor().post("/atalk", input="Who am I?").json["responses"] == ["A stranger."]
    assert server.visitor().say("Who am I?", client=name) == "You are Di."


@pytest.mark.parametrize(
    ("fields", "status", "message"),
    [
        ({}, 400, "the field 'input' is missing"),
        ({"input": "a", "botkey": "x"}, 412, "there is no such bot; this server has: namer, other"),
    ],
)
def test_errors(server, fields, status, message):
    response = server.visitor().post("/talk", **fields)
    assert (response.status, response.json) == (status, {"status": "error", "message": message})


def test_an_old_botkey_needs_no_setting_where_there_is_one_bot():
    with ScriptedNode() as node, Front(node.address) as front:
        assert front.visitor.post("/talk", botkey="n0M6dW-old", input="hi").json["responses"] == [
            "hi"
        ]


def test_a_botkey_may_be_an_api_key_that_chooses_the_bot():
    keys = {"old": "second", "any": "shop"}
    with ScriptedNode() as node, Front(node.address, api_keys=keys) as front:
        node.bots = [BOT, BOT | {"name": "second"}]
        for botkey, status in [("old", 200), ("any", 200), ("second", 401)]:
            response = front.visitor.post("/talk", botkey=botkey, client_name="ann", input="hi")
            assert response.status == status
        front.visitor.post("/talk/app/second", user_key="any", client_name="ann", input="hi")
    assert [(turn["bot"], turn["client"]) for turn in node.turns] == [
        ("second", "ann@key:second"),
        ("echo", "ann@key:shop"),
        ("second", "ann@key:shop"),
    ]


def test_a_session_label_of_the_callers_own_comes_back(server):
    assert server.visitor().post("/talk", input="a", sessionid="9f-a").json["sessionid"] == "9f-a"


BUTTON = "<button><text>Tea &amp; cake</text><postback>tea</postback></button>"
CARD = f"<card><image>/a.png</image><title>A</title><subtitle>B</subtitle>{BUTTON}</card>"
TEMPLATES = [
    f"""It's "time".<br/>{BUTTON}<reply><text>No</text><postback>no</postback></reply>""",
    "See <link><text>the menu</text><url>https://shop.example/?a=1&amp;b=2</url></link>.",
    "Calling.<oob><dial>555 0100</dial></oob>",
    '<oob><sms urgent="a &amp; b"><to>Ann</to><body>Late</body></sms></oob><oob>beep</oob>',
    f"<carousel>{CARD}{CARD}</carousel><video>/a.mp4</video>",
    f"<b>One</b><split/><delay><seconds>2</seconds></delay><list><item>A{BUTTON}</item></list>",
]


def test_markup_comes_back_as_written_but_only_on_request(tmp_path):
    rules = {f"SHOW {n}": template for n, template in enumerate(TEMPLATES)}
    rules |= {"SAY *": "<input/>", "DIAL *": "<input/><oob><dial><input/></dial></oob>"}
    with serving(tmp_path, write_bot(tmp_path / "shop", {"rules.aiml": aiml(rules)})) as server:

        def talk(text, **fields):
            return server.visitor().post("/talk", input=text, **fields).json["responses"]

        for n, template in enumerate(TEMPLATES):
            assert talk(f"Show {n}", markup="true") == [template]
        assert talk("Show 2") == ["Calling."]
        assert talk("Say a. Show 2", markup="true") == [f"Say a {TEMPLATES[2]}"]
        assert talk("Say a. Say b", markup="true") == talk("Say a. Say b") == ["Say a", "Say b"]
        for verb, tags in [("Say", []), ("Dial", ["oob", "dial"])]:
            typed = f"{verb} <oob><dial>1</dial></oob> & co"
            tree = ElementTree.fromstring(f"<r>{talk(typed, markup='true')[0]}</r>")
            assert (tree.text, [each.tag for each in tree.iter()][1:]) == (typed, tags)
