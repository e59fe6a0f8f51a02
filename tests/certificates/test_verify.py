"""Saved certificates and `rsvm verify`."""

import copy
import json
import os
import subprocess
import sys
from fractions import Fraction as F

import numpy as np
import pytest

from rsvm_sym.cli import main
from rsvm_sym.solve.exact.certificate import load
from rsvm_sym.solve.exact.search import NoOptimumError, certify

TINY = F(1, 10**40)


@pytest.fixture
def path(tmp_path):
    return tmp_path / "certificate.json"


@pytest.fixture
def verify(path):
    def run(content):
        path.write_bytes(content if isinstance(content, bytes) else json.dumps(content).encode())
        return main(["verify", str(path)])

    return run


@pytest.fixture
def document(conic, path):
    """Every kind of cone is active and no coordinate is 0, so every number matters."""
    program = conic(
        [-5, -7, -9, -4, -6],
        ("zero", [[1, -1, 0, 0, 0, F(1, 7)]]),
        ("nonneg", [[0, 0, -1, 0, 0, F(1, 3)]]),
        ("soc", [[0, 0, 0, 0, 0, 1], [1, 0, 0, 0, 0, 0], [0, 1, 1, 0, 0, 0]]),
        ("power", [[0, 0, 0, 0, 0, 2], [0, 0, 0, 0, 0, 1], [0, 0, 0, 1, 0, 0]], F(1, 3)),
        ("exp", [[0, 0, 0, 0, 1, 0], [0, 0, 0, 0, 0, 1], [0, 0, 0, 0, 0, 2]]),
        P=np.diag([2, 2, 0, 1, 0]) + np.pad([[0, 1], [1, 0]], (0, 3)),
        constant=3,
    )
    certificate = certify(program, description="γ = ½")
    certificate.save(path)
    assert load(path) == certificate
    return json.loads(path.read_text())


def numbers(node, trail=()):
    if isinstance(node, dict | list):
        for key, child in node.items() if isinstance(node, dict) else enumerate(node):
            if key not in ("description", "status", "kind", "maximise"):
                yield from numbers(child, (*trail, key))
    else:
        yield trail, node


def replaced(document, trail, value):
    changed = node = copy.deepcopy(document)
    for key in trail[:-1]:
        node = node[key]
    node[trail[-1]] = value
    return changed


def mutants(document):
    for trail, old in numbers(document):
        if isinstance(old, int):
            values = [old + 1, old - 1]
        else:
            exact = F(old)
            values = [str(v) for v in (exact + 1, exact + TINY, exact - TINY, -exact, 0)]
        for value in sorted(set(values) - {old}):
            yield trail, replaced(document, trail, value)


def test_every_changed_number_is_rejected(document, verify):
    assert verify(document) == 0
    accepted = [trail for trail, mutant in mutants(document) if verify(mutant) == 0]
    # Both points are strictly inside the power cone, so they prove the same bounds for an
    # exponent that is within 1e-40 of it.
    assert accepted == [("program", "cones", 3, "exponent")] * 2
    assert verify(document | {"maximise": True}) == 1


def holds(document):
    """The same statement in dense matrices, for a diagonal P and no exp or power cone."""
    p = document["program"]
    q, b, x, z = (np.array([F(v) for v in part]) for part in (p["q"], p["b"], *points(document)))
    P, A = np.zeros((len(q), len(q)), object), np.zeros((len(b), len(q)), object)
    for matrix, entries in ((P, p["P"]), (A, p["A"])):
        for i, j, value in entries:
            matrix[i, j] = F(value)
    u = 0 * x
    u[[i for i, _, _ in p["P"]]] = [F(v) for v in document["tangent"]]
    ends = np.cumsum([cone["size"] for cone in p["cones"]])[:-1]
    inside = {"nonneg": lambda v: min(v) >= 0, "soc": lambda v: v[0] * abs(v[0]) >= v[1:] @ v[1:]}
    return (
        all(
            not any(s) if c["kind"] == "zero" else inside[c["kind"]](s) and inside[c["kind"]](y)
            for c, s, y in zip(
                p["cones"], np.split(b - A @ x, ends), np.split(z, ends), strict=True
            )
        )
        and P.min() >= 0
        and not any(P @ u + q + A.T @ z)
        and F(document["upper"]) == x @ P @ x / 2 + q @ x + F(p["constant"])
        and F(document["lower"]) == F(p["constant"]) - u @ P @ u / 2 - b @ z
    )


def points(document):
    return document["primal"], document["dual"]


@pytest.mark.parametrize("seed", range(3))
def test_a_change_passes_only_if_the_proof_still_holds(svms, verify, path, seed):
    certify(svms.program(svms.draw(seed, 2, m=3, n=2))).save(path)
    statuses = set()
    for trail, mutant in mutants(json.loads(path.read_text())):
        if trail[-1] not in ("size", "format") and (len(trail) < 4 or trail[-1] == 2):
            status = verify(mutant)
            statuses.add(status)
            assert status == (0 if holds(mutant) else 1), trail
    assert statuses == {0, 1}


