from hypothesis import given
from hypothesis import strategies as st

from dinah.servers.aitp.framing import LineFramer

streams = st.lists(st.sampled_from([b"a", b"bcd", b"\r", b"\n", b"\r\n", b"\xff"])).map(b"".join)


def test_a_stream_split_at_every_byte_gives_the_same_lines():
    stream = b"one\r\n\nfar too long\ntwo\nrest"
    for cut in range(len(stream) + 1):
        framer = LineFramer(5)
        lines = framer.feed(stream[:cut]) + framer.feed(stream[cut:])
        assert lines == [b"one", b"", None, b"two"]
        assert framer.finish() == b"rest"


@given(streams, st.integers(1, 9), st.integers(1, 6))
def test_framing_agrees_with_splitting_the_whole_stream(stream, step, limit):
    stream += b"\n"
    whole = [line.removesuffix(b"\r") for line in stream.split(b"\n")[:-1]]
    framer = LineFramer(limit)
    chunks = [stream[start : start + step] for start in range(0, len(stream), step)]
    lines = [line for chunk in chunks for line in framer.feed(chunk)]
    assert lines == [line if len(line) <= limit else None for line in whole]


def test_an_endless_line_is_reported_once_and_at_once():
    framer = LineFramer(10)
    assert framer.feed(b"x" * 11) == [None]
    assert framer.feed(b"x" * 1000) == []
    assert framer.feed(b"x\nnext\n") == [b"next"]
