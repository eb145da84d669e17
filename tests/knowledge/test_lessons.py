import pytest
from hypothesis import given
from hypothesis import strategies as st

from dinah.knowledge.clients import lessons
from dinah.knowledge.clients.formats import NewerFormat
from dinah.knowledge.clients.lessons import LessonBook, parse_lessons
from dinah.knowledge.clients.records import LearnedRule

VERSION_1 = (
    b'{"v":1,"id":"a1","revision":0,"bot":"alice","status":"pending","reviewed":false,'
    b'"time":1700000000.5,"client":"ann","rule":{"language":"aiml","pattern":"HI",'
    b'"template":["Hello"],"shown":"Hello","lesson":"a1"}}\n'
)
[TAUGHT] = parse_lessons([VERSION_1])
APPROVED = TAUGHT.revised(status="approved", reviewed=True)


def test_version_1_is_read_and_a_newer_one_is_refused():
    assert TAUGHT.rule == LearnedRule("aiml", "HI", ["Hello"], "Hello", lesson="a1")
    assert parse_lessons([b"\n", b"{oops\n", VERSION_1]) == [TAUGHT]
    with pytest.raises(NewerFormat):
        parse_lessons([VERSION_1.replace(b'"v":1', b'"v":2')])


@given(st.permutations([TAUGHT, TAUGHT, APPROVED, APPROVED.revised(status="dropped")]))
def test_lines_may_be_read_in_any_order(lines):
    book = LessonBook()
    book.add(lines)
    assert book.shared("alice") == ([], {"a1"})


def test_unreviewed_lessons_are_bounded(monkeypatch):
    monkeypatch.setattr(lessons, "UNREVIEWED_LIMIT", 2)
    rules = [LearnedRule("aiml", name, [], name, lesson=name) for name in "ABC"]
    book = LessonBook()
    book.add([TAUGHT])
    book.add(book.offer("alice", "bea", rules, approve=False))
    assert [lesson.id for lesson in book.lessons()] == ["a1", "A"]
    book.add([APPROVED])
    assert [lesson.id for lesson in book.offer("alice", "bea", rules, approve=False)] == ["B"]
