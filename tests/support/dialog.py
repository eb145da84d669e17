import msgspec

from dinah.knowledge.clients.store import Write
from dinah.logs.record import DialogRecord


def dialog_line(time, client="ann", text="hi", bot="alice"):
    return DialogRecord(
        v=1,
        time=float(time),
        bot=bot,
        client=client,
        ip="",
        turn=1,
        input=text,
        normalized=[text.upper()],
        reply="hello",
        rules=[],
        fallback=False,
        duration_ms=0.0,
    )


def logged_write(loaded, *records):
    return Write(loaded, msgspec.json.Encoder().encode_lines(records), records[-1].time)
