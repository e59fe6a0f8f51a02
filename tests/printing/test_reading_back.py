"""Printed text, read by the usual rules of precedence, has the value of what was printed."""

import re
from fractions import Fraction

from hypothesis import given, reject, settings
from hypothesis import strategies as st

import rsvm_sym as rs
from rsvm_sym.language.expression import constant

i, j = rs.index("i", 2), rs.index("j", 2)
y = rs.data("y", 2)
NUMBERS = {"a": Fraction(3), "b": Fraction(-5, 7)}
Y = [Fraction(2), Fraction(-11, 3)]
POWERS = {"²": 2, "³": 3}


class Reader:
    """Each rule returns a function from the indices' values to a number."""

    def __init__(self, text):
        text = re.sub(r"\{0 ≤ (\w+) < 2\}|0 ≤ (\w+) < 2", lambda m: m[1] or m[2], text)
        self.tokens = re.findall(r"(?:Σ|max|min)_(?:\{.*?\}|[a-z]\d*)|y_[a-z]\d*|[\d.]+|\S", text)
        self.tokens.append("end")

    def take(self, *choices):
        return self.tokens.pop(0) if self.tokens[0] in choices else None

    def sum(self):
        terms = [(-1 if self.take("−") else 1, self.term())]
        while sign := self.take("+", "−"):
            terms.append((1 if sign == "+" else -1, self.term()))
        return lambda at: sum(sign * term(at) for sign, term in terms)

    def term(self):
        first = self.factor()
        if self.take("/"):
            below = self.factor()
            assert self.tokens[0] in ("+", "−", ")", "end"), "a/b c has two readings"
            return lambda at: first(at) / below(at)
        if self.tokens[0] in ("+", "−", ")", "end"):
            return first
        self.take("·")
        rest = self.term()
        return lambda at: first(at) * rest(at)

    def factor(self):
        base = self.primary()
        degree = POWERS.get(self.take(*POWERS), 1)
        return lambda at: base(at) ** degree

    def primary(self):
        token = self.tokens.pop(0)
        if token == "(":
            inside = self.sum()
            assert self.take(")")
            return inside
        if token.startswith("y_"):
            return lambda at: Y[at[token[2:]]]
        if "_" in token:
            sign, indices = token.split("_")
            body = self.term()
            for name in reversed(indices.strip("{}").split(",")):
                body = reduced({"Σ": sum, "max": max, "min": min}[sign], body, name)
            return body
        return lambda at: NUMBERS.get(token) or Fraction(token)


def reduced(combine, body, name):
    return lambda at: combine(body(at | {name: value}) for value in (0, 1))


# Each builds an expression, and beside it the plain Python function that it means.
def arithmetic(operation, left, right):
    return operation(left[0], right[0]), lambda at: operation(left[1](at), right[1](at))


def raised(pair, degree):
    return pair[0] ** degree, lambda at: pair[1](at) ** degree


def over(kind, pair, index):
    return kind[0](pair[0], index), reduced(kind[1], pair[1], index.name)


LEAVES = [
    *((rs.data(name), lambda at, name=name: NUMBERS[name]) for name in NUMBERS),
    *((y[index], lambda at, index=index: Y[at[index.name]]) for index in (i, j)),
    *((constant(v), lambda at, v=v: v) for v in map(Fraction, ("-1", "2", "2/3", "-0.1"))),
]
OPERATIONS = [lambda p, q: p + q, lambda p, q: p - q, lambda p, q: p * q, lambda p, q: p / q]
TREES = st.recursive(
    st.sampled_from(LEAVES),
    lambda trees: st.one_of(
        st.builds(arithmetic, st.sampled_from(OPERATIONS), trees, trees),
        st.builds(raised, trees, st.sampled_from([2, 3, -1, -2])),
        st.builds(
            over,
            st.sampled_from([(rs.sum, sum), (rs.max, max), (rs.min, min)]),
            trees,
            st.sampled_from([i, j]),
        ),
    ),
    max_leaves=10,
)


@settings(derandomize=True, deadline=None, max_examples=500, database=None)
@given(TREES)
def test_text_has_the_value_of_the_expression(tree):
    expression, meaning = tree
    at = {"i": 0, "j": 1}
    try:
        expected = meaning(at)
    except ZeroDivisionError:
        reject()
    reader = Reader(str(expression))
    assert reader.sum()(at) == expected
    assert reader.tokens == ["end"]
