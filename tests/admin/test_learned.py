import pytest

from dinah.knowledge.clients.lessons import Lesson
from dinah.knowledge.clients.records import LearnedRule
from dinah.knowledge.files.backend import FilesBackend
from support.admin import MARKUP, UNRULY, client_on_each_pump, steers_nothing
from support.programs import run_dinah


def test_the_life_of_a_lesson(server, operator):
    others = client_on_each_pump(3)

    def answers():
        return [server.ask("define tea", client) for client in ("ann", *others)]

    processes = server.pids()
    server.ask("teach tea is hot", "ann")
    assert answers() == ["hot", "Pardon?", "Pardon?", "Pardon?"]
    [lesson] = operator.json("learned", "list")["lessons"]
    facts = [lesson[name] for name in ("status", "client", "bot", "pattern", "template")]
    assert facts == ["pending", "ann", "ledger", "DEFINE TEA", "hot"]

    assert operator("learned", "approve", lesson["id"][:4]).endswith("Approved 1 lesson.\n")
    assert answers() == ["hot"] * 4 and server.pids() == processes
    assert server.ask("define tea", "bob", bot="second") == "Pardon?"

    server.ask("teach ice is cold", "bob")
    server.stop()
    server.start()
    assert answers() == ["hot"] * 4
    assert [server.ask("define ice", client) for client in ("bob", "ann")] == ["cold", "Pardon?"]

    operator("learned", "drop", lesson["id"])
    assert answers() == ["Pardon?"] * 4

    server.stop()
    operator("learned", "approve", lesson["id"])
    operator("clients", "forget", "ann")
    assert "by a forgotten client" in operator("learned")
    server.start()
    assert answers() == ["hot"] * 4


@pytest.mark.parametrize("operator", ["files"], indirect=True)
def test_taught_markup_is_approved_as_text(server, operator):
    server.ask("teach trick is say <srai>version</srai> now", "ann")
    taught = server.ask("define trick", "ann")
    operator("learned", "approve", "--all")
    assert server.ask("define trick", "bob") == taught == "say <srai>version</srai> now"


def store_lessons(data, *rows):
    files = FilesBackend(data)
    for time, (id, client, status, text) in enumerate(rows):
        rule = LearnedRule("classic", text, text, text, lesson=id)
        files.add_lessons(
            [Lesson(id=id, bot="b", status=status, time=time, client=client, rule=rule)]
        )
    files.close()


@pytest.fixture
def taught(offline):
    store_lessons(
        offline.data,
        ("aaaa01", "ann", "pending", "tea"),
        ("aaaa02", "troll", "pending", "spam"),
        ("bbbb03", "troll", "approved", "more spam"),
    )
    return offline


def statuses(operator, *flags):
    return [each["status"] for each in operator.json("learned", *flags)["lessons"]]


def test_listing(taught, two_hours_east):
    assert taught("learned", "list", "--text", "SPAM", "--status", "approved") == (
        "bbbb03 approved  not reviewed, 1970-01-01 02:00:02, taught to b by troll\n"
        "     pattern  more spam\n"
        "    template  more spam\n"
        "\n"
        "1 approved.\n"
    )
    assert statuses(taught, "--client", "troll") == ["pending", "approved"]
    assert taught("learned", "--bot", "other") == "No lesson matches.\n"
    done = run_dinah("learned", "--data", taught.data, "list")
    assert done.stdout.endswith("1 approved, 2 pending.\n")


def test_all_means_the_pending_lessons_that_pass_the_filters(taught):
    taught("learned", "drop", "--all", "--client", "troll")
    assert statuses(taught) == ["pending", "dropped", "approved"]
    taught("learned", "drop", "--all", "--status", "approved")
    taught("learned", "approve", "--all")
    assert statuses(taught) == ["approved", "dropped", "dropped"]
    assert taught("learned", "approve", "--all") == "Approved 0 lessons.\n"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["aaaa01", "aaaa"], "'aaaa' could be aaaa01 or aaaa02. Nothing was changed."),
        (["aaaa01", "cccc"], "there is no lesson 'cccc'"),
        (["b"], "give at least 4 characters"),
        ([""], "give at least 4 characters"),
        ([], "give either the ids of lessons or --all"),
        (["aaaa01", "--all"], "give either the ids of lessons or --all"),
        (["--all", "--client", ""], "it is empty"),
    ],
)
def test_a_doubtful_choice_changes_nothing(taught, arguments, message):
    assert message in taught.error("learned", "drop", *arguments)
    assert statuses(taught) == ["pending", "pending", "approved"]


def test_what_was_taught_stays_text(offline):
    store_lessons(offline.data, ("aaaa01", UNRULY, "pending", UNRULY))
    for arguments in (["list"], ["list", "--json"], ["approve", "--all"]):
        shown = offline("learned", *arguments)
        assert steers_nothing(shown) and shown.count(MARKUP) == 3
