"""The official `openai` package against the whole chain."""

import openai
import pytest
from openai.types.chat import ChatCompletion, ChatCompletionChunk

from dinah.servers.shared.rate_limit import RateLimiter
from support.front import Front, ScriptedNode


def connect(url, key="anything"):
    # Each request takes a new connection, and so may reach either worker.
    headers = {"Connection": "close"}
    return openai.OpenAI(base_url=f"{url}/v1", api_key=key, max_retries=0, default_headers=headers)


@pytest.fixture
def client(server):
    with connect(server.url) as client:
        yield client


def user(text):
    return {"role": "user", "content": text}


class Conversation:
    def __init__(self, client, model="namer", **options):
        self.create = client.chat.completions.create
        self.options = {"model": model, **options}
        self.messages = [{"role": "system", "content": "Be brief."}]

    def say(self, text):
        messages = [*self.messages, user(text)]
        answer = self.create(messages=messages, **self.options)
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
