"""The evaluator gives one answer in every arithmetic, on generated trees."""

from contextlib import suppress

import numpy as np
import pytest

import rsvm_sym as rs
from rsvm_sym.check.smt_terms import NotAlgebraic, SmtTerms
from rsvm_sym.errors import LimitError, ModelError
from rsvm_sym.language.conditions import Relation
from rsvm_sym.language.linear import Reduction
from rsvm_sym.numbers.elementary import lowered, needs
from rsvm_sym.numbers.evaluation import EXACT, Evaluator, evaluate
from rsvm_sym.numbers.instance import Instance
from rsvm_sym.numbers.point import MAYBE, YES, Point


def defined_cases(trees, seeds, draw):
    """Trees, each with an instance at which it is defined, and the rational point of that."""
    for seed in seeds:
        drawn = trees(seed)
        with suppress(LimitError, OverflowError), np.errstate(all="ignore"):
            tree = draw(drawn)
            instance = drawn.point(tree, lowered(tree))
            point = Point.of(instance.exact(), rigorous=True)
            if point.decides(*needs(tree)) == YES and point[lowered(tree)] is not None:
                yield tree, instance, point


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
def test_floats_exact_numbers_and_both_kinds_of_ball_give_one_value(trees, seeds):
    compared = 0
    for tree, instance, point in defined_cases(trees, seeds(300), lambda t: t.scalar(3)):
        sharp, rough = point[lowered(tree)], Point.of(instance, rigorous=False)[lowered(tree)]
        if sharp.noise < 1e-30:
            exact = evaluate(tree, instance.exact()).astype(float)
            np.testing.assert_allclose(sharp.floats(), exact, rtol=1e-14, atol=1e-30)
            np.testing.assert_allclose(evaluate(tree, instance), exact, rtol=1e-9, atol=1e-9)
            assert (abs(rough.floats() - exact) <= rough.errors() + 1e-30).all(), tree
            compared += 1
    assert compared > 120


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
def test_every_arithmetic_and_z3_give_one_truth_value(trees, seeds):
    compared = by_z3 = 0
    for tree, instance, point in defined_cases(trees, seeds(200), lambda t: t.condition(2)):
        sharp = point[lowered(tree)][0]
        if (sharp != MAYBE).all():
            rough = Point.of(instance, rigorous=False)[lowered(tree)][0]
            assert (evaluate(tree, instance.exact()) == (sharp == YES)).all(), tree
            assert (evaluate(tree, instance) == (sharp == YES)).all(), tree
            assert (rough == sharp).all(), tree
            compared += 1
            with suppress(NotAlgebraic):
                core, model, *_ = SmtTerms(instance.exact()).model([lowered(tree)])
                assert (core if (sharp == YES).all() else model) is None, tree
                by_z3 += core is not None or model is not None
    assert compared > 100
    assert by_z3 > 70


class ProductOver(Reduction):
    pass


class Larger(Relation):
    pass


v, k = rs.data("v", 2), rs.index("k", 2)
STRANGERS = {
    "ProductOver": ProductOver.make(rs.sum(v[k], k).args),
    "Larger": Larger.make((v, v), (">=",)),
    "⊑": Relation.make((v, v), ("⊑",)),
}
EVALUATORS = {
    "floats": lambda instance: Evaluator(instance.floating()),
    "exact": lambda instance: Evaluator(instance, EXACT),
    "float balls": lambda instance: Point.of(instance, rigorous=False),
    "rational balls": lambda instance: Point.of(instance, rigorous=True),
    "z3": SmtTerms,
}


@pytest.mark.parametrize("arithmetic", EVALUATORS)
@pytest.mark.parametrize("name", STRANGERS)
def test_an_unknown_class_or_operator_is_refused(name, arithmetic):
    evaluator = EVALUATORS[arithmetic](Instance({}, {v: np.array([1.0, 2.0])}).exact())
    with pytest.raises(ModelError, match=f"no rule for {name}"):
        evaluator.value(STRANGERS[name])
