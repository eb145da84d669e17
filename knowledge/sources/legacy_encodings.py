"""Telling the legacy encoding of a text in a script other than Latin, by its commonest letters."""

import re

_RUSSIAN = "оеаинтсрвлк"
_JAPANESE = "のにはをたがでてとしれさいかなまするんこうあもりっだらくきよねわお"
_CHINESE = "的一是不了在人有我他中大上你好么也就要可以很和天名字叫喜什吗呢吧啊知道想能"
# In the right encoding, these make up about two thirds of a text...
_ALPHABETS = {
    "cp1251": _RUSSIAN,
    "koi8-r": _RUSSIAN,
    "cp1253": "αοιετσνηυρπάίέό",
    "cp1255": "יוהלארתמבש",
    "cp1256": "اليمونهرتب",
}
# ...and these about one third. In a wrong one, each has a third less.
_SYLLABARIES = {
    "gb18030": _CHINESE + "这个们来为说会谢欢",
    "cp950": _CHINESE + "這個們來為說會謝歡麼嗎",
    "cp932": _JAPANESE,
    "euc_jp": _JAPANESE,
    "cp949": "이다는의에을고하가지요니은서한기로사도나습세안녕어해있",
}
_HIGH_BYTES = re.compile(rb"[\x80-\xff]+")
_ASCII = re.compile(r"[\x00-\x7f]+")
_LEAST_BYTES = 12
_SAMPLE_BYTES = 200_000


def likely_codec(data: bytes) -> str | None:
    """None for Latin letters, whose accents stand alone, and wherever the signs are weak."""
    sample = data[:_SAMPLE_BYTES]
    runs = _HIGH_BYTES.findall(sample)
    size = sum(map(len, runs))
    if size < max(_LEAST_BYTES, 2 * len(runs)):
        return None
    scores = {codec: _share(sample, codec, common) - 1 / 3 for codec, common in _ALPHABETS.items()}
    scores |= {codec: _share(sample, codec, common) for codec, common in _SYLLABARIES.items()}
    best = max(scores, key=scores.__getitem__)
    return best if scores[best] > 1 / 6 else None


def _share(data: bytes, codec: str, common: str) -> float:
    letters = _ASCII.sub("", data.decode(codec, "replace")).lower()
    faults = letters.count("\ufffd")
    return (sum(map(letters.count, common)) - 5 * faults) / max(1, len(letters))
