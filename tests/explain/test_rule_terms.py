"""A rule is one file: everything else explains it without knowing its name."""

import ast
from fractions import Fraction
from pathlib import Path

import pytest

import perceptron_tui
from perceptron_tui import Dataset, Rule
from perceptron_tui.engine.limits import Limits
from perceptron_tui.engine.problem import Problem
from perceptron_tui.explain.arithmetic import Arithmetic
from perceptron_tui.explain.numbers import Notation
from perceptron_tui.explain.screen import explain_visit
from perceptron_tui.rules.table import RULES
from perceptron_tui.session.session import Session
from perceptron_tui.session.snapshot import Snapshot

SOURCE = Path(perceptron_tui.__file__).parent
RULE_MODULES = {f"perceptron_tui.rules.{name.replace('-', '_')}" for name in RULES}
BITS = "a,b,c,y\n1,0,0,1\n0,1,1,-1\n1,1,0,1\n0,0,1,-1\n"


def branches_on_a_rule(source):
    """The lines that test for a rule's name, look one up, or import one rule's file."""
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.ImportFrom) and node.module in RULE_MODULES:
            yield node.lineno
        if isinstance(node, ast.Compare | ast.MatchValue | ast.Subscript | ast.Dict | ast.Set):
            constants = (part.value for part in ast.walk(node) if isinstance(part, ast.Constant))
            if RULES.keys() & constants:
                yield node.lineno


def test_no_file_outside_the_rules_branches_on_a_rules_name():
    assert list(branches_on_a_rule("x = 1\nif name in ('batch', 'other'): pass")) == [2]
    found = [
        f"{path.relative_to(SOURCE)}:{line}"
        for path in SOURCE.rglob("*.py")
        if path.parent != SOURCE / "rules"
        for line in branches_on_a_rule(path.read_text("utf-8"))
    ]
    assert not found


def visits(data, count, **options):
    session = Session(Problem(data, Rule(**options)), Limits(epochs=3))
    for _ in range(count):
        list(session.visit() or ())
        yield Snapshot(session)


def on_screen(snapshot, width):
    headline, lines = explain_visit(snapshot.visit, snapshot.exact, width)
    return [headline, *("".join(text for text, _ in line).rstrip() for line in lines)]


@pytest.mark.parametrize("name", RULES)
def test_the_numbers_of_a_rules_terms_come_to_the_step_that_it_took(name, write):
    checked = 0
    for snapshot in visits(perceptron_tui.load(write(BITS)), 8, rule=name):
        visit = snapshot.visit
        if visit.index >= 0 and visit.step:
            terms = Arithmetic(visit, Notation(snapshot.exact, in_full=True)).terms
            python = terms.numbers.translate(str.maketrans({"×": "*", "^": "**", "~": ""}))
            assert abs(eval(python)) == pytest.approx(abs(visit.step), rel=1e-5)
            assert eval(python) == pytest.approx(float(terms.result.lstrip("~")), rel=1e-5)
            checked += 1
    assert checked


def test_a_long_fraction_is_rounded_on_the_screen():
    data = Dataset.from_arrays([[1], [2]], [1, -1])
    (snapshot,) = visits(data, 1, start=[0, Fraction(-761509, 83600)])
    assert snapshot.exact
    text = "\n".join(on_screen(snapshot, 120))
    assert "scored ~-9.109" in text
    assert "/" not in text
