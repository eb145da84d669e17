"""The official `openai` package against the whole chain."""

import random
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import openai
import pytest
from openai.types.chat import ChatCompletion, ChatCompletionChunk

from dinah.servers.shared.rate_limit import RateLimiter
from support.bots import aiml, write_bot
from support.chat import RULES
from support.front import Front, ScriptedNode
from support.openai_client import connect
from support.server import serving


@pytest.fixture
def client(server):
    with connect(server.url) as client:
        yield client


def user(text):
    return {"role": "user", "content": text}


class Conversation:
    def __init__(self, client, model="namer", window=None, **options):
        self.window = window
        self.create = client.chat.completions.create
        self.options = {"model": model, **options}
        self.messages = [{"role": "system", "content": "Be brief."}]

    def say(self, text):
        messages = [*self.messages, user(text)]
        answer = self.create(messages=messages[-(self.window or 0) :], **self.options)
        if self.options.get("stream"):
            chunks = [ChatCompletionChunk.model_validate(chunk.to_dict()) for chunk in answer]
            assert chunks[-1].choices[0].finish_reason == "stop"
            reply = "".join(chunk.choices[0].delta.content or "" for chunk in chunks)
        else:
            reply = ChatCompletion.model_validate(answer.to_dict()).choices[0].message.content
        self.messages = [*messages, {"role": "assistant", "content": reply}]
        return reply


@pytest.mark.parametrize("stream", [False, True])
def test_a_conversation_has_memory_and_takes_each_turn_once(server, client, stream):
    before = len(server.log())
    chat = Conversation(client, stream=stream, temperature=0.2)
    assert chat.say("Call me Ottoline") == "Hello, Ottoline."
    words = " ".join(["many wörds"] * 30)
    for _ in range(8):
        assert chat.say(f"Say {words}") == words
    assert chat.say("Who am I?") == "You are Ottoline."
    turns = server.log()[before:]
    assert (len(turns), len({turn.client for turn in turns})) == (10, 1)


@pytest.mark.parametrize("options", [{}, {"user": "same"}])
def test_conversations_that_begin_alike_stay_apart(client, options):
    chats = {f"Guest{n}": Conversation(client, **options) for n in range(12)}
    for chat in chats.values():
        chat.say("Hello")
    for name, chat in chats.items():
        assert chat.say("Who am I?") == "A stranger."
        chat.say(f"Call me {name}")
    for name, chat in chats.items():
        assert chat.say("Who am I?") == f"You are {name}."


def test_an_edited_history_remembers_only_what_is_left_in_it(client):
    chat, branch = Conversation(client), Conversation(client)
    chat.say("Call me Ann")
    branch.messages = chat.messages
    chat.say("Call me Bea")
    assert branch.say("Who am I?") == "You are Ann."
    assert chat.say("Who am I?") == "You are Bea."


def test_a_history_from_elsewhere_is_told_again(client):
    chat = Conversation(client)
    chat.messages = [
        user([{"type": "text", "text": "Call me Cy"}]),
        user("a" * 9000),
        {"role": "assistant", "content": None},
        {"role": "tool", "content": "Call me Tool", "tool_call_id": "1"},
    ]
    assert chat.say("Who am I?") == "You are Cy."


