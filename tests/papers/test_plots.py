"""rs.plot: what is on the axes is compared with geometry worked out by hand."""

import io
import subprocess
import sys
from fractions import Fraction

import numpy as np
import pytest
from matplotlib.figure import Figure

import rsvm_sym as rs
from rsvm_sym.models import robust as paper

PLANE = {"x": [[1, 0], [-1, 2]], "y": [1, -1]}
LINE = {"x": [[1], [-1], [Fraction(3, 4)]], "y": [1, -1, 1]}


def drawn(*arguments, **options):
    ax = rs.plot(*arguments, ax=Figure().subplots(), **options)
    ax.figure.savefig(io.BytesIO(), dpi=20)
    return ax


def outlines(ax):
    """The corners of each set, class +1 first."""
    return [path.vertices for collection in ax.collections for path in collection.get_paths()]


def area(corners):
    x, y = corners.T
    return abs(x @ np.roll(y, 1) - y @ np.roll(x, 1)) / 2


def lines(ax, style):
    return [line for line in ax.lines if line.get_linestyle() == style]


def captions(ax):
    return [text.get_text() for text in ax.get_legend().get_texts()][2:]


@pytest.mark.parametrize(
    ("region", "expected"),
    [
        (rs.ball(2, 0.5), np.pi / 4),
        (rs.ball(1, 0.5), 0.5),
        (rs.ball(rs.inf, 0.5), 1),
        (rs.ball(4, 1), 3.708149),  # 4 Γ(5/4)²/Γ(3/2)
        (rs.ball(2, 0.5) + rs.ball(rs.inf, 1), 4 + 4 * 2 * 0.5 + np.pi / 4),
        (rs.ellipsoid([[2, 0], [1, 1]]), 2 * np.pi),
        (rs.budget(1.5), 4 - 4 / 8),
        (rs.ball(1, 1.5) & rs.ball(rs.inf, 1), 4 - 4 / 8),
        (rs.shared_budget(1, 0.5), 0.5),
    ],
    ids=str,
)
def test_each_set_has_its_area_and_lies_around_its_sample(region, expected):
    for corners, centre in zip(outlines(drawn(PLANE, within=region)), PLANE["x"], strict=True):
        assert area(corners) == pytest.approx(expected, rel=1e-3)
        assert (corners.min(axis=0) + corners.max(axis=0)) / 2 == pytest.approx(centre, abs=1e-3)


def test_a_set_that_is_not_symmetric_keeps_its_side():
    corners, _ = outlines(drawn(PLANE, within=rs.box([0, -2], [1, 0])))
    assert corners.min(axis=0) == pytest.approx([1, -2])
    assert corners.max(axis=0) == pytest.approx([2, 0])


def test_a_problem_gives_each_sample_its_own_ball():
    rows = rs.uncertain("delta", paper.m, paper.n, within=rs.ball(paper.q, paper.gamma[paper.i]))
    by_rows = paper.hinge_problem(paper.total_slack, paper.margin(rows[paper.i]))
    for problem in (paper.robust_svm, by_rows):
        ax = drawn(PLANE | {"gamma": ["1/2", 1], "q": "inf"}, within=problem)
        assert [area(corners) for corners in outlines(ax)] == pytest.approx([1, 4])


def test_one_feature_gives_intervals_and_thresholds():
    ax = drawn(LINE | {"gamma": [0.5, 0.25, 0], "q": 2}, ([2], -1), within=paper.robust_svm)
    ends = [(corners[:, 0].min(), corners[:, 0].max()) for corners in outlines(ax)]
    assert ends == [(0.5, 1.5), (0.75, 0.75), (-1.25, -0.75)]
    assert [line.get_xdata()[0] for line in lines(ax, "-")] == pytest.approx([0.5])
    assert [line.get_xdata()[0] for line in lines(ax, "--")] == pytest.approx([1, 0])


