"""Finding the words of a text in any script, and their normal form."""

import re
import unicodedata
from collections.abc import Mapping
from functools import cache
from typing import Any, Literal

Contractions = Mapping[str, tuple[str, ...]]

# Scripts written without spaces. Each of their graphemes is a word.
UNSPACED = (
    r"\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3005-\u3007\u3041-\u30fa\u30fc-\u30ff"
    r"\u31f0-\u31ff\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff\uff66-\uff9f\U00020000-\U000323af"
)
_UNSPACED_CHARACTER = re.compile(f"[{UNSPACED}]")
_ENDINGS = "com|org|net|edu|gov|mil|info|biz|dev|app|io|ai|uk|de|fr|es|ru|jp|cn|ca|au|nl|eu|np|br"
# Control characters, lone surrogates, and the noncharacters that carry a reply's markup.
_NOT_TEXT = re.compile(
    r"[\x00-\x08\x0e-\x1b\x7f-\x84\x86-\x9f\ud800-\udfff\ufdd0-\ufdef\ufffe\uffff]"
)
_INVISIBLE = re.compile(r"[\u00ad\u200b\u200e\u200f\u202a-\u202e\u2060\u2066-\u2069\ufeff]")
# `re` is right about Latin letters and common punctuation. The rest needs `regex`.
_BEYOND_LATIN = re.compile(r"[^\0-\u024f\u2010-\u2026€]")
_PIECE = re.compile(r".{1,1000}\S{0,100}", re.DOTALL)
_FOLDS = {
    # Joiners, variation selectors, and the optional vowel points of Arabic and Hebrew.
    **dict.fromkeys((0x200C, 0x200D, 0x640, 0x670, *range(0xFE00, 0xFE10), *range(0x64B, 0x653))),
    **dict.fromkeys(range(0x5B0, 0x5BE)),
    # Greek capitals are written without accents, and Turkish has two capital I's.
    **str.maketrans("ΆΈΉΊΌΎΏİ’ʼ", "ΑΕΗΙΟΥΩI''"),
}


def is_unspaced(character: str) -> bool:
    return _UNSPACED_CHARACTER.match(character) is not None


def only_text(text: str) -> str:
    return text if text.isascii() and text.isprintable() else _NOT_TEXT.sub("", text)


def composed(text: str, form: Literal["NFC", "NFKC"] = "NFC") -> str:
    """Piece by piece, since a run of combining marks takes time by the square of its length."""
    if len(text) <= 1000:
        return unicodedata.normalize(form, text)
    return "".join([unicodedata.normalize(form, piece) for piece in _PIECE.findall(text)])


def tidy(text: str) -> str:
    """On one line, composed, and without what cannot be seen."""
    text = only_text(text)
    if not text.isascii():
        text = composed(_INVISIBLE.sub("", text))
    return " ".join(text.split())


def normal_form(word: str) -> str:
    if word.isascii():
        return word.upper()
    return composed(composed(word, "NFKC").upper(), "NFKC").translate(_FOLDS)


@cache
def _word_finder(is_latin: bool, symbols: bool) -> Any:
    """Groups: 1 an address or number, 2 an initialism, 3 a word, 4 a symbol."""
    if is_latin:
        alnum, letter, grapheme = r"[^\W_]", r"[^\W_\d²³¹¼½¾]", ""
        currency, symbol = "[$¢£¤¥€]", "[$+<=>^`|~¢-¦¨©¬®-±´¸×÷€]"
    else:
        alnum = rf"[[\p{{L}}\p{{N}}\p{{M}}\u200c\u200d]--[{UNSPACED}\ufe00-\ufe0fʼ]]"
        letter = rf"[\p{{L}}--[{UNSPACED}]]"
        grapheme = rf"|(?=[\p{{L}}\p{{N}}])[{UNSPACED}][\p{{M}}\uff9e\uff9f]*"
        currency, symbol = r"\p{Sc}", r"\p{S}"
    # Bounded, so that a long dotted run is not scanned again from each of its words.
    label = rf"{alnum}(?:{alnum}|[-_]){{0,62}}+"
    whole = (
        rf"(?i:https?://|www\.)[!-~]*[A-Za-z0-9/]"
        rf"|{label}(?:[.+'’]{label}){{0,8}}+@{label}(?:\.{label}){{1,8}}"
        rf"|(?:{label}\.){{1,8}}(?i:{_ENDINGS})(?!{alnum})"
        rf"|\d++(?:\.\d++|,\d{{3}}(?!\d))+{alnum}*"
    )
    word = rf"{alnum}++(?:(?:_++|['’ʼ]){alnum}++)*+{grapheme}"
    source = (
        # Most words are followed by a space, which spares them the dearer alternatives.
        rf"(?:(?!{alnum}++(?: |$))(?:({whole})|({letter}(?:\.{letter})++(?!{alnum})\.?))|({word}))"
    )
    if symbols:
        source += rf"|({symbol}|[\[\]{{}}%/&@#*\\]|(?<!{letter})-(?!{letter}))"
    else:
        # Signs belong to the spelling of "$5", "-3" and "C++", though not to the normal form.
        source = rf"(?:(?<!\S)(?:{currency}|[-+#@]))?{source}(?:[+#%]++(?!{alnum}))?"
    if is_latin:
        return re.compile(source)
    import regex  # Slow to import, and most bots never need it.

    return regex.compile(source, regex.VERSION1)


def warm_up_words() -> None:
    """Compile now what most bots need, so that forked pumps share it and no turn waits for it."""
    for symbols in (False, True):
        _word_finder(True, symbols)


def find_words(
    text: str, contractions: Contractions, symbols: bool = False
) -> tuple[list[str], list[int]]:
    """The words in normal form, and the start and end of each one's spelling."""
    words: list[str] = []
    spans: list[int] = []
    is_ascii = text.isascii()
    finder = _word_finder(is_ascii or not _BEYOND_LATIN.search(text), symbols)
    start = 0
    # No word spans a space, and most pieces between spaces are one word that needs no search.
    for piece in text.split(" ") if is_ascii else [text]:
        stop = start + len(piece)
        bare = piece.removesuffix(",")
        if is_ascii and bare.isalnum() and (word := bare.upper()) not in contractions:
            words.append(word)
            spans.append(start)
            spans.append(start + len(bare))
        elif piece:
            for found in finder.finditer(text, start, stop):
                _add_found(found, contractions, words, spans)
        start = stop + 1
    return words, spans


def _add_found(found: Any, contractions: Contractions, words: list[str], spans: list[int]) -> None:
    kind = found.lastindex
    word = normal_form(found[kind])
    if word in contractions:
        expanded = contractions[word]
        words += expanded
        spans += found.span() * len(expanded)
    elif "'" in word and kind == 3:
        # "John's" is JOHN S, as published bots write it.
        start = found.start(kind)
        for part in re.split("['’ʼ]", found[kind]):
            words.append(normal_form(part))
            spans += start, start + len(part)
            start += len(part) + 1
    elif word:
        words.append(word.replace(".", "") if kind == 2 else word)
        spans += found.span()
