"""One JSON document of any size, as the objects in its lists of messages."""

import re
from collections.abc import Generator, Iterable, Iterator
from typing import Any

import ijson

from .columns import input_columns, is_client_column, plain_name
from .entries import LogError, LogSource
from .lines import LONGEST_LINE, decode_block
from .records import Record, flatten

# Each list with one of these names is a conversation.
_CONVERSATIONS = frozenset("messages events turns history conversation dialog dialogue".split())
_LISTS = _CONVERSATIONS | frozenset(
    "chats leftchats list conversations sessions tracker trackers result results data items "
    "records rows entries log logs inputs questions sentences".split()
)
# In the export of a whole Telegram account.
_CHATS_WITHOUT_A_BOT = ("personal_chat", "saved_messages", "private_channel", "public_channel")
_DEEPEST = 8
_OPENING = re.compile(rb'\[\s*(?:\[\s*)?(?:\{\s*)?"|\{\s*\n\s*"|\{\s*"[^\n]*[\[{,][ \t]*\n')
_ONE_LINE = re.compile(rb'\{\s*"[^\n]*')


def is_document(first: bytes, is_named_so: bool) -> bool:
    """Whether a file that starts so is one value, and not JSON Lines."""
    start = first.removeprefix(b"\xef\xbb\xbf").replace(b"\r", b"\n").strip()
    if _OPENING.match(start) or (is_named_so and start.startswith(b"[")):
        return True
    return bool(_ONE_LINE.fullmatch(start)) and (is_named_so or len(start) > LONGEST_LINE / 8)


def read_document(blocks: Iterable[bytes], source: LogSource, line: int = 1) -> Iterator[Record]:
    walker = _Walker(blocks, source, line)
    has_records = False
    try:
        for record in walker.items({}, "", 0):
            has_records = True
            yield record
    except ijson.JSONError:
        problem = "the JSON is broken or cut short"
        if not has_records:
            raise LogError(f"{source.place}:{walker.line}: {problem}") from None
        source.skip(walker.line)
        source.remarks.append(f"{problem} at line {walker.line:,}; nothing after that was read")


class _Walker:
    """Lists of messages are passed through an item at a time. All else is built as usual."""

    def __init__(self, blocks: Iterable[bytes], source: LogSource, line: int) -> None:
        self.line = line
        self._source = source
        self._events = self._parse(blocks)
        self._lists = 0

    def items(self, outer: dict[str, Any], conversation: str, depth: int) -> Iterator[Record]:
        """`outer` is what has been read of the object that holds this list."""
        inherited = {key: value for key, value in flatten(outer) if is_client_column(key)}
        kind = outer.get("type")
        is_wanted = depth < 3 or kind not in _CHATS_WITHOUT_A_BOT
        is_wanted |= bool(self._source.options.bot_speaker)
        for event, value in self._events:
            line, lists = self.line, self._lists
            if event == "end_array":
                return
            if event == "start_array" and depth < _DEEPEST:
                inner = self._new_conversation() if depth else ""
                yield from self.items(outer, inner, depth + 1)
            elif event != "start_map" or not is_wanted:
                if isinstance(self._value(event, value), str) and is_wanted:
                    yield Record(line, value, conversation)
                else:
                    self._source.untyped += 1
            else:
                fields = yield from self._object(inherited, conversation, depth)
                if kind == "bot_chat" and fields.get("from") == outer.get("name"):
                    fields["is_bot"] = True
                if lists == self._lists:
                    yield Record(line, inherited | fields, conversation)

    def _object(
        self, inherited: dict[str, Any], conversation: str, depth: int
    ) -> Generator[Record, None, dict[str, Any]]:
        fields: dict[str, Any] = {}
        for event, key in self._events:
            if event == "end_map":
                break
            event, value = next(self._events)
            if not event.startswith("start"):
                fields[key] = value
            elif not _may_hold_messages(key, fields, depth):
                fields[key] = self._value(event, value)
            elif event == "start_map":
                fields[key] = yield from self._object(inherited | fields, conversation, depth + 1)
            else:
                is_new = plain_name(key) in _CONVERSATIONS or plain_name(key) not in _LISTS
                inner = self._new_conversation() if is_new else conversation
                for record in self.items(inherited | fields, inner, depth + 1):
                    if isinstance(record.value, dict) or plain_name(key) in _LISTS:
                        self._lists += 1
                        yield record
                self._lists += plain_name(key) in _CONVERSATIONS
        return fields

    def _new_conversation(self) -> str:
        self._source.conversations += 1
        return f"{self._source.place}#{self._source.conversations}"

    def _value(self, event: str, value: Any) -> Any:
        builder = ijson.ObjectBuilder()
        open_count = 0
        while True:
            builder.event(event, value)
            open_count += event.startswith("start") - event.startswith("end")
            if not open_count:
                return builder.value
            event, value = next(self._events)

    def _parse(self, blocks: Iterable[bytes]) -> Iterator[tuple[str, Any]]:
        events = ijson.sendable_list()
        # Without `use_float`, a number of thousands of digits crashes ijson's C code.
        parser = ijson.basic_parse_coro(events, multiple_values=True, use_float=True)
        waiting = 0
        for text in _texts(blocks, self._source):
            for piece in text.encode().splitlines(keepends=True):
                try:
                    parser.send(piece)
                except ValueError as error:
                    raise ijson.JSONError from error
                finally:
                    waiting = 0 if events else waiting + len(piece)
                    yield from events
                    events.clear()
                if waiting > LONGEST_LINE:
                    raise ijson.JSONError
                self.line += piece.endswith(b"\n")
        parser.close()


def _may_hold_messages(key: str, earlier: dict[str, Any], depth: int) -> bool:
    """A message's own lists, such as its entities, hold none. At the top, any key may."""
    if plain_name(key) in _LISTS:
        return depth == 0 or (depth < _DEEPEST and not input_columns(list(earlier)))
    return depth == 0 and not input_columns([*earlier, key])


def _texts(blocks: Iterable[bytes], source: LogSource) -> Iterator[str]:
    """Cut after quotes, which are never part of a wider character."""
    rest = b""
    for block in blocks:
        data = rest + block
        end = data.rfind(b'"') + 1 if len(data) < LONGEST_LINE else len(data)
        yield decode_block(data[:end], source)
        rest = data[end:]
    yield decode_block(rest, source)