@pytest.mark.parametrize(
    ("status", "q", "block"),
    [
        ("infeasible", [1], ("nonneg", [[2, -3], [-1, 1]])),
        ("unbounded", [-1, -2], ("zero", [[1, -3, 1]])),
    ],
)
def test_rays_are_saved_and_checked(conic, verify, path, capsys, status, q, block):
    with pytest.raises(NoOptimumError) as caught:
        certify(conic(q, block))
    caught.value.certificate.save(path)
    document = json.loads(path.read_text())
    assert verify(document) == 0 and status in capsys.readouterr().out
    idle = {"constant", "q"} if status == "infeasible" else {"constant"}
    for trail, mutant in mutants(document):
        assert (verify(mutant) == 0) == bool(idle & set(trail)), trail


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be"])
def test_files_as_editors_save_them(document, verify, capsys, encoding):
    text = json.dumps(document, indent=1, ensure_ascii=False).replace("\n", "\r\n")
    assert verify(text.encode(encoding)) == 0
    assert "γ = ½" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("trail", "value", "message"),
    [
        (("lower",), "1e999999999", "lower must be an integer or a fraction"),
        (("lower",), 0.5, "in quotes"),
        (("lower",), True, "in quotes"),
        (("lower",), "1/0", "divides by zero"),
        (("lower",), "9" * 30_000, "over 10000 digits"),
        (("format",), 2, "format 2"),
        (("status",), "optimal", "status must be"),
        (("dual",), None, "dual must be a list"),
        (("primal",), ["1"], "primal has 1 numbers"),
        (("program", "q"), ["0"] * 10**5, "limit is 1000"),
        (("program", "A", 0), [0, -1, "1"], "outside"),
        (("program", "A", 0), [], "[row, column"),
        (("program", "P", 0), [1, 0, "1"], "below the diagonal"),
        (("program", "P", 0), [1, 1, "1"], "twice"),
        (("program", "cones", 0, "size"), 10**15, "cannot have"),
        (("program", "cones", 0, "kind"), "cube", "kind must be"),
        (("program", "cones", 3, "exponent"), "1", "strictly between"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_malformed_fields(document, verify, capsys, trail, value, message):
    assert verify(replaced(document, trail, value)) == 2
    assert message in capsys.readouterr().err


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "not JSON"),
        (b'{"format": 1, "claims": []}', "not an object with"),
        (b'{"format": 1, "format": 1}', "twice"),
        (b'{"a": "\xe9"}', "not UTF-8"),
        (b"[" * 10**6, "nested"),
        (b"1" * 10**6, "in quotes"),
        (b" " * (2**22 + 1), "4 MiB"),
    ],
    ids=lambda value: str(value[:12]),
)
def test_unreadable_files(verify, capsys, content, message):
    assert verify(content) == 2
    assert message in capsys.readouterr().err


def test_missing_file_and_folder(tmp_path):
    assert main(["verify", str(tmp_path / "none")]) == main(["verify", str(tmp_path)]) == 2


def test_too_much_arithmetic_is_a_limit_and_not_a_verdict(document, verify, capsys):
    document["program"]["A"] += [[5, j, f"1/{j + 2}{'3' * 9_000}"] for j in (0, 1, 2)]
    document["program"]["cones"][2:4] = [
        {"kind": "nonneg", "size": 3},
        {"kind": "power", "size": 3, "exponent": "1/64"},
    ]
    document["primal"] = ["0", "1/7", "1/3", "1", "0"]
    assert verify(document) == 2
    assert "limit on work" in capsys.readouterr().err


def test_numbers_past_the_interpreters_cap_on_digits(conic, path):
    tiny = F(1, 7**6000)
    certify(conic([1], ("nonneg", [[1, -tiny]]))).save(path)
    assert load(path).lower == tiny and "known exactly" in repr(load(path))


def test_the_command_needs_only_the_standard_library(document, path):
    import rsvm_sym

    root = os.path.dirname(os.path.dirname(rsvm_sym.__file__))
    script = (
        "import sys; from rsvm_sym.cli import main; status = main(['verify', sys.argv[1]]);"
        "loaded = {name.partition('.')[0] for name in sys.modules} - sys.stdlib_module_names;"
        "assert 'rsvm_sym.solve.cones' not in sys.modules;"
        "assert loaded == {'__main__', 'rsvm_sym'}, loaded; sys.exit(status)"
    )
    done = subprocess.run(
        [sys.executable, "-S", "-c", script, path],
        env=os.environ | {"PYTHONPATH": root, "PYTHONIOENCODING": "ascii"},
        capture_output=True,
        text=True,
    )
    assert (done.returncode, done.stderr) == (0, "") and done.stdout.startswith("valid: ")
