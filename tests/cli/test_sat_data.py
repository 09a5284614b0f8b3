"""SATLIB's files, with default options. MYELIN_SLOW adds those that take seconds each."""

import os

import pytest
from sat_files import SATISFIABLE, UNSATISFIABLE, false_clauses, literals_after, status_of

SLOW = bool(os.environ.get("MYELIN_SLOW"))
QUICK = "bw_large.a flat200-1 flat50-1 f600 ii8a2 par8-1-c uf20-01 uf20-02 uf250-01 uf250-02"


@pytest.fixture
def folder(data):
    return data.parent / "sat"


@pytest.mark.parametrize("name", QUICK.split() + ["f2000"] * SLOW)
def test_a_model_is_found(myelin, folder, name):
    path = folder / f"{name}.cnf"
    result = myelin("sat", path, "--timeout", "inf", code=SATISFIABLE)
    assert "warning" not in result.stderr
    assert false_clauses(path, literals_after("v ", result.stdout)) == 0


@pytest.mark.parametrize("name", ["uf20-01", "flat50-1"])
def test_few_walkers_give_the_cpus_model(myelin, cpu, folder, name):
    words = ("sat", folder / f"{name}.cnf", "--walkers", 2)
    assert myelin(*words, code=SATISFIABLE).stdout == cpu(*words, code=SATISFIABLE).stdout


@pytest.mark.parametrize("name", ["hole6", "uuf250-01"])
def test_no_model_is_made_up(myelin, folder, name):
    path = folder / f"{name}.cnf"
    output = myelin("sat", path, "--max-flips", 20000, "--walkers", 16).stdout
    assert status_of(output) == "UNKNOWN"
    assert false_clauses(path, literals_after("c v ", output)) == 1


@pytest.mark.parametrize("name", ["hole6"] + ["uuf250-01"] * SLOW)
def test_z3_refutes(myelin, prover, folder, name):
    words = ("sat", folder / f"{name}.cnf", "--certify", "--max-flips", 100)
    assert (
        status_of(prover.on(myelin.backend)(*words, code=UNSATISFIABLE).stdout) == "UNSATISFIABLE"
    )
