"""The share of true claims that the prover alone proves: python -m benchmarks.proof_rates [PATH …].

With no path it measures the held-out results, or with --seen those that the tactics were developed
on. Times are CPU times, those of z3's process included.
"""

import argparse
import gc
import statistics
import time
from collections.abc import Sequence
from contextlib import suppress
from fractions import Fraction
from pathlib import Path
from typing import NamedTuple

import psutil

import rsvm_sym as rs
from benchmarks import held_out, seen_results
from rsvm_sym.check.grading import grade
from rsvm_sym.runner.collection import claim_files, claims_in

# `grade` gives the search half of this, by the clock.
TIMEOUT = 40


class Result(NamedTuple):
    status: str
    has_oracle: bool
    seconds: float


def cpu_seconds() -> float:
    """The CPU time of this process and of its children, whether they have ended or not."""
    process = psutil.Process()
    own = process.cpu_times()
    total = time.process_time() + own.children_user + own.children_system
    for child in process.children():
        with suppress(psutil.NoSuchProcess):
            total += sum(child.cpu_times()[:4])
    return total


def reference_seconds() -> float:
    """The CPU time of a fixed job in rationals and dictionaries, which uses nothing of rsvm-sym."""
    start = time.process_time()
    totals: dict[int, Fraction] = {}
    for k in range(100_000):
        totals[k % 101] = totals.get(k % 101, 0) + Fraction(k, k % 13 + 1)
    return time.process_time() - start


def attempt(claim: rs.Claim) -> Result:
    gc.collect()  # What earlier claims left behind would be charged to this one.
    start = cpu_seconds()
    try:
        verdict = grade(claim, test=False, timeout=TIMEOUT)
    except Exception:  # A traceback would show a held-out claim, so a crash is only counted.
        return Result("crashed", False, cpu_seconds() - start)
    has_oracle = bool(verdict.proof and verdict.proof.oracles)
    return Result(verdict.status, has_oracle, cpu_seconds() - start)


def groups_in(paths: Sequence[Path], seen: bool) -> dict[str, dict[str, rs.Claim]]:
    """The `true_` claims of each file, by name; with no path, the held-out or the seen groups."""
    if not paths:
        results = seen_results.GROUPS if seen else held_out.GROUPS
        return {group: {c.name: c for c in claims()} for group, claims in results.items()}
    groups = {}
    for file in (file for path in paths for file in claim_files(path)):
        if true := {name: c for name, c in claims_in(file).items() if name.startswith("true_")}:
            groups[str(file)] = true
    return groups


def share(part: int, whole: int) -> str:
    return f"{part} of {whole}" + (f" ({part / whole:.0%})" if whole else "")


def rates(results: Sequence[Result]) -> str:
    proofs = [result for result in results if result.status == "proved"]
    plain = sum(not proof.has_oracle for proof in proofs)
    return f"proved {share(len(proofs), len(results))}; with no oracle {share(plain, len(proofs))}"


def timings(results: Sequence[Result], reference: float) -> list[str]:
    lines = [f"reference job: {reference:.3f} s of CPU"]
    for title, summary, seconds in (
        ("median proof", statistics.median, [r.seconds for r in results if r.status == "proved"]),
        ("longest failed search", max, [r.seconds for r in results if r.status != "proved"]),
    ):
        if seconds:
            figure = summary(seconds)
            lines.append(f"{title}: {figure:.2f} s of CPU, {figure / reference:.2f} reference jobs")
    return lines


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.proof_rates", description=__doc__)
    parser.add_argument("paths", nargs="*", type=Path, help="files or folders with `true_` claims")
    parser.add_argument("--list", action="store_true", help="print each result too")
    parser.add_argument("--seen", action="store_true", help="measure the seen results instead")
    arguments = parser.parse_args()
    if arguments.seen and arguments.paths:
        parser.error("--seen measures a fixed set of results. Give either it or paths.")
    try:
        groups = groups_in(arguments.paths, arguments.seen)
    except rs.Error as error:
        parser.error(str(error))
    if not groups:
        parser.error("no claim there has a name that starts with true_. Name the true ones so.")
    everything: list[Result] = []
    references = [reference_seconds()]
    for group, claims in groups.items():
        results = []
        for name, claim in claims.items():
            results.append(result := attempt(claim))
            if arguments.list:
                status = result.status + ", with an oracle" * result.has_oracle
                print(f"  {name}: {status}, {result.seconds:.2f} s", flush=True)
        print(f"{group}: {rates(results)}", flush=True)
        everything += results
        references.append(reference_seconds())
    print(f"all: {rates(everything)}")
    if crashes := sum(result.status == "crashed" for result in everything):
        print(f"the prover crashed on {crashes}, which count as not proved")
    print(*timings(everything, statistics.median(references)), sep="\n")


if __name__ == "__main__":
    main()
