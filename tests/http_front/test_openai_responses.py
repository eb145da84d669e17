"""The Responses API, through the official `openai` package."""

import openai
import pytest
from openai.types.responses import Response, ResponseStreamEvent
from pydantic import TypeAdapter

from support.chat import write_namer
from support.openai_client import connect
from support.server import serving


@pytest.fixture
def client(server):
    with connect(server.url) as client:
        yield client


def say(client, text, previous=None, model="namer", **options):
    if previous:
        options["previous_response_id"] = previous.id
    answer = client.responses.create(model=model, input=text, **options)
    return Response.model_validate(answer.to_dict())


def refusal(*arguments, **options):
    with pytest.raises(openai.APIStatusError) as caught:
        say(*arguments, **options)
    return caught.value.status_code, caught.value.code


NOT_FOUND = 400, "previous_response_not_found"


@pytest.mark.parametrize("options", [{}, {"user": "ann"}, {"metadata": {"client": "ann"}}])
def test_an_id_continues_its_own_conversation(server, client, options):
    before = len(server.log())
    ann = say(client, "Call me Ann", instructions="Be brief.", **options)
    assert say(client, "Who am I?").output_text == "A stranger."
    for _ in range(3):
        ann = say(client, "Who am I?", ann)
        assert (ann.output_text, ann.usage.total_tokens) == ("You are Ann.", 6)
    turns = server.log()[before:]
    assert (len(turns), len({turn.client for turn in turns})) == (5, 2)


def test_streaming(client):
    words = " ".join(["many wörds"] * 30)
    first = say(client, "Call me Bea")
    with client.responses.stream(
        model="namer", input=f"Say {words}", previous_response_id=first.id
    ) as stream:
        deltas = [event.delta for event in stream if event.type == "response.output_text.delta"]
        second = stream.get_final_response()
    assert len(deltas) > 1 and "".join(deltas) == second.output_text == words
    events = client.responses.create(
        model="namer", input="Who am I?", previous_response_id=second.id, stream=True
    )
    events = TypeAdapter(list[ResponseStreamEvent]).validate_python([e.to_dict() for e in events])
    assert [event.sequence_number for event in events] == list(range(9))
    assert events[-1].response.output_text == "You are Bea."


def test_a_history_sent_as_input_takes_each_turn_once(server, client):
    before = len(server.log())
    items = [{"role": "developer", "content": "Be brief."}]
    for text in ("Call me Cy", "Hello", "Who am I?"):
        items.append({"role": "user", "content": [{"type": "input_text", "text": text}]})
        response = say(client, items)
        items += [*response.output, {"type": "reasoning", "id": "rs_1", "summary": []}]
    assert response.output_text == say(client, "Who am I?", response).output_text == "You are Cy."
    assert len(server.log()) - before == 4


def test_a_history_does_not_take_the_client_of_anothers_id(client):
    by_id, by_history = say(client, "Say alike"), say(client, "Say alike")
    opening, naming = ({"role": "user", "content": text} for text in ("Say alike", "Call me Di"))
    say(client, [opening, *by_history.output, naming])
    assert say(client, "Who am I?", by_id).output_text == "A stranger."


def test_a_retry_changes_nothing_and_a_branch_is_refused(server, client):
    first = say(client, "Call me Eve")
    assert refusal(client, "a" * 9000, first) == (413, "context_length_exceeded")
    second = say(client, "Call me Flo", first)
    before = len(server.log())
    assert say(client, "Call me Flo", first).id == second.id
    assert refusal(client, "Who am I?", first) == NOT_FOUND
    assert len(server.log()) == before
    assert say(client, "Who am I?", second).output_text == "You are Flo."


def test_errors(client):
    first = say(client, "Hello")
    assert refusal(client, "Hello", first, "other") == NOT_FOUND
    for wrong in ("resp_abc123", "é", first.id[:-3], first.id + "A"):
        assert refusal(client, "Hello", previous_response_id=wrong) == NOT_FOUND
    assert refusal(client, "Hello", model="gpt-4") == (404, "model_not_found")
    assert refusal(client, "Hello", conversation="conv_1") == (400, "bad_request")
    picture = {"role": "user", "content": [{"type": "input_image", "image_url": "x"}]}
    assert refusal(client, [picture]) == refusal(client, []) == (400, "bad_request")


def test_an_id_outlasts_a_restart_and_serves_only_its_caller(tmp_path):
    with (
        serving(tmp_path, write_namer(tmp_path), "--api-key", "a:one,b:two") as server,
        connect(server.url, "one") as owner,
        connect(server.url, "two") as other,
    ):
        first = say(owner, "Call me Gus")
        server.stop()
        server.start()
        assert refusal(other, "Who am I?", first) == NOT_FOUND
        assert say(owner, "Who am I?", first).output_text == "You are Gus."