def test_lines_are_level_sets():
    ax = drawn(PLANE, ([3, 4], -5, (2, 0.5)))
    for line, level in zip(lines(ax, "-") + lines(ax, "--"), (0, 2, -0.5), strict=True):
        for point in (line.get_xy1(), line.get_xy2()):
            assert np.dot([3, 4], point) - 5 == pytest.approx(level)
    assert not lines(drawn(PLANE, ([3, 4], -5), margins=False), "--")


def test_a_solution_is_drawn_as_it_is():
    solution = paper.c_svm.solve(**LINE, cost=100)
    (boundary,) = lines(drawn(LINE, solution), "-")
    assert boundary.get_xdata()[0] == pytest.approx(-1 / 8, abs=1e-5)


def test_a_counterexample_is_seen_in_one_call():
    optimum, w, b = paper.c_svm.optimum(), paper.w, paper.b
    shifted = rs.transfer(paper.c_svm, paper.c_svm, point={w: optimum[w], b: optimum[b] + 1})
    verdict = rs.replay(shifted, x=[[2], [0]], y=[1, -1], cost=10)
    ax = drawn(verdict)
    thresholds = [line.get_xdata()[0] for line in lines(ax, "-")]
    assert dict(zip(captions(ax), thresholds, strict=True)) == pytest.approx(
        {"(w*, b*)": 1, "mapped (w, b)": 0, "better (w, b)": 1}, abs=1e-6
    )
    assert captions(drawn(verdict.witness)) == ["(w*, b*)"]


def test_the_legend_says_why_a_boundary_is_missing():
    ax = drawn(PLANE, {"flat": ([1e-10, 0], 1e-10), "far": ([1, 0], 1e6)})
    assert captions(ax) == ["flat:\nw = 0, no boundary", "far:\nout of view"]
    assert ax.get_xlim()[0] > -3


def test_notes_and_captions_stay_text():
    twice = {"x": [[0, 0], [0, 0], [1, 1], [1, 1]], "y": [1, -1, 1, 1]}
    ax = drawn(twice, {r"$\oops$": ([1, 0], 0)}, notes=[r"$\a$", "b", "", ""])
    assert [text.get_text() for text in ax.texts] == [r"$\a$, b", "2 samples"]
    assert captions(ax) == [r"$\oops$"]


@pytest.mark.parametrize(
    ("arguments", "options", "message"),
    [
        ([None], {}, "takes a dict with the samples x"),
        ([rs.Verdict("proved", "")], {}, "no witness"),
        ([{"x": [[1, 2, 3]], "y": [1]}], {}, "3 features"),
        ([{"x": [[1], [2]], "y": [0, 1]}], {}, "values are -1, 1"),
        ([{"x": [[1], [np.nan]], "y": [1, 1]}], {}, "NaN"),
        ([PLANE, ([1], 0)], {}, "w is declared"),
        ([PLANE, "w"], {}, "Give a pair"),
        ([PLANE], {"notes": ["one"]}, "one for each sample"),
        ([PLANE], {"within": 0.5}, "not an uncertainty set"),
        ([PLANE], {"within": paper.c_svm}, "0 uncertain symbols"),
        ([PLANE], {"within": paper.robust_svm}, "no value is given for .*gamma"),
        ([PLANE | {"gamma": [1, 1, 1], "q": 2}], {"within": paper.robust_svm}, "m "),
        ([PLANE], {"within": rs.polyhedron([[1, 0]], [1])}, "unbounded"),
    ],
)
def test_bad_input_names_its_cause(arguments, options, message):
    with pytest.raises(rs.Error, match=message):
        drawn(*arguments, **options)


def test_without_matplotlib_the_error_names_the_extra():
    program = "import sys; sys.modules['matplotlib'] = None; import rsvm_sym as rs; rs.plot({})"
    result = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert "MissingExtraError" in result.stderr
    assert "pip install 'rsvm-sym[plot]'" in result.stderr
