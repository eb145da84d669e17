"""One conversation, as other programs write it down."""

import csv
import gzip
import io
import json
import random
import tracemalloc
import zipfile
from contextlib import suppress

import pytest

from dinah.knowledge.errors import DinahError
from dinah.logs.formats import LogEntry, LogError, LogSource, read_log
from support.programs import run_dinah

TYPED = ["got any maps", "the Zürich one: is it new", "ok"]
REPLIES = ["Which town?", "From last year.", "Goodbye."]
# 20 March 2026, 14:00 UTC.
START = 1_774_015_200
# Whether the bot spoke, the text, and the seconds since the start.
TALK = [(True, "Welcome!", 0)] + [
    (is_bot, text, 60 * turn + is_bot)
    for turn, pair in enumerate(zip(TYPED, REPLIES, strict=True), 1)
    for is_bot, text in enumerate(pair)
]


def each(form, client="Mia", bot="Atlas"):
    return "".join(
        form.format(who=bot if is_bot else client, text=text, m=at // 60, s=at % 60) + "\n"
        for is_bot, text, at in TALK
    )


def exchanges(form):
    return "".join(form.format(m=minute, text=text) + "\n" for minute, text in enumerate(TYPED, 1))


def table(*rows):
    out = io.StringIO()
    csv.writer(out).writerows(rows)
    return out.getvalue()


def json_lines(values):
    return "".join(json.dumps(value) + "\n" for value in values)


def workbook(**worksheets):
    def cells(row):
        return "".join(
            f'<table:table-cell office:value-type="string"><text:p>{cell}</text:p>'
            "</table:table-cell>"
            for cell in row
        )

    body = "".join(
        f'<table:table table:name="{title}">'
        + "".join(f"<table:table-row>{cells(row)}</table:table-row>" for row in rows)
        + "</table:table>"
        for title, rows in worksheets.items()
    )
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest:manifest/>")
        archive.writestr("content.xml", f"<office:spreadsheet>{body}</office:spreadsheet>")
    return out.getvalue()


def program_y(*texts, response="Yes.", client="mia"):
    questions = [
        {"srai": False, "sentences": [{"question": text, "response": response}]} for text in texts
    ]
    context = f"[rest] [{client}] [bot] [<programy.brain.Brain object at 0x1>]"
    return f"2026-03-20 14:01:00,5 - {context} [{json.dumps({'questions': questions})}]\n"


TELEGRAM = [
    {"id": 1, "type": "service", "actor": "Mia", "action": "clear_history", "text": ""},
    *(
        {
            "type": "message",
            "date": "2026-03-20T19:00:00",
            "date_unixtime": str(START + at),
            "from": "Atlas" if is_bot else "Mia",
            "from_id": f"user{1 + is_bot}",
            "text": [text[:1], {"type": "bold", "text": text[1:]}],
            "text_entities": [{"type": "plain", "text": text}],
        }
        for is_bot, text, at in TALK
    ),
    {"type": "message", "from": "Mia", "from_id": "user1", "photo": "1.jpg", "text": ""},
]
TELEGRAM_CHAT = {"name": "Atlas", "type": "bot_chat", "id": 2, "messages": TELEGRAM}
TELEGRAM_ACCOUNT = {
    "about": "An export.",
    "contacts": {"list": [{"first_name": "Jo"}]},
    "chats": {
        "list": [
            {"name": "Jo", "type": "personal_chat", "messages": [{"from": "Jo", "text": "lunch"}]},
            TELEGRAM_CHAT,
        ]
    },
}
DISCORD = [
    {
        "timestamp": f"2026-03-20T14:{at // 60:02}:{at % 60:02}+00:00",
        "content": text,
        "author": {"id": str(+is_bot), "name": "atlas" if is_bot else "mia", "isBot": bool(is_bot)},
        "embeds": [{"title": "x", "footer": {"text": "y"}}],
    }
    for is_bot, text, at in [(False, "Joined the server.", 0), *TALK]
]
RASA = [
    event
    for is_bot, text, at in TALK
    for event in (
        {"event": "action", "timestamp": START + at, "name": "action_listen"},
        {"event": "bot" if is_bot else "user", "timestamp": START + at, "text": text, "data": {}},
    )
]
TRACKER = {"sender_id": "mia", "latest_message": {"entities": [{"text": "x"}]}, "events": RASA}
ROLES = [["s1", "bot" if is_bot else "user", text] for is_bot, text, _ in TALK]

TIMED = {
    "android.txt": each("20/03/2026, 14:{m:02} - {who}: {text}"),
    "android-us.txt": each("3/20/26, 2:{m:02}\u202fPM - {who}: {text}"),
    "android-es.txt": each("20/3/26, 2:{m:02}\xa0p.\xa0m. - {who}: {text}", "+34 600 00 00 00"),
    "android-fi.txt": each("20.3.2026 klo 14.{m:02} - {who}: {text}"),
    "android-ko.txt": each("2026. 3. 20. 오후 2:{m:02} - {who}: {text}", "미아"),
    "android-zh.txt": each("2026/3/20 下午2:{m:02} - {who}: {text}"),
    "android-ca.txt": each("2026-03-20, 14 h {m:02} - {who}: {text}"),
    "android-ar.txt": each("٢٠\u200f/٣\u200f/٢٠٢٦، ٢:{m:02} م - {who}: {text}"),
    "iphone.txt": each("[20.03.26, 14:{m:02}:{s:02}] {who}: {text}", "~\u202fMia, Jo"),
    "logger.log": each("2026-03-20 14:{m:02}:{s:02},000 - INFO - {who}: {text}", "USER", "BOT"),
    "after.txt": each("{who} (2026-03-20 14:{m:02}:{s:02}): {text}"),
    "chatscript.txt": "Start: user:mia bot:atlas ip: rand:1 (~a) 0 ==> Hi\n"
    + exchanges("Respond: user:mia bot:a ip: (~a) {m}  {text} ==> A  When:Mar20'26-14:0{m}:00"),
    "program-y.log": program_y(TYPED[0], response=None)
    + "".join(program_y(*TYPED[:count]) for count in (1, 2, 3)),
    "program-d.xml": exchanges(
        '<?xml version="1.0"?>\n<log xmlns="urn:x">\n<record>\n'
        "<time>2026-03-20 14:0{m}:00,000</time>\n<botid>Atlas</botid><userid>mia</userid>\n"
        "<input>{text}</input>\n<reply>A &amp; B</reply></record>"
    ),
    "telegram.json": json.dumps(TELEGRAM_CHAT, indent=1, ensure_ascii=False),
    "telegram-sorted.json": json.dumps(TELEGRAM_CHAT, sort_keys=True),
    "telegram-account.json": json.dumps(TELEGRAM_ACCOUNT),
    "telegram.jsonl": json_lines(TELEGRAM),
    "discord.json": json.dumps({"channel": {"id": "9"}, "messages": DISCORD}, indent=2),
    "discord-newest-first.json": json.dumps(DISCORD[::-1]),
    "discord.jsonl": json_lines(DISCORD),
    "discord.csv": table(
        ["AuthorID", "Author", "Date", "Content", "Attachments"],
        *([*list(m["author"].values())[:2], m["timestamp"], m["content"], ""] for m in DISCORD),
    ),
    "rasa.json": json.dumps(TRACKER),
    "rasa-sorted": json.dumps([TRACKER], sort_keys=True, indent=2),
    "rasa-trackers.jsonl": json_lines([TRACKER, {"sender_id": "jo", "events": RASA[:2]}]),
    "rasa-broker.jsonl": json_lines({"sender_id": "mia", **event} for event in RASA),
    "rasa.csv": table(
        ["id", "sender_id", "type_name", "data"],
        *([1, "mia", event["event"], json.dumps(event)] for event in RASA),
    ),
}
UNTIMED = {
    "program-ab.txt": each("{who}: {text}", "Human", "Robot"),
    "titled.txt": "Chat of Friday\n\n" + each("{who}:{text}\n", "You", "ATLAS"),
    "markdown.md": each("**{who}:** {text}\n", "User", "Assistant"),
    "tags.txt": each("[{who}] {text}", "User", "Bot"),
    "console.txt": each("INFO:root:\x1b[1m{who}:\x1b[0m {text}", "User", "Bot"),
    "names.csv": table(["name", "message"], *(["MapBot" if b else "mia", t] for b, t, _ in TALK)),
    "names.txt": each("{who}: {text}"),
    "irc.log": each("14:{m:02} <{who}> {text}"),
    "program-d.log": each("[14:{m:02}:00] {who}> {text}", "0:0:0:0:0:0:0:1"),
    "chatscript-server.txt": exchanges(
        "Mar20 14:00 Respond: user:mia bot:a len:3 ip:::1 (~a) {m} `[x] {text}` ==> A  When:Mar20"
    ),
    "roles.csv": table(["session", "Rolle", "body"], *ROLES),
    "client.csv": table(["client_name", "input"], *(["mia", text] for text in TYPED)),
    "chat.json": json.dumps([{"role": role, "content": text} for _, role, text in ROLES]),
    "by-session.json": json.dumps({"s1": [{"who": who, "text": text} for _, who, text in ROLES]}),
    "roles.ods": workbook(Log=[["Export"], ["Session", "Role", "Message"], *ROLES]),
}
LOGS = TIMED | UNTIMED


def texts(entries):
    return [entry.text for entry in entries]


@pytest.mark.parametrize("name", LOGS)
def test_only_what_the_client_typed_is_read(read, name):
    found = read(name, LOGS[name])
    assert texts(found) == TYPED
    assert found[0].client
    assert {entry.client for entry in found} == {found[0].client}
    assert found[0].time == (START + 60 if name in TIMED else None)
    assert read.source.warnings() == []
    if isinstance(content := LOGS[name], str):
        assert read(name, gzip.compress(content.replace("\n", "\r\n").encode("utf-16"))) == found


@pytest.mark.parametrize("name", LOGS)
def test_a_mutated_log_is_read_or_refused(read, name):
    chance = random.Random(name)
    whole = LOGS[name].encode() if isinstance(LOGS[name], str) else LOGS[name]
    pieces = [b"", b"\n", b"\0", b"\xff", b'"', b":", b"null", b"1e999999", b"\\ud800", b"[" * 3000]
    pieces += [b" " * 3000, b"1:" * 1500, b"<a " * 1000, b"9" * 5000, b'{"messages":[' * 300]
    for _ in range(40):
        data = bytearray(whole)
        for _ in range(chance.randint(1, 4)):
            at, other = chance.randrange(len(data) + 1), chance.randrange(len(whole))
            piece = chance.choice([*pieces, whole[other : other + 40]])
            data[at : at + chance.choice([0, 1, 8, 200])] = piece
        with suppress(DinahError):
            assert all(entry.text.encode() for entry in read(name, bytes(data)))


@pytest.mark.parametrize("stamp", ["20/03/2026, 14:00 - ", "\u200e[20/03/2026, 14:00:00] "])
def test_whatsapps_own_words_are_left_out(read, stamp):
    lines = [
        "Messages are end-to-end encrypted. Tap to learn more.",
        'Mia changed the subject to "Maps: all"',
        "Mia: <Media omitted>",
        "Mia: \u200eimage omitted",
        "Mia: <Medien ausgeschlossen>",
        "Mia: This message was deleted",
        "Mia: IMG-1.jpg (file attached)\nis this it",
        "Mia: two maps <This message was edited>",
        "Mia: drei \u200e<Diese Nachricht wurde bearbeitet.>",
        "Mia: my list\n\nUser: me\n10:30 - Note: early",
        "Atlas: Sure.\nPrice: 3",
        "Mia: is 2 <b> or <3",
    ]
    found = read("c.txt", "".join(f"{stamp}{line}\n" for line in lines), bot_speaker=("atlas",))
    assert texts(found) == [
        "is this it",
        "two maps",
        "drei",
        "my list\n\nUser: me\n10:30 - Note: early",
        "is 2 <b> or <3",
    ]


def test_lines_without_a_speaker_continue_a_message(read):
    log = "[2026-03-20 14:00] User: a\nb\nBot: Two:\nTea: 3\nTea: 4\n-----\nUser: c\nBot: Yes\n"
    first, second = read("log.txt", log)
    assert (first.text, second.text) == ("a\nb", "c")
    assert first.client != second.client


def test_a_name_that_the_bot_answers_is_a_client_beside_the_user(read):
    assert texts(read("log.txt", "User: a\nBot: b\nMia: c\nBot: d\n")) == ["a", "c"]


def test_each_member_of_a_group_is_a_client(read):
    turns = ["mia: a", "pip: b", "jo: c", "mia: d", "pip: e", "sam: f", "pip: g", "jo: h", "pip: i"]
    found = read("log.txt", "\n".join(turns))
    assert [f"{entry.client}: {entry.text}" for entry in found] == [
        turn for turn in turns if not turn.startswith("pip")
    ]


def test_a_name_alone_does_not_outweigh_behaviour(read):
    with pytest.raises(LogError, match="--bot-speaker"):
        read("log.txt", each("[14:{m:02}:{s:02}] {who}: {text}", "Talbot"))


def test_the_flag_settles_who_the_bot_is(read):
    log = "mia: a\npip: b\nmia: c\npip: d\n"
    with pytest.raises(LogError, match=r"cannot tell .*'mia', 'pip'.*--bot-speaker NAME"):
        read("log.txt", log)
    assert texts(read("log.txt", log, bot_speaker=("MIA",))) == ["b", "d"]
    assert len(read("log.txt", log, bot_speaker=("none",))) == 4
    with pytest.raises(LogError, match="no speaker is called 'pop'; it has 'mia', 'pip'"):
        read("log.txt", log, bot_speaker=("pop",))
    assert texts(read("t.json", LOGS["telegram.json"], bot_speaker=("Mia",)))[1:] == REPLIES


@pytest.mark.parametrize("column", ["sender", "user_id", "name"])
def test_clients_who_take_turns_are_not_bots(read, column):
    found = read("log.csv", f"{column},text\nmia,a\njo,b\nmia,c\njo,d\n")
    assert [entry.client for entry in found] == ["mia", "jo", "mia", "jo"]
    assert read.source.warnings() == []


def test_plain_text_with_a_few_colons_is_no_transcript(read):
    lines = ["note: hi", "10:30", "me: too", "see http://x.example", "a: b", "why", "10:30 is fine"]
    assert texts(read("log.txt", "\n".join(lines))) == lines


@pytest.mark.parametrize("name", ["log.csv", "log.txt"])
@pytest.mark.parametrize("header", [["session", "role", "blurb"], ["a", "b", "c"]])
def test_an_unknown_text_column_is_asked_for(read, name, header):
    with pytest.raises(LogError, match="--column"):
        read(name, table(header, *ROLES))
    assert texts(read(name, table(header, *ROLES), column=header[2])) == TYPED


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("log.csv", "time,user,blurb\n1,mia,hi\n", "--column"),
        ("log.json", '{"messages": [\n{"from": "a", "blurb": "b"}]}', r"json:2: .*'blurb'"),
        ("log.json", '{\n"messages": oops}', "json:2: the JSON is broken"),
        ("messages.html", "<!DOCTYPE html>\n<p>hi</p>", "--format text"),
        ("log.txt", "[2026-03-20 14:00] mia\nhi\n[2026-03-20 14:01] pip\nHi\n", "--format text"),
    ],
)
def test_what_cannot_be_read_is_refused(read, name, content, message):
    with pytest.raises(LogError, match=message):
        read(name, content)


