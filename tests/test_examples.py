"""The reference programs, where the folder that holds them lies beside the checkout."""

import subprocess
import sys
from pathlib import Path

import pytest

EXAMPLES = sorted((Path(__file__).parents[2] / "shared" / "examples").glob("*.py"))


@pytest.mark.skipif(not EXAMPLES, reason="no folder of reference programs beside the checkout")
@pytest.mark.parametrize("program", EXAMPLES, ids=[program.stem for program in EXAMPLES])
def test_runs_unchanged(program, tmp_path):
    run = subprocess.run(
        [sys.executable, "-B", program], cwd=tmp_path, capture_output=True, text=True
    )
    assert run.returncode == 0, run.stderr
