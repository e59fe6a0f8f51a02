import pytest

from rsvm_sym.cli import main

PROBLEMS = """
import rsvm_sym as rs
print("noise from the file")
(n,) = rs.dims("n")
v, c = rs.variable("v", n), rs.data("c", n)
quartic = rs.minimize(rs.dot(c, v) * rs.dot(v, v) ** 2)
problems = {"linear": rs.minimize(rs.dot(c, v), mu=v >= 0)}
"""


def test_a_problem_without_a_dual_hides_nothing_else(tmp_path, capsys):
    (tmp_path / "a.py").write_text(PROBLEMS)
    assert main(["derive", str(tmp_path / "a.py")]) == 0
    quartic, linear = capsys.readouterr().out.split("problems[linear]")
    assert "stationarity in v" in quartic and "Dual\n  Not derived: " in quartic
    assert "Lagrangian\n" in linear and "Dual\n  maximize" in linear
    assert "noise" not in quartic


@pytest.mark.parametrize(
    ("text", "message"), [("x = 1", "states no problem"), ("\n1 / 0", "a.py: line 2: ZeroDivision")]
)
def test_a_bad_file_is_explained(tmp_path, capsys, text, message):
    (tmp_path / "a.py").write_text(text)
    assert main(["derive", str(tmp_path / "a.py")]) == 2
    assert message in capsys.readouterr().err
