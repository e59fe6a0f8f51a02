"""The CPU time of checking: against a release, and as a problem gains families of constraints.

`python -m benchmarks.checking --against 1963735` checks that release's claims about the two papers
with it and with this checkout, one after the other. It needs the git history.
"""

import argparse
import io
import json
import multiprocessing
import os
import subprocess
import sys
import tarfile
import tempfile
from pathlib import Path

import rsvm_sym as rs
from benchmarks.proof_rates import cpu_seconds

ROOT = Path(__file__).parents[1]
FAMILIES = (20, 200)
# It uses only the public surface, which every release has. z3 may run in a child process.
_TIMER = """
import json, sys, psutil, rsvm_sym as rs
def cpu():
    own = psutil.Process()
    return sum(sum(process.cpu_times()[:4]) for process in [own, *own.children()])
seconds = {}
for name in sys.argv[1:]:
    claim, start = rs.load_claim(name), cpu()
    assert rs.check(claim).meets(claim.expect), name
    seconds[name] = cpu() - start
print(json.dumps(seconds))
"""


def _check(kind: str, families: int) -> tuple[float, str]:
    (n,) = rs.dims("n")
    x, c = rs.variable("x", n), rs.data("c", n)
    rows = {
        f"u{k}": rs.dot(rs.data(f"a{k}", n), x) <= rs.data(f"b{k}", positive=True)
        for k in range(families)
    }
    problem = rs.minimize(rs.dot(x, x) / 2 + rs.dot(c, x), **rows)
    rs.check(rs.holds(rs.dot(c, c) >= 0), examples=1)  # pays for the imports
    start = cpu_seconds()
    is_dual = kind == "its dual"
    claim = (
        rs.same_value(problem, problem.dual())
        if is_dual
        else rs.holds(problem.optimum().value <= 0)
    )
    status = rs.check(claim, examples=20).status
    return cpu_seconds() - start, status


def lines() -> list[str]:
    """Each check runs in a new process, so that no cache helps."""
    found = []
    with multiprocessing.get_context("spawn").Pool(1, maxtasksperchild=1) as pool:
        for kind in ("its dual", "a bound on its value"):
            (few, _), (many, status) = (pool.apply(_check, (kind, count)) for count in FAMILIES)
            title = f"a quadratic program, {kind}: 20 and 200 families"
            found.append(f"{title:<65}{few:9.1f} s{many:9.1f} s{many / few:7.1f}×  {status}")
    return found


def _papers(checkout: Path, only: list[str]) -> dict[str, float]:
    """The CPU seconds of each claim, with the package of that checkout."""
    command = [sys.executable, "-c", _TIMER, *only]
    environment = os.environ | {"PYTHONPATH": str(checkout), "OMP_NUM_THREADS": "1"}
    run = subprocess.run(command, cwd=checkout, env=environment, capture_output=True, check=True)
    return json.loads(run.stdout)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--against", required=True, metavar="COMMIT")
    commit = parser.parse_args().against
    table = (ROOT / "tests/release" / commit / "verdicts.tsv").read_text("utf-8").splitlines()
    ids = [row.split()[0] for row in table if row.startswith(("robust.", "variance."))]
    archive = subprocess.run(["git", "archive", commit], cwd=ROOT, capture_output=True, check=True)
    with tempfile.TemporaryDirectory() as folder:
        with tarfile.open(fileobj=io.BytesIO(archive.stdout)) as files:
            files.extractall(folder, filter="data")
        then, now = (_papers(checkout, ids) for checkout in (Path(folder), ROOT))
    for name in ids:
        print(f"{name:<40}{then[name]:8.1f} s{now[name]:8.1f} s")
    before, after = sum(then.values()), sum(now.values())
    print(f"{len(ids)} claims: {before:.0f} s then, {after:.0f} s now, {after / before:.2f}×")


if __name__ == "__main__":
    main()
