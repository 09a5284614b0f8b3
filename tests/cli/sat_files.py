"""DIMACS files and competition output, read with none of the program's code."""

from pathlib import Path

SATISFIABLE, UNSATISFIABLE, UNKNOWN = 10, 20, 0
NO_MODEL = "p cnf 2 4\n1 2 0\n1 -2 0\n-1 2 0\n-1 -2 0\n"


def write(content, name="f.cnf"):
    Path(name).write_bytes(content.encode() if isinstance(content, str) else content)
    return name


def false_clauses(path, literals):
    lines = Path(path).read_text().split("\n%")[0].splitlines()
    words = " ".join(line for line in lines if not line.startswith(("c", "p"))).split()
    assert [abs(literal) for literal in literals] == list(range(1, len(literals) + 1))
    true, count, holds = set(literals), 0, False
    for literal in map(int, words):
        count += literal == 0 and not holds
        holds = literal != 0 and (holds or literal in true)
    return count


def literals_after(prefix, output):
    lines = [line for line in output.splitlines() if line.startswith(prefix)]
    literals = [int(word) for line in lines for word in line.removeprefix(prefix).split()]
    assert literals.pop() == 0
    return literals


def status_of(output):
    lines = output.splitlines()
    assert all(line[:2] in ("c ", "s ", "v ") and len(line) <= 80 for line in lines)
    (status,) = (line[2:] for line in lines if line.startswith("s "))
    assert any(line.startswith("v ") for line in lines) == (status == "SATISFIABLE")
    return status
