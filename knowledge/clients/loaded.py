"""A client's record as it is stored: a snapshot line, then a line for each turn since."""

from collections import OrderedDict
from contextlib import suppress

import msgspec

from ..sources.encoding import decode
from .formats import UNREADABLE, refuse_newer
from .records import Change, ClientRecord

FORMAT_VERSION = 1
RECEIPTS_KEPT = 64
RECEIPT_BYTES = 256 * 1024
CACHE_BYTES = 256 * 1024 * 1024
# A record's length and this many last bytes, which hold the time of its last write, show whether
# someone else has written to it.
TAIL_BYTES = 32

# The bot's name and the client's key.
Key = tuple[str, str]


class Receipt(msgspec.Struct, gc=False):
    """The answer to a turn that had a request id, kept for a retry."""

    request: str
    turn: int
    time: float
    answer: msgspec.Raw


class _Snapshot(msgspec.Struct, kw_only=True, omit_defaults=True):
    v: int
    bot: str
    client: str
    record: ClientRecord
    receipts: list[Receipt] = []
    time: float


class _Entry(msgspec.Struct, kw_only=True, omit_defaults=True, gc=False):
    change: Change
    receipt: Receipt | None = None
    # Last in a line, so that the end of a stored record tells its versions apart.
    time: float


_encode = msgspec.json.Encoder().encode
_decode_snapshot = msgspec.json.Decoder(_Snapshot).decode
_decode_entry = msgspec.json.Decoder(_Entry).decode


class LoadedRecord(msgspec.Struct, eq=False):
    """A client's record, with what the store holds of it and the lines not yet stored."""

    key: Key
    record: ClientRecord = msgspec.field(default_factory=ClientRecord)
    # When it was last written.
    time: float = 0
    receipts: dict[str, Receipt] = {}
    _receipt_bytes: int = 0
    unsaved: bytes = b""
    # What the store holds: its length, the length of its first line, and its last bytes.
    size: int = 0
    snapshot_size: int = 0
    tail: bytes = b""
    # A line could not be read.
    damaged: bool = False
    # The stored text must be rewritten before anything is appended to it.
    torn: bool = False

    @classmethod
    def parse(cls, key: Key, data: bytes, place: object) -> "LoadedRecord":
        """All that can be read of a stored record. A torn last line is no damage."""
        loaded = cls(key, size=len(data), tail=data[-TAIL_BYTES:])
        if not _is_as_written(data):
            loaded.torn = True
            data = decode(data).encode()
        *lines, last = data.split(b"\n")
        for line in lines:
            if line.strip() and not loaded._read(line, place):
                loaded.damaged = True
        if last:
            loaded.torn = True
            # Power loss can leave zeros where the last line would be.
            start = last.rstrip(b"\0")[:6]
            unfinished = b'{"chan'.startswith(start) if lines else b'{"v":1'.startswith(start)
            loaded.damaged |= not loaded._read(last, place) and not unfinished
        return loaded

    def _read(self, line: bytes, place: object) -> bool:
        try:
            if self.snapshot_size:
                entry = _decode_entry(line)
                self.record.apply(entry.change)
                self.time, receipts = entry.time, [entry.receipt] if entry.receipt else []
            else:
                self.snapshot_size = len(line) + 1
                refuse_newer(line, FORMAT_VERSION, place)
                snapshot = _decode_snapshot(line)
                self.record, self.time, receipts = snapshot.record, snapshot.time, snapshot.receipts
        except UNREADABLE:
            return False
        for receipt in receipts:
            receipt.answer = receipt.answer.copy()
            self._keep(receipt)
        return True

    def _keep(self, receipt: Receipt) -> None:
        receipts = self.receipts
        receipts[receipt.request] = receipt
        self._receipt_bytes += len(receipt.answer)
        while len(receipts) > RECEIPTS_KEPT or (
            self._receipt_bytes > RECEIPT_BYTES and len(receipts) > 1
        ):
            self._receipt_bytes -= len(receipts.pop(next(iter(receipts))).answer)

    def stage(self, change: Change, time: float, receipt: Receipt | None = None) -> None:
        """Apply a turn. If the store then refuses `unsaved`, this object must be thrown away."""
        self.time = time
        if not self.size and not self.unsaved:
            self.unsaved = self.snapshot()
            self.snapshot_size = len(self.unsaved)
        self.unsaved += _encode(_Entry(change=change, receipt=receipt, time=time)) + b"\n"
        if receipt is not None:
            self._keep(receipt)
        self.record.apply(change)

    def mark_saved(self, lines: bytes) -> None:
        """The store has appended `lines`, or, if they start with a snapshot, holds only them."""
        if lines.startswith(b'{"v"'):
            self.size, self.snapshot_size = 0, lines.index(b"\n") + 1
            self.damaged = self.torn = False
        self.size += len(lines)
        self.tail, self.unsaved = lines[-TAIL_BYTES:], b""

    def snapshot(self) -> bytes:
        bot, client = self.key
        receipts = list(self.receipts.values())
        snapshot = _Snapshot(
            v=FORMAT_VERSION,
            bot=bot,
            client=client,
            record=self.record,
            receipts=receipts,
            time=self.time,
        )
        return _encode(snapshot) + b"\n"


def _is_as_written(data: bytes) -> bool:
    """False for a file that an editor has saved in another encoding."""
    try:
        data.isascii() or data.decode()
    except UnicodeError:
        return False
    return not data or (data.startswith(b"{") and not data.startswith(b"{\0"))


def key_in(first_line: bytes, place: object) -> Key | None:
    """Whose record begins with this line, if that can be told."""
    refuse_newer(first_line, FORMAT_VERSION, place)
    with suppress(*UNREADABLE):
        snapshot = _decode_snapshot(decode(first_line))
        return snapshot.bot, snapshot.client
    return None


class RecordCache:
    """The most recently used records, bounded by number and by size."""

    def __init__(self, capacity: int) -> None:
        self._capacity = capacity
        self._held: OrderedDict[Key, tuple[LoadedRecord, int]] = OrderedDict()
        self._bytes = 0

    def __len__(self) -> int:
        return len(self._held)

    def take(self, key: Key) -> LoadedRecord | None:
        """A record is out of the cache while in use, so one that fails to save is just lost."""
        held = self._held.pop(key, None)
        if held is None:
            return None
        self._bytes -= held[1]
        return held[0]

    def put(self, loaded: LoadedRecord) -> None:
        self._held[loaded.key] = loaded, loaded.size
        self._bytes += loaded.size
        while len(self._held) > self._capacity or self._bytes > CACHE_BYTES:
            self._bytes -= self._held.popitem(last=False)[1][1]

    def evict_idle(self, before: float) -> None:
        # A file's clock is coarser than ours, so its record may expire a moment early.
        for key in [key for key, (loaded, _) in self._held.items() if loaded.time < before + 1]:
            self.take(key)
