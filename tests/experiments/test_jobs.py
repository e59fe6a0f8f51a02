import json
import math
import os
import subprocess
import sys
from dataclasses import replace

import pytest

from rsvm_sym.errors import DataError, Error
from rsvm_sym.experiments import jobs
from rsvm_sym.experiments.fitting import Grid
from rsvm_sym.experiments.jobs import Job, Runner
from rsvm_sym.experiments.methods import Method
from rsvm_sym.experiments.validation import Design, cross_validate

KILLED_RUN = """
import os, pathlib, sys
from rsvm_sym.experiments.jobs import Job, Runner

def square(n):
    if n == 3:
        os.kill(os.getpid(), 9)
    return n * n

Runner(pathlib.Path(sys.argv[1])).run([Job(square, (n,)) for n in range(5)])
"""


def small_run(table, runner):
    method = Method(Grid("robust", [{"radius": 0.05, "class_weight": [1, 3]}]))
    return cross_validate({"t": table}, {"t": {"m": method}}, Design((0,), 3, 2), runner)


def test_a_killed_run_resumes_and_a_damaged_record_is_redone(tmp_path, capsys):
    assert subprocess.run([sys.executable, "-c", KILLED_RUN, tmp_path], check=False).returncode
    calls = []

    def square(n):
        calls.append(n)
        return n * n

    work = [Job(square, (n,)) for n in range(5)]
    assert Runner(tmp_path, progress=True).run(work) == [0, 1, 4, 9, 16]
    assert calls == [3, 4]
    assert "3 of 5 jobs are already done" in capsys.readouterr().err

    (tmp_path / f"{work[0].key()}.json").write_text('{"format": 1, "res')
    later_format = {"format": 99, "cpu_seconds": 0, "result": -1}
    (tmp_path / f"{work[1].key()}.json").write_text(json.dumps(later_format))
    assert Runner(tmp_path).run(work) == [0, 1, 4, 9, 16]
    assert calls == [3, 4, 0, 1]


def test_changed_data_is_not_resumed(table, tmp_path):
    folder = tmp_path / "kept"
    first = small_run(table, Runner(folder))
    assert small_run(table, Runner(folder)).equals(first)
    assert len(list(folder.iterdir())) == 6
    changed = table.features.copy()
    changed.loc[0, "size"] += 1
    small_run(replace(table, features=changed), Runner(folder))
    assert len(list(folder.iterdir())) == 12


def test_several_processes():
    runner = Runner(processes=2)
    assert runner.run([Job(math.factorial, (n,)) for n in range(5)]) == [1, 1, 2, 6, 24]
    assert runner.run([Job(os.getpid, ())]) != [os.getpid()]


def test_a_dask_cluster_gives_the_same_scores(table, tmp_path):
    distributed = pytest.importorskip("distributed")
    with distributed.LocalCluster(
        n_workers=1, threads_per_worker=1, host="127.0.0.1", dashboard_address="127.0.0.1:0"
    ) as cluster:
        runner = Runner(tmp_path / "kept", scheduler=cluster.scheduler_address)
        assert small_run(table, runner).equals(small_run(table, Runner()))
        assert runner.run([Job(os.getpid, ())]) != [os.getpid()]
    assert len(list((tmp_path / "kept").iterdir())) == 7


def test_an_unreachable_scheduler(refusing_address, monkeypatch):
    pytest.importorskip("distributed")
    monkeypatch.setattr(jobs, "CONNECT_SECONDS", 0.2)
    with pytest.raises(DataError, match="cannot reach a Dask scheduler"):
        Runner(scheduler=refusing_address).run([Job(os.getpid, ())])


def test_a_scheduler_needs_the_extra(refusing_address, monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    with pytest.raises(Error, match=r"rsvm-sym\[dask\]"):
        Runner(scheduler=refusing_address).run([Job(os.getpid, ())])
