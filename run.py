"""Run a job from a checkout with nothing but Python. It builds `.venv` with what the job needs.

python3 run.py check [ARGUMENTS]      check the claims of both papers, or of your own files
python3 run.py test [ARGUMENTS]       run the tests
python3 run.py lint                   run ruff, mypy and import-linter
python3 run.py manual                 build the manual as build/manual/docs/index.html
python3 run.py notebooks              open the notebooks in JupyterLab
python3 run.py benchmarks [ARGUMENTS] measure speed and memory
"""

import hashlib
import os
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
ENVIRONMENT = ROOT / ".venv"
PROGRAMS = ENVIRONMENT / ("Scripts" if os.name == "nt" else "bin")
OLDEST_PYTHON = (3, 11)

# Job → the extras that it needs, and its commands. Further arguments go to the last command.
JOBS = {
    "check": ("", [["rsvm", "check"]]),
    "test": ("test", [["pytest", "--numprocesses=auto"]]),
    "lint": (
        "test,lint",
        [["ruff", "check", "."], ["ruff", "format", "--check", "."], ["mypy"], ["lint-imports"]],
    ),
    "manual": ("manual", [["sphinx-build", "-q", "-W", "-E", "-c", "docs", ".", "build/manual"]]),
    "notebooks": ("notebooks", [["jupyter", "lab", "notebooks"]]),
    "benchmarks": ("bench", [["python", "-m", "benchmarks"]]),
}


def install(extras):
    """Install the checkout with these extras, unless it is installed as it now stands."""
    wanted = hashlib.sha256((ROOT / "pyproject.toml").read_bytes() + bytes(ROOT)).hexdigest()
    stamp = ENVIRONMENT / f"installed-{extras or 'base'}"
    if stamp.is_file() and stamp.read_text() == wanted:
        return
    print(f"Installing into {ENVIRONMENT.name} ...", file=sys.stderr, flush=True)
    if not any(PROGRAMS.glob("pip*")):
        venv.create(ENVIRONMENT, with_pip=True, symlinks=os.name != "nt")
    pip = [PROGRAMS / "python", "-m", "pip", "install", "--quiet", "--disable-pip-version-check"]
    subprocess.run([*pip, "--editable", f".[{extras}]" if extras else "."], cwd=ROOT, check=True)
    stamp.write_text(wanted)


def main(job="", *arguments):
    if sys.version_info < OLDEST_PYTHON:
        sys.exit(f"rsvm-sym needs Python 3.11 or newer, and this is {sys.version.split()[0]}.")
    if job not in JOBS:
        print(__doc__, file=sys.stderr)
        return 0 if job in ("-h", "--help") else 2
    extras, commands = JOBS[job]
    try:
        install(extras)
    except (subprocess.CalledProcessError, OSError) as error:
        sys.exit(f"The installation failed: {error}\nMend the cause above, and run this again.")
    # `check` keeps the caller's folder, since its arguments are the caller's paths.
    folder = None if job == "check" else ROOT
    for program, *words in [*commands[:-1], [*commands[-1], *arguments]]:
        status = subprocess.call([PROGRAMS / program, *words], cwd=folder)
        if status:
            return status
    return 0


if __name__ == "__main__":
    try:
        sys.exit(main(*sys.argv[1:]))
    except KeyboardInterrupt:
        sys.exit(130)
