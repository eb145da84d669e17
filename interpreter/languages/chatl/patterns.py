"""Reading a pattern, or a list of words."""

import re
from collections.abc import Callable

from ....knowledge.sources.problems import did_you_mean
from ....normalize import Normalizer
from ....normalize.words import normal_form
from . import nodes
from .conditions import CONDITION, conditions_in, read_condition
from .nodes import ALL, ANY, GAP, NOT, REST, ROW, SET, STAR, WORD, Node, ScriptError

_TOKEN = re.compile(r'[()\[\]"]|[^\s()\[\]"]+')
_CONDITION = re.compile(CONDITION)
_TOKEN_OR_CONDITION = re.compile(rf'{CONDITION}[^\s()\[\]"]*|{_TOKEN.pattern}')
_TYPOGRAPHY = str.maketrans("“”„‘’", '"""\'\'')
_OPERATORS = ("AND", "THEN", "NEXT")
# Keeps clear of Python's recursion limit: each level takes up to ten stack frames.
_MOST_DEPTH = 50
_LONGEST_PHRASE = 50
_CLOSERS = {"(": ")", "[": "]", '"': '"'}
SET_NAME = re.compile(r"~[^\s~%*'\"()\[\],]+")

_QUESTIONS = ("who", "what", "when", "where", "why", "how", "yesno")
_SIGNS: dict[str, Node] = {
    "*": (STAR,),
    "<": (nodes.START,),
    ">": (nodes.END,),
    "%number": (nodes.NUMBER,),
    "%subject": (nodes.SUBJECT,),
    "%current": (nodes.TEST, "current", ""),
    "%last": (nodes.TEST, "last", ""),
    **{f"%{part}": (nodes.PART, part) for part in ("noun", "verb", "adjective", "adverb")},
    **{f"%tense={tense}": (nodes.TEST, "tense", tense) for tense in ("past", "present", "future")},
    **{f"%type={kind}": (nodes.TEST, "type", kind) for kind in ("question", "statement")},
    **{
        f"%type={kind}{ending}": (nodes.TEST, "type", kind)
        for kind in _QUESTIONS
        for ending in ("question", "")
    },
}


