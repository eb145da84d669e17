"""How the client spreads over several nodes and leaves one that fails."""

import pytest

from dinah.servers.client import AitpError, Client
from support.front import HANG_UP, ScriptedNode, wait_for

NAMES = [f"client {n}" for n in range(200)]


@pytest.fixture
def nodes():
    with ScriptedNode() as first, ScriptedNode() as second, ScriptedNode() as third:
        yield first, second, third


def connect(nodes, **options):
    return Client([node.address for node in nodes], **options)


def spread(client, nodes):
    for node in nodes:
        node.turns.clear()
    for name in NAMES:
        client.ask("hi", client=name)
    return [{turn["client"] for turn in node.turns} for node in nodes]


def test_fronts_agree_and_a_lost_node_moves_only_its_own_clients(nodes):
    with connect(nodes) as client, connect(nodes[::-1]) as other:
        before = spread(client, nodes)
        assert all(len(share) >= 10 for share in before)
        assert spread(other, nodes) == before
        nodes[0].__exit__()
        after = spread(client, nodes)
        assert after[0] == set() and after[1] > before[1] and after[2] > before[2]
        with ScriptedNode(port=nodes[0].port) as revived:
            wait_for(lambda: spread(client, (revived, *nodes[1:])) == before)


@pytest.mark.parametrize("fault", [HANG_UP, {"error": {"code": "unavailable", "message": "no"}}])
def test_the_next_node_gets_the_same_request_id(nodes, fault):
    for node in nodes:
        node.script = lambda frame: fault
    with connect(nodes) as client, pytest.raises(AitpError) as caught:
        client.ask("hi", client="ann")
    assert caught.value.retryable
    ids = [turn["request"] for node in nodes for turn in node.turns]
    assert len(ids) == 3 and len(set(ids)) == 1


def test_a_refusal_is_not_tried_elsewhere(nodes):
    for node in nodes:
        node.script = lambda frame: {"error": {"code": "rate_limited", "message": "no"}}
    with connect(nodes) as client, pytest.raises(AitpError):
        client.ask("hi")
    assert sum(len(node.turns) for node in nodes) == 1


def test_a_node_that_goes_silent_is_left(nodes):
    with connect(nodes, timeout=2) as client:
        spread(client, nodes)
        nodes[0].frozen = True
        after = spread(client, nodes)
    assert after[1] | after[2] == set(NAMES)
