import subprocess
import sys

FILE = """import rsvm_sym as rs
s = rs.data("s")
kept = []
rs.holds(s >= 1)
for bound in (5, -1):
    overwritten = rs.holds(s * s >= bound)
for bound in (0, -1):
    claim = rs.holds(s * s >= bound)
    kept.append(claim)
"""


def test_a_claim_that_is_not_kept_gets_a_warning(tmp_path):
    (tmp_path / "claims.py").write_text(FILE)
    command = "import sys; from rsvm_sym.cli import main; sys.exit(main())"
    run = subprocess.run(
        [sys.executable, "-c", command, "check", "claims.py", "--examples", "3"],
        cwd=tmp_path,
        capture_output=True,
        text=True,
    )
    warnings = [line for line in run.stderr.splitlines() if "not kept" in line]
    assert [line.split("line ")[1][0] for line in warnings] == ["4", "6"]