class PatternReader:
    """Reads text that is one pair of parentheses. Raises ScriptError."""

    def __init__(self, text: str, normalizer: Normalizer, warn: Callable[[str], None]) -> None:
        self._text = text.translate(_TYPOGRAPHY)
        self._tokens: list[str] = []
        self._has_conditions = False
        self._normalizer = normalizer
        self._depth_left = _MOST_DEPTH
        self._warn = warn

    def pattern(self) -> Node:
        return _settle_stars(self._read(has_conditions=True), is_followed=False)

    def members(self) -> list[Node]:
        """The words, phrases and sets of a synonym or topic line."""
        listed = self._read(has_conditions=False)
        return [] if listed == nodes.ALWAYS else _members(listed)

    def _read(self, has_conditions: bool) -> Node:
        self._has_conditions = has_conditions
        tokens = (_TOKEN_OR_CONDITION if has_conditions else _TOKEN).findall(self._text)
        self._tokens = [token for token in reversed(tokens) if token != ","]
        return self._term()

    def _peek(self) -> str:
        return self._tokens[-1] if self._tokens else ""

    def _takes(self, token: str) -> bool:
        return self._peek() == token and bool(self._tokens.pop())

    def _both(self) -> Node:
        parts = [self._row()]
        while self._takes("AND"):
            parts.append(self._row(after="AND"))
        return _join(ALL, parts)

    def _row(self, after: str = "") -> Node:
        """NEXT binds tighter than THEN, but either grouping matches the same sentences."""
        parts = [self._operand(after)]
        while self._peek() in ("NEXT", "THEN"):
            operator = self._tokens.pop()
            parts += [(GAP,)] * (operator == "THEN") + [self._operand(operator)]
        return _join(ROW, parts)

    def _operand(self, after: str) -> Node:
        negations = 0
        while self._takes("NOT"):
            negations, after = negations + 1, "NOT"
        token = self._peek()
        if after and token in (")", "]", "", *_OPERATORS):
            raise ScriptError(f"{after} needs something after it")
        if token in _OPERATORS:
            raise ScriptError(f"{token} needs something before it")
        if token == "OR":
            self._warn('OR is read as the word "or": a list already means any of its words')
        term = self._term()
        return term if not negations else (NOT, term) if negations % 2 else (NOT, (NOT, term))

    def _term(self) -> Node:
        token = self._tokens.pop()
        if token in _CLOSERS:
            return self._group(token)
        if token in (")", "]"):
            raise ScriptError(f"the pattern has a {token} that closes nothing")
        token = token if token == "'," else token.rstrip(",") or token
        if token.lower() in _SIGNS:
            return _SIGNS[token.lower()]
        if self._has_conditions and _CONDITION.match(token):
            return read_condition(token)
        if token[0] == "%" and len(token) > 1:
            hint = did_you_mean(token.lower(), list(_SIGNS))
            raise ScriptError(f"there is no test {token:.60}{hint}")
        if token[0] == "~":
            if not SET_NAME.fullmatch(token):
                raise ScriptError(f"{token:.60} is not the name of a set, such as ~colours")
            return SET, normal_form(token)
        return self._word(token)

    def _group(self, opener: str) -> Node:
        self._depth_left -= 1
        if self._depth_left < 0:
            raise ScriptError(f"the pattern is nested more than {_MOST_DEPTH} deep")
        parts = []
        while not self._takes(_CLOSERS[opener]):
            if self._peek() == "" or (self._peek() == ")" and opener != "("):
                raise ScriptError(f"the pattern has a {opener} that is never closed")
            parts.append(self._term() if opener == '"' else self._both())
        self._depth_left += 1
        if opener == '"' or not parts:
            return _join(ROW, parts)
        if any(map(nodes.takes_words, parts)) and any(map(_is_condition, parts)):
            self._warn("a condition in a list matches by itself: to require both, write AND")
        elif len(parts) > 1 and any(p[0] == NOT and not _is_condition(p) for p in parts):
            self._warn("a NOT in a list matches by itself: to require both, write AND NOT")
        if len(parts) > 1 and (nodes.STAR,) in parts:
            self._warn("a * in a list matches any input: to take the words after a, write a NEXT *")
        return _join(ANY, parts + [nodes.ALWAYS] * (opener == "["))

    def _word(self, token: str) -> Node:
        is_exact = token[0] == "'" and len(token) > 1
        text = token[is_exact:]
        words = self._normalizer.words(text.replace("_", " "))
        if not words:
            return nodes.SYMBOL, text
        if "*" in text:
            raise ScriptError(f"a * stands for whole words, so it needs spaces: {token:.60}")
        # A contraction is one form of its words: "don't" is not "didn't".
        mark = "'" if is_exact or ("'" in text and "_" not in text) else ""
        phrase = _join(ROW, [(WORD, mark + word) for word in words])
        joined = self._normalizer.words(text) if "_" in text else words
        if len(joined) == 1 and joined != words:
            return ANY, phrase, (WORD, mark + joined[0])
        return phrase


def _is_condition(node: Node) -> bool:
    return not nodes.takes_words(node) and any(conditions_in(node))


def _join(kind: str, parts: list[Node]) -> Node:
    flat = [inner for part in parts for inner in (part[1:] if part[0] == kind else [part])]
    return flat[0] if len(flat) == 1 else (kind, *flat)


def _settle_stars(node: Node, is_followed: bool) -> Node:
    """A star that ends its sequence takes the rest, and one beside THEN takes the gap."""
    kind = node[0]
    if kind == STAR:
        return node if is_followed else (REST,)
    if kind in (ANY, ALL, NOT):
        return kind, *(_settle_stars(child, is_followed and kind != NOT) for child in node[1:])
    if kind != ROW:
        return node
    settled: list[Node] = []
    for place in range(len(node) - 1, 0, -1):
        part = node[place]
        if part[0] != GAP:
            settled.append(_settle_stars(part, is_followed))
            is_followed = is_followed or nodes.takes_words(part)
        elif (STAR,) not in node[place - 1 : place + 2]:
            settled.append(part)
    return ROW, *reversed(settled)


def _members(node: Node) -> list[Node]:
    kind = node[0]
    if kind == ANY:
        return [member for child in node[1:] for member in _members(child)]
    is_phrase = kind == ROW and len(node) > 1 and all(part[0] == WORD for part in node[1:])
    if not (is_phrase or kind in (WORD, SET, STAR)):
        raise ScriptError('a list holds only words, "words in a row", names_like_this and ~sets')
    if is_phrase and len(node) - 1 > _LONGEST_PHRASE:
        raise ScriptError(f"a phrase in a list may have {_LONGEST_PHRASE} words at most")
    return [node]
