"""Adding, deleting and searching triples, as Program AB and Program-Y do."""

from base64 import b32decode, b32encode
from collections.abc import Iterator
from typing import NamedTuple

from .....normalize.words import only_text
from ..matcher import Match
from ..nodes import Attributes, Nodes, tags_in
from ..triples import change_triple, comparable, find_triples
from .table import Aiml, Operation, Program, Run, attribute, operation

# The value of each variable.
Bindings = dict[str, str]

_PARTS = ("subj", "pred", "obj")
_TUPLE = "tuple"


class _Clause(NamedTuple):
    # For each part of a triple: a variable's name, or what gives the text that it must be.
    terms: list[str | Run]
    is_negated: bool = False

    @property
    def variables(self) -> list[str]:
        return [term for term in self.terms if isinstance(term, str)]


def _clause(attributes: Attributes, aiml: Aiml, is_negated: bool = False) -> _Clause:
    """Only an author can write a variable: a client's "?x" is text."""
    terms: list[str | Run] = []
    for part in _PARTS:
        written = attributes.get(part, "?")
        if isinstance(written, str) and written.strip().startswith("?"):
            terms.append(part if written.strip() == "?" else written.strip())
        else:
            terms.append(attribute(attributes, part, aiml))
    return _Clause(terms, is_negated)


def _solutions(clauses: list[_Clause], match: Match) -> list[Bindings]:
    solutions: list[Bindings] = [{}]
    for clause in clauses:
        texts = [None if isinstance(term, str) else term(match) for term in clause.terms]
        if clause.is_negated:
            solutions = [
                s for s in solutions if next(_extend(s, clause, texts, match), None) is None
            ]
        else:
            solutions = [new for s in solutions for new in _extend(s, clause, texts, match)]
    return solutions


def _extend(
    known: Bindings, clause: _Clause, texts: list[str | None], match: Match
) -> Iterator[Bindings]:
    wanted = [
        known.get(term) if isinstance(term, str) and term not in _PARTS else text
        for term, text in zip(clause.terms, texts, strict=True)
    ]
    for triple in find_triples(match.turn, wanted):
        match.turn.spend(4)
        found = known | dict(zip(_PARTS, triple, strict=True))
        if all(
            comparable(found.setdefault(term, part)) == comparable(part)
            for term, part in zip(clause.terms, triple, strict=True)
            if isinstance(term, str)
        ):
            yield found


def _write_tuple(bindings: Bindings) -> str:
    """One word that holds its values, so it survives <first>, a predicate and a reduction."""
    fields = "\n".join(field for pair in bindings.items() for field in pair)
    return _TUPLE + b32encode(fields.encode()).decode().rstrip("=").lower()


def _read_tuple(word: str) -> Bindings:
    code = word.lower().removeprefix(_TUPLE)
    try:
        fields = b32decode(code + "=" * (-len(code) % 8), casefold=True).decode().split("\n")
        # A client can type such a word, and must not get markup by it.
        return dict(zip(fields[::2], map(only_text, fields[1::2]), strict=True))
    except ValueError:
        return {}


def _changing(is_added: bool) -> Operation:
    def build(attributes: Attributes, children: Nodes, aiml: Aiml) -> Program:
        parts = [attribute(attributes, part, aiml) for part in _PARTS]

        def run(match: Match) -> str:
            if all(triple := [" ".join(part(match).split()) for part in parts]):
                change_triple(match.turn, triple, is_added)
            else:
                match.turn.note("a triple needs a subject, a predicate and an object")
            return ""

        return run

    return build


operation("addtriple", attributes=" ".join(_PARTS))(_changing(is_added=True))
operation("deletetriple", attributes=" ".join(_PARTS))(_changing(is_added=False))
# The clauses, which <select> reads for itself.
operation("select:q", "select:notq", attributes=" ".join(_PARTS))(lambda *_: "")


@operation("select", attributes="vars")
def select(attributes: Attributes, children: Nodes, aiml: Aiml) -> Program:
    clauses = [
        _clause(given, aiml, is_negated=tag == "select:notq")
        for tag, given, _ in tags_in(children)
        if tag.startswith("select:")
    ]
    clauses.sort(key=lambda clause: clause.is_negated)
    variables = [name for clause in clauses for name in clause.variables] or list(_PARTS)
    listed = attribute(attributes, "vars", aiml)

    def run(match: Match) -> str:
        # Solutions count as one if they agree in the variables that are listed.
        visible = listed(match).split() or variables
        tuples: dict[tuple[str, ...], str] = {}
        for solution in _solutions(clauses, match):
            match.turn.spend(10 + (sum(map(len, solution.values())) >> 2))
            key = tuple(comparable(solution.get(name, "")) for name in visible)
            tuples.setdefault(
                key, _write_tuple({v: solution[v] for v in variables if v in solution})
            )
        return " ".join(tuples.values()) or "NIL"

    return run


@operation("uniq", attributes=" ".join(_PARTS))
def uniq(attributes: Attributes, children: Nodes, aiml: Aiml) -> Program:
    clause = _clause(attributes, aiml)
    default = aiml.properties.get("default-get", "")

    def run(match: Match) -> str:
        values = (each[name] for each in _solutions([clause], match) for name in clause.variables)
        return " ".join(dict.fromkeys(values)) or default

    return run


def tuple_values(attributes: Attributes, aiml: Aiml) -> Program:
    """A <get> that holds a <tuple>: the values of its variables, in each tuple that is given."""
    names = attribute(attributes, "var" if "var" in attributes else "name", aiml)
    tuples = attribute(attributes, "tuple", aiml)
    default = aiml.properties.get("default-get", "")

    def run(match: Match) -> str:
        wanted, given = names(match).split(), map(_read_tuple, tuples(match).split())
        return " ".join(each[name] for each in given for name in wanted if name in each) or default

    return run
