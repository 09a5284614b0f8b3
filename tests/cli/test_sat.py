"""`myelin sat` on the backend under test."""

import random

import pytest
from sat_files import SATISFIABLE, false_clauses, literals_after, status_of, write


def random_formula(variables, clauses):
    draw = random.Random(1).random
    lines = [f"p cnf {variables} {clauses}"]
    for _ in range(clauses):
        clause = [(1 + int(draw() * variables)) * (1 if draw() < 0.5 else -1) for _ in range(3)]
        lines.append(" ".join(map(str, [*clause, 0])))
    return write("\n".join(lines))


@pytest.mark.parametrize("options", ["--rule probsat", "--rule walksat", "--restart 40"])
def test_every_backend_gives_the_same_model(myelin, cpu, options):
    words = ("sat", random_formula(60, 210), "--walkers", 3, "--seed", 5, *options.split())
    output = myelin(*words, code=SATISFIABLE).stdout
    assert status_of(output) == "SATISFIABLE"
    assert false_clauses("f.cnf", literals_after("v ", output)) == 0
    assert output == cpu(*words, code=SATISFIABLE).stdout


def test_a_flip_limit_gives_the_best_so_far(myelin, cpu):
    words = ("sat", random_formula(40, 400), "--walkers", 2, "--max-flips", 150)
    output = myelin(*words).stdout
    assert status_of(output) == "UNKNOWN"
    best = literals_after("c v ", output)
    report = cpu.json(*words)
    assert (report["end"], report["flips"], report["model"]) == ("flip limit", 150, None)
    assert report["best"] == best
    assert f"c best: {false_clauses('f.cnf', best)} false clauses" in output
    assert report["false_clauses"] == false_clauses("f.cnf", best)
