"""Read an answer: take off its labels, words and qualifiers, and parse what is left."""

from dataclasses import dataclass

from matchbox.graders.maths.compare.regions import TESTS
from matchbox.graders.maths.limits import UndecidableError
from matchbox.graders.maths.parse.binding import bind_alone
from matchbox.graders.maths.parse.chains import Chain, piecewise, read_chain, text_of
from matchbox.graders.maths.parse.conditions import read_condition
from matchbox.graders.maths.parse.parsing import parse
from matchbox.graders.maths.read import vocabulary
from matchbox.graders.maths.read.brackets import find
from matchbox.graders.maths.read.clauses import Clause, read_clauses
from matchbox.graders.maths.read.prose import check_wording
from matchbox.graders.maths.read.vocabulary import is_word
from matchbox.graders.maths.tree import Node, branch


@dataclass(frozen=True)
class Answer:
    value: Node
    chains: tuple[Chain, ...] = ()
    condition: Node | None = None
    definitions: tuple[Node, ...] = ()  # the equations after "where"


def read_answer(tokens: list[str]) -> Answer:
    if tokens and all(map(is_word, tokens)) and not find(tokens, vocabulary.COPULAS):
        return Answer(text_of(tokens))
    if doubts := [token[1:] for token in tokens if token in vocabulary.DOUBTS]:
        raise UndecidableError(f'it is qualified by "{doubts[0]}"')
    if tokens[:2] in (['"yes', ","], ['"no', ","]) and all(map(is_word, tokens[2:])):
        return Answer(text_of(tokens[:1] if '"or' not in tokens else tokens))
    conclusion = [-1, *find(tokens[:-1], vocabulary.CONCLUSIONS)][-1]
    clauses = read_clauses(tokens[conclusion + 1 :])
    if not clauses:
        raise UndecidableError("it states no value")
    chains = tuple(read_chain(clause.value) for clause in clauses)
    if _ends_in_conclusion(chains):
        clauses, chains = clauses[-1:], chains[-1:]
    values = [chain.value for chain in chains]
    if len(clauses) == 1:
        return _qualified(chains[0], clauses[0].condition)
    if all(clause.condition for clause in clauses) and clauses[0].condition != clauses[1].condition:
        return Answer(piecewise(clauses, values), chains)
    return Answer(_several(clauses, values), chains)


def explain_unread(tree: Node) -> None:
    """Raise, with the reason, if some part of the tree could not be parsed."""
    for node in tree.walk():
        if node.kind == "unread":
            bind_alone(parse(node.text.split()))


def _ends_in_conclusion(chains: tuple[Chain, ...]) -> bool:
    """As in a = 1, b = 2, a + b = 3."""
    *steps, last = (set(chain.label) for chain in chains)
    return len(steps) > 1 and all(step and step < last for step in steps)


def _several(clauses: list[Clause], values: list[Node]) -> Node:
    either = any(clause.joiner == '"or' for clause in clauses)
    if all(value.kind in TESTS for value in values):
        return Node("any" if either else "all", tuple(values))
    return branch("alternatives" if either else "list", *values)


def _qualified(chain: Chain, qualifier: list[str]) -> Answer:
    if not qualifier:
        return Answer(chain.value, (chain,))
    if {'"only', *vocabulary.OTHERWISE}.intersection([*qualifier, *chain.label[-1:]]):
        raise UndecidableError("it claims the value for some cases only")
    check_wording(qualifier)
    condition = read_condition(qualifier)
    parts = condition.args if condition.kind == "all" else (condition,)
    equations = tuple(part for part in parts if part.kind == "relation" and part.text == "=")
    if qualifier[0] in ('"where', '"with'):
        return Answer(chain.value, (chain,), definitions=equations)
    for part in parts:
        pinned = part.text == "=" or (part.text == "∈" and part.args[1].kind == "set")
        if pinned and part.args[0].text in chain.value.symbols() and not part.args[1].symbols():
            raise UndecidableError(f"it claims the formula for particular {part.args[0].text} only")
    return Answer(chain.value, (chain,), None if condition.kind == "prose" else condition)
