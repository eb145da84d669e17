import json
import threading
from concurrent.futures import ThreadPoolExecutor

from dinah.servers.admin.data import Admin
from support.admin import MARKUP, UNRULY, client_on_each_pump, steers_nothing
from support.front import wait_for
from support.programs import run_dinah


def keys(operator, *flags):
    return [(each["client"], each["bot"]) for each in operator.json("clients", *flags)["clients"]]


def test_list_show_export_import_and_forget_running_and_stopped(server, operator, tmp_path):
    server.ask("call me Zoë", "ann")
    server.ask("call me Robert", "bob")
    server.ask("teach tea is hot", "ann", bot="second")
    assert keys(operator) == [("ann", "second"), ("bob", "ledger"), ("ann", "ledger")]
    assert keys(operator, "list", "--text", "ROBERT") == [("bob", "ledger")]
    assert keys(operator, "list", "--bot", "second") == [("ann", "second")]
    assert operator("clients", "list").splitlines()[2].split()[2:] == ["1", "ledger", "bob"]
    shown = operator("clients", "show", "ann")
    for part in ("ann with ledger  1 turn", "name = Zoë", "input  call me Zoë", "DEFINE TEA"):
        assert part in shown

    file = tmp_path / "clients.jsonl"
    operator("clients", "export", "-o", file)
    server.ask("call me Other", "ann")
    assert operator.json("clients", "import", file) == {"imported": 3, "replaced": 3}
    assert server.ask("who am i", "ann") == "You are Zoë."
    misnamed = operator("clients", "export", "bob").replace("ledger", "Ledger")
    assert (
        "has no bot 'Ledger'" in operator.attempt("clients", "import", "-", stdin=misnamed).stderr
    )
    operator("clients", "forget", "bob", "--bot", "Ledger")

    forgot = operator("clients", "forget", "ann", "--bot", "second")
    assert forgot == "Forgot ann: 1 record, 1 log line, 1 lesson.\n"
    assert server.ask("who am i", "ann") == "You are Zoë."

    server.stop()
    assert operator.json("clients", "forget", "ann", "bob")["forgotten"] == [
        {"client": "ann", "records": 1, "log_lines": 4, "lessons": 0},
        {"client": "bob", "records": 1, "log_lines": 1, "lessons": 0},
    ]
    assert keys(operator) == [] and operator("review") == ""
    assert operator("clients", "import", file) == "Imported 3 records, replacing 0.\n"
    server.start()
    assert server.ask("who am i", "bob") == "You are Robert."
    assert server.ask("define tea", "ann", bot="second") == "hot"


def test_forgetting_while_others_talk_loses_nothing_of_theirs(server, operator):
    talkers, leavers = client_on_each_pump(3), client_on_each_pump(3, "leaver")
    turns, stop = dict.fromkeys(talkers, 0), threading.Event()

    def talk(client):
        with server.frames() as wire:
            while not stop.is_set():
                assert wire.call(client=client, text="say more")["reply"] == "more"
                turns[client] += 1

    def let_them_talk():
        before = dict(turns)
        wait_for(lambda: all(turns[client] > before[client] + 5 for client in talkers))

    with ThreadPoolExecutor(3) as threads:
        talking = [threads.submit(talk, client) for client in talkers]
        try:
            for leaver in leavers:
                server.ask("call me Hushword", leaver)
                server.ask("teach hushword is hushword", leaver)
                let_them_talk()
                forgot = operator("clients", "forget", leaver)
                assert forgot == f"Forgot {leaver}: 1 record, 2 log lines, 1 lesson.\n"
            let_them_talk()
        finally:
            stop.set()
    for each in talking:
        each.result()

    with Admin(operator.data, operator.store) as admin:
        assert {each.client: each.record.turns for each in admin.clients()} == turns
        log = list(admin.dialog())
        assert admin.lessons() == [] and len(log) == sum(turns.values())
    for client, count in turns.items():
        assert [line.turn for line in log if line.client == client] == list(range(1, count + 1))
    stored = b"".join(path.read_bytes() for path in operator.data.rglob("*.jsonl*")).lower()
    assert b"hushword" not in stored and b"leaver" not in stored
    for leaver in leavers:
        assert server.ask("who am i", leaver) == "You are nobody."
        assert server.ask("define hushword", leaver) == "Pardon?"


def test_a_follower_misses_nobody_else_when_a_client_is_forgotten(server, operator):
    others = client_on_each_pump(3)
    with Admin(operator.data, operator.store) as admin:
        follower = admin.follow()
        for word in ("one", "two"):
            for client in ("ann", *others):
                server.ask(f"say {word}", client)
            if word == "one":
                assert len(list(follower)) == 4
        operator("clients", "forget", "ann")
        seen = [(line.client, line.reply) for line in follower if line.client != "ann"]
    assert seen == [(client, "two") for client in others]


def import_one(operator, client, **record):
    document = {"v": 1, "bot": "b", "client": client, "record": record}
    operator("clients", "import", "-", stdin=json.dumps(document))


def test_a_mistyped_key_is_an_error(offline):
    import_one(offline, "ann@203.0.113.7")
    import_one(offline, "bob")
    for command in ("show", "export", "forget"):
        assert "nothing is stored of an: " in offline.error("clients", command, "an")
    assert "nothing is stored of ann: " in offline.error("clients", "forget", "ann", "bob")
    assert keys(offline) == [("ann@203.0.113.7", "b")]


def test_what_a_client_wrote_stays_text(offline):
    rule = {"language": "classic", "pattern": UNRULY, "template": UNRULY, "shown": UNRULY}
    table = {UNRULY: UNRULY}
    record = {"predicates": table, "state": table, "history": [[UNRULY] * 2], "learned": [rule]}
    import_one(offline, UNRULY, **record)
    assert keys(offline) == [(UNRULY, "b")]
    show = ["show", UNRULY]
    for arguments in (["list"], show, [*show, "--json"], ["export"], ["forget", UNRULY]):
        shown = offline("clients", *arguments)
        assert steers_nothing(shown) and MARKUP in shown
    assert steers_nothing(offline.error("clients", *show))


def test_a_name_is_enough_to_read_a_client_but_not_to_forget_one(server, operator):
    for key in ("ann@203.0.113.7", "bob@203.0.113.7", "bob@key:shop", "cy", "cy@key:shop"):
        server.ask("call me Someone", key)

    def reviewed(name):
        found = operator.json("review", "--client", name)["conversations"]
        return [each["client"] for each in found]

    assert [reviewed(name) for name in ("ann", "bob", "cy")] == [["ann@203.0.113.7"], [], ["cy"]]
    assert operator("clients", "show", "ann").startswith("ann@203.0.113.7 with ledger")
    assert json.loads(operator("clients", "export", "ann"))["client"] == "ann@203.0.113.7"
    several = operator.attempt("clients", "show", "bob")
    assert "did you mean bob@203.0.113.7 or bob@key:shop?" in several.stderr
    assert "did you mean ann@203.0.113.7?" in operator.attempt("clients", "forget", "ann").stderr
    assert len(keys(operator)) == 5


def test_listing_names_a_damaged_file(tmp_path):
    run_dinah("chat", "eliza", "--data", tmp_path, stdin="hello\n")
    (path,) = (tmp_path / "knowledge").rglob("*.jsonl")
    path.write_text("junk\n")
    assert f"{path} is damaged" in run_dinah("clients", "list", "--data", tmp_path).stderr