@pytest.fixture
def kitchen():
    """A service that keeps the requests that it gets."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            self.server.orders.append(self.path)
            self.send_response(200)
            self.end_headers()
            self.wfile.write(b"Ordered.")

    with HTTPServer(("127.0.0.1", 0), Handler) as service:
        service.orders = []
        threading.Thread(target=service.serve_forever, args=(0.01,), daemon=True).start()
        yield service
        service.shutdown()


def test_a_retold_turn_makes_no_call_and_teaches_nobody_else(tmp_path, kitchen):
    lesson = "<category><pattern>SECRET</pattern><template>Plums.</template></category>"
    rules = {"ORDER *": '<sraix service="kitchen"><star/></sraix>'}
    rules["TEACH"] = f"<learnf>{lesson}</learnf>Noted."
    url = f"http://127.0.0.1:{kitchen.server_port}/"
    settings = f'learning = "open"\n[services.kitchen]\nurl = "{url}"\n'
    bot = write_bot(tmp_path / "namer", {"rules.aiml": aiml(RULES | rules), "bot.toml": settings})
    with serving(tmp_path, bot, "--pumps", 1) as server, connect(server.url) as client:
        chat = Conversation(client)
        assert chat.say("Order pizza") == "Ordered."
        history = chat.messages
        chat.say("Hello")
        chat.messages = [*history, user("Teach"), {"role": "assistant", "content": "Noted."}]
        assert chat.say("Order tea") == "Ordered."
        assert kitchen.orders == ["/?input=pizza", "/?input=tea"]
        assert (chat.say("Secret"), server.ask("Secret")) == ("Plums.", "Pardon?")
        assert [turn.input for turn in server.log() if turn.retold] == ["Order pizza", "Teach"]


@pytest.mark.parametrize(
    ("window", "options", "filler"),
    [(11, {}, "Say a{}"), (11, {}, "Say again"), (4, {}, "Say b{}"), (3, {"user": "u"}, "Say c{}")],
)
def test_a_caller_that_sends_only_its_last_messages_stays_one_client(
    server, client, window, options, filler
):
    before = len(server.log())
    chat = Conversation(client, window=window, **options)
    chat.say(f"Call me Ann{window}")
    for n in range(28):
        chat.say(filler.format(n))
    assert chat.say("Who am I?") == f"You are Ann{window}."
    turns = server.log()[before:]
    assert (len(turns), len({turn.client for turn in turns})) == (30, 1)


def test_a_regenerated_opening_does_not_pass_for_anothers_last_messages(client):
    opener, ann = Conversation(client), Conversation(client)
    ann.say("Call me Ann")
    for text in ("Say one", "Say two"):
        opener.say(text)
    history = opener.messages
    opener.say("Hello")
    for text in ("Say one", "Say two"):
        ann.say(text)
    opener.messages = history
    assert opener.say("Who am I?") == "A stranger."
    assert ann.say("Who am I?") == "You are Ann."


def test_one_exchange_does_not_identify_a_conversation(client):
    ann, other = Conversation(client), Conversation(client)
    ann.say("Call me Ann")
    ann.say("Say something common")
    other.messages = ann.messages[-2:]
    assert other.say("Who am I?") == "A stranger."


def test_conversations_that_end_alike_never_swap_memories(client):
    choose = random.Random(1).choice
    chats = {f"Guest{n}": Conversation(client, window=choose([5, 6, None])) for n in range(8)}
    for name, chat in chats.items():
        chat.say(f"Call me {name}")
    for _ in range(150):
        name = choose(list(chats))
        reply = chats[name].say(choose(["Hello", "Hello", "Hello", "Who am I?"]))
        forgotten = ["A stranger."] if chats[name].window else []
        assert reply in ["Hi there.", f"You are {name}.", *forgotten]


def test_a_users_conversations_are_found_by_that_name(server, client):
    Conversation(client, user="ottoline").say("Call me Otti")
    assert "Otti" in server.run("clients", "show", "ottoline").stdout


def test_a_named_client_is_the_same_as_in_chat(server, client):
    Conversation(client, metadata={"client": "di"}).say("Call me Di")
    assert Conversation(client, metadata={"client": "di"}).say("Who am I?") == "You are Di."
    assert server.visitor().say("Who am I?", client="di") == "You are Di."


def test_the_stream_helper_and_usage(client):
    with client.chat.completions.stream(
        model="namer", messages=[user("Hello")], stream_options={"include_usage": True}
    ) as stream:
        final = stream.get_final_completion()
    assert (final.choices[0].message.content, final.usage.total_tokens) == ("Hi there.", 3)


def test_models_are_the_bots(client):
    assert [model.id for model in client.models.list()] == ["namer", "other"]
    assert client.models.retrieve("other").id == "other"


@pytest.mark.parametrize(
    ("arguments", "status", "code"),
    [
        ({"model": "gpt-4"}, 404, "model_not_found"),
        ({"messages": []}, 400, "bad_request"),
        ({"messages": [{"role": "assistant", "content": "Hi"}]}, 400, "bad_request"),
        ({"messages": [user([{"type": "image_url", "image_url": {}}])]}, 400, "bad_request"),
        ({"messages": [user("a" * 9000)], "stream": True}, 413, "context_length_exceeded"),
        ({"n": 2}, 400, "bad_request"),
    ],
)
def test_errors_have_openais_shape(client, arguments, status, code):
    with pytest.raises(openai.APIStatusError) as caught:
        client.chat.completions.create(**{"model": "namer", "messages": [user("Hi")]} | arguments)
    error = caught.value
    assert (error.status_code, error.code, error.type) == (status, code, "invalid_request_error")


def test_keys_and_the_rate_limit_apply():
    limiter = RateLimiter(0.001, 4, limit_loopback=True)
    with (
        ScriptedNode() as node,
        Front(node.address, api_keys={"right": "shop"}, rate_limiter=limiter) as front,
    ):
        with pytest.raises(openai.AuthenticationError) as caught:
            connect(front.url, "wrong").models.list()
        assert caught.value.code == "invalid_api_key"
        chat = Conversation(connect(front.url, "right"), "echo")
        chat.messages = [user("retold")] * 10
        with pytest.raises(openai.RateLimitError):
            chat.say("Hello")
    assert [turn["client"][-9:] for turn in node.turns] == ["@key:shop"] * 2


def test_a_retry_after_a_failure_is_the_same_turn_of_the_same_client():
    answers = [{"reply": "a"}, {"error": {"code": "unavailable", "message": "no"}}, {"reply": "b"}]
    with ScriptedNode(lambda frame: answers.pop(0)) as node, Front(node.address) as front:
        chat = Conversation(connect(front.url), "echo")
        chat.say("one")
        with pytest.raises(openai.InternalServerError):
            chat.say("two")
        assert chat.say("two") == "b"
    first, failed, retried = [(turn["client"], turn["request"]) for turn in node.turns]
    assert failed == retried != first
