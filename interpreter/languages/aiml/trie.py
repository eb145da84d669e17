"""The trie of patterns: nested dictionaries, built here and walked by the matcher."""

import marshal
from typing import Any, Final

from .patterns import (
    ANYTHING,
    CARET,
    DOLLAR,
    SETS,
    SHARP,
    STAR,
    UNDERSCORE,
    Key,
    is_symbol,
    is_word,
)

# A word leads to a node, or to the marshalled bytes of one that no input has reached yet.
Trie = dict[Key, Any]

# Leads from a pattern's end to the trie of its thats, and from there to that of its topics.
CONTEXT: Final = "_context"
# The rule that ends here. Where there is no CONTEXT, the that and topic left to match are `*`.
RULE: Final = "_rule"
# Which kinds of branch a node has beside words, as a sum of these. Absent if it has none.
FORKS: Final = "_forks"
HAS_DOLLAR: Final = 1
HAS_SHARP: Final = 2
HAS_UNDERSCORE: Final = 4
HAS_SETS: Final = 8
HAS_CARET: Final = 16
HAS_STAR: Final = 32
HAS_CONTEXT: Final = 64
BEFORE_WORD: Final = HAS_DOLLAR | HAS_SHARP | HAS_UNDERSCORE
AFTER_WORD: Final = HAS_SETS | HAS_CARET | HAS_STAR
_FORK_OF = {
    DOLLAR: HAS_DOLLAR,
    SHARP: HAS_SHARP,
    UNDERSCORE: HAS_UNDERSCORE,
    SETS: HAS_SETS,
    CARET: HAS_CARET,
    STAR: HAS_STAR,
    CONTEXT: HAS_CONTEXT,
}
# At the root: the trie of the patterns that hold symbols.
SYMBOLIC: Final = "_symbolic"

# A subtree of up to this many nodes is unpacked in one go, on first use.
_PACKED_NODES = 12


def end_of(root: Trie, segments: list[list[Key]], owned: set[int] | None = None) -> Trie:
    """The node for a pattern, that and topic, made if need be. The caller sets its RULE.

    With `owned`, the trie is shared: nodes whose ids are not in that set are copied, not changed.
    """
    node = _child(root, SYMBOLIC, owned) if any(map(is_symbol, segments[0])) else root
    for level, keys in enumerate(segments):
        if level:
            if CONTEXT not in node:
                if all(later == ANYTHING for later in segments[level:]):
                    break
                if RULE in node:
                    spelled_out = _child(_child(node, CONTEXT, owned), ANYTHING[0], owned)
                    spelled_out[RULE] = node.pop(RULE)
            node = _child(node, CONTEXT, owned)
        for key in keys:
            child = node.get(key) if owned is None else None
            node = _child(node, key, owned) if child is None else child
    return node


def _child(node: Trie, key: Key, owned: set[int] | None) -> Trie:
    child: Trie | bytes | None = node.get(key)
    if child is None:
        child = {}
        if key in _FORK_OF:
            node[FORKS] = node.get(FORKS, 0) | _FORK_OF[key]
    elif isinstance(child, bytes):
        child = dict(marshal.loads(child))
    elif owned is not None and id(child) not in owned:
        child = child.copy()
    if owned is not None:
        owned.add(id(child))
    node[key] = child
    return child


def pack(node: Trie, may_pack: bool = True) -> int:
    """Marshal the subtrees under words, so that loading costs little. Return the nodes left."""
    kept, packable = 1, 0
    for key, child in node.items():
        if isinstance(child, dict):
            size = pack(child, key != DOLLAR and key != SETS)
            if may_pack and is_word(key):
                packable += size
            else:
                kept += size
    if not packable or kept + packable <= _PACKED_NODES:
        return kept + packable
    for key, child in node.items():
        if isinstance(child, dict) and is_word(key):
            node[key] = marshal.dumps(child)
    return kept