def test_an_early_program_y_log_comes_with_a_warning(read):
    log = "2026-03-20 14:00:00 - mia - Question[a [b]], Response[C]\n"
    log += "[console] [jo] [bot] [brain] [0] - Question[d], Response[E]\n"
    assert read("log", log) == [LogEntry("a [b]", "mia", START), LogEntry("d", "jo")]
    assert "<srai>" in read.source.warnings()[0]


def test_a_cut_document_keeps_its_whole_messages(read):
    whole = LOGS["discord.json"]
    assert texts(read("log.json", whole[: whole.index('"ok"')])) == TYPED[:2]
    assert "cut short" in read.source.warnings()[0]


def test_a_worksheet_without_a_header_is_named(read):
    data = workbook(Notes=[["made on Friday"]], Log=[["Question"], ["hi"]])
    assert texts(read("log.ods", data)) == ["hi"]
    assert "'Notes' is not read" in read.source.warnings()[0]


@pytest.mark.parametrize("newest_first", [False, True])
def test_a_document_on_one_line_streams(tmp_path, newest_first):
    count = 6000
    messages = [
        {"user_id": "mia", "ts": START + number, "text": f"é{number}", "extra": "x" * 3000}
        for number in range(count)
    ]
    path = tmp_path / "log"
    path.write_bytes(json.dumps({"messages": messages[:: 1 - 2 * newest_first]}).encode())
    tracemalloc.start()
    try:
        found = texts(read_log(LogSource(str(path))))
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert found == [f"é{number}" for number in range(count)]
    assert peak < path.stat().st_size / 2


def test_a_run_says_what_it_read_without_steering_the_terminal(tmp_path):
    bot, log = tmp_path / "bot.aiml", tmp_path / "log.txt"
    bot.write_text("<aiml><category><pattern>*</pattern><template>Hm</template></category></aiml>")
    log.write_text("[14:00] mia: hi\x1b[2J\n[14:00] p\x1bip: Hm\n")
    done = run_dinah("onslaught", bot, log, "--json", "--bot-speaker", "p\x1bip")
    assert json.loads(done.stdout)["inputs"] == 1
    assert done.stderr.splitlines() == [
        f"Read {log} as transcript: 1 input",
        "  The bot is 'p\\x1bip'",
        "  > hi\ufffd[2J",
    ]
