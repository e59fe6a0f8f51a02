"""Checking the claims in files and folders."""

import os
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

from rsvm_sym.errors import DataError
from rsvm_sym.python_files import built_in_checks
from rsvm_sym.runner.collection import claim_files, is_document
from rsvm_sym.runner.pool import PYTHON_WORKER, Pool, in_parallel
from rsvm_sym.runner.results import ClaimResult, ClaimSource, Fault, Remark, Run, Settings

# A worker takes a few seconds to load the solvers, which is about what this many claims take.
CLAIMS_PER_WORKER = 4


def _workers(jobs: int | None, tasks: int) -> int:
    wanted = tasks // CLAIMS_PER_WORKER if jobs is None else jobs
    if wanted in (0, 1) or (jobs is not None and jobs > 0):
        return max(1, wanted)
    import joblib

    return min(wanted, joblib.cpu_count()) if jobs is None else joblib.cpu_count()


def _collect(pool: Pool, paths: Sequence[Path], jobs: int | None) -> Run:
    """The claims under the paths, not yet graded."""
    faults, sources = list[Fault](), dict[Path, ClaimSource]()
    under: dict[Path, list[Path]] = {}
    for path in paths or [built_in_checks()]:
        try:
            files = [path] if is_document(path) and os.path.exists(path) else claim_files(path)
        except DataError as error:
            faults.append(Fault(str(path), str(error).removeprefix(f"{path} ")))
            continue
        under[path] = [Path(os.path.realpath(file)) for file in files]
        for file, real in zip(files, under[path], strict=True):
            shown = file if paths else file.relative_to(path.parent)
            sources.setdefault(real, ClaimSource(real, shown.as_posix()))
    ready = dict(in_parallel(pool.listing, list(sources.values()), _workers(jobs, len(sources))))
    listings = {file: ready[position] for position, file in enumerate(sources)}
    claims: dict[str, ClaimResult] = {}
    warnings, unread = list[Remark](), list[Remark]()
    for listing in listings.values():
        if isinstance(listing, Fault):
            faults.append(listing)
            continue
        warnings += listing.warnings
        unread += listing.unread
        for finding in listing.claims:
            if finding.key and finding.id in claims:
                # Two documents may well use one label.
                finding = replace(finding, id=f"{finding.source.shown}:{finding.id}")
            first = claims.setdefault(finding.id, finding)
            if first is not finding:
                message = (
                    f"its claim {finding.id!r} was not checked, since one in {first.source.shown} "
                    "has that id. Give each a name= of its own."
                )
                faults.append(Fault(finding.source.shown, message))
    empty = "makes no claims. Assign one at the top level of a file: claim = rs.holds(…)."
    has_claims = {file for file, got in listings.items() if isinstance(got, Fault) or got.claims}
    faults += [
        Fault(str(path), empty)
        for path, files in under.items()
        if not is_document(path) and has_claims.isdisjoint(files)
    ]
    return Run(pool.settings, tuple(claims.values()), tuple(faults), tuple(warnings), tuple(unread))


def check_paths(
    paths: Sequence[Path],
    settings: Settings,
    *,
    keywords: Sequence[str] = (),
    jobs: int | None = None,
    progress: Callable[[int, int], None] = lambda done, total: None,
    worker: str = PYTHON_WORKER,
) -> Run:
    """Grade the claims whose ids contain one of the keywords. With no path, the papers' claims.

    `jobs` is the number of processes: -1 for one a core, or None for as many as pay for themselves.
    `worker` is the module that they run, which must serve each kind of file among the paths.
    """
    with Pool(settings, worker) as pool:
        listed = _collect(pool, paths, jobs)
        claims, faults = listed.findings, list(listed.faults)
        wanted = [keyword.casefold() for keyword in keywords] or [""]
        chosen = [c for c in claims if any(keyword in c.id.casefold() for keyword in wanted)]
        if claims and not chosen:
            some = ", ".join(claim.id for claim in claims[:5])
            message = f"matches no claim's id. Use part of one, such as {some}."
            faults.append(Fault(" ".join(f"-k {keyword}" for keyword in keywords), message))
        progress(0, len(chosen))
        results = in_parallel(pool.grade, chosen, _workers(jobs, len(chosen)))
        for done, (position, finding) in enumerate(results, 1):
            chosen[position] = finding
            progress(done, len(chosen))
    return replace(listed, findings=tuple(chosen), faults=tuple(faults))
