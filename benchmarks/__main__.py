"""Every speed figure of docs/performance.md, in one run: python -m benchmarks [--data DIR]."""

import argparse
import os
import platform
import subprocess
import sys
import time
from pathlib import Path

from benchmarks import checking, derivations, fits, large_models, tiny_instances

PARTS = ("tiny", "grids", "large", "plain", "models", "derivations", "families", "commands")


def command(*words: str, runs: int = 1) -> str:
    """The best wall time of `rsvm`, and its CPU time."""
    program = Path(sys.executable).with_name("rsvm")
    timings = []
    for _ in range(runs):
        start, before = time.perf_counter(), os.times()
        subprocess.run([program, *words], check=True, capture_output=True)
        timings.append((time.perf_counter() - start, sum(os.times()[2:4]) - sum(before[2:4])))
    wall, cpu = min(timings)
    return f"{'rsvm ' + ' '.join(words):<65}{wall:9.3f} s  ({cpu:.1f} s of CPU)"


def lines(part: str, data: Path | None, quick: bool) -> list[str]:
    if part == "derivations":
        return derivations.lines()
    if part == "families":
        return checking.lines()
    if part == "models":
        return large_models.lines(quick)
    if part == "commands":
        return [command("--help", runs=5)]
    rows = {
        "tiny": lambda: tiny_instances.rows(quick),
        "grids": lambda: fits.grid_rows(data, quick),
        "large": lambda: fits.large_rows(quick),
        "plain": lambda: fits.plain_svm_rows(quick),
    }
    return [fits.line(row) for row in rows[part]()]


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("parts", nargs="*", help=f"any of {', '.join(PARTS)}; all by default")
    parser.add_argument("--data", type=Path, help="the folder with sick.arff and abalone.csv")
    parser.add_argument("--quick", action="store_true", help="smaller sizes and fewer rivals")
    arguments = parser.parse_args()
    for part in set(arguments.parts) - set(PARTS):
        parser.error(f"there is no part {part!r}. Use any of {', '.join(PARTS)}.")
    print(f"{platform.machine()}, {os.cpu_count()} cores, Python {platform.python_version()}")
    for part in arguments.parts or PARTS:
        print(*lines(part, arguments.data, arguments.quick), sep="\n", flush=True)


if __name__ == "__main__":
    main()
