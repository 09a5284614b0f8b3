"""`myelin topk` and `myelin sat` under mpirun, beside one process."""

import json
import os
import signal
import subprocess

import numpy as np
import pytest

# Tests may run as root and on fewer cores than ranks. The ranks talk through shared memory.
ENVIRONMENT = os.environ | {
    "OMPI_ALLOW_RUN_AS_ROOT": "1",
    "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
    "OMPI_MCA_pml": "ob1",
    "OMPI_MCA_btl": "self,vader",
    "OMPI_MCA_odls_base_sigkill_timeout": "0",
}


def mpirun(ranks, *words):
    return [os.environ["MYELIN_MPIRUN"], "--oversubscribe", "-n", str(ranks), *map(str, words)]


def run(command, text=None, **variables):
    return subprocess.run(
        command,
        input=text or "",
        env=ENVIRONMENT | variables,
        capture_output=True,
        text=True,
        timeout=120,
    )


def shared(cpu, ranks, *words, text=None):
    return run(mpirun(ranks, cpu.path, *words, "--backend", "cpu"), text)


def formula(path, variables, clauses, seed=1):
    random = np.random.default_rng(seed)
    literals = random.integers(1, variables + 1, (clauses, 3)) * random.choice(
        [-1, 1], (clauses, 3)
    )
    path.write_text(
        f"p cnf {variables} {clauses}\n" + "".join(f"{a} {b} {c} 0\n" for a, b, c in literals)
    )
    return path


def vectors(folder, keys):
    """Few directions, so that every query has ties across the shards, and a key that is NaN."""
    random = np.random.default_rng(keys)
    rows = random.integers(-1, 2, (keys, 3)).astype(np.float32)
    rows[keys // 2] = np.nan
    np.save(folder / "keys.npy", rows)
    np.save(folder / "queries.npy", random.normal(size=(20, 3)).astype(np.float32))
    return folder / "keys.npy", folder / "queries.npy"


@pytest.mark.parametrize(
    ("ranks", "keys", "more"),
    [(1, 100, []), (2, 101, ["--json"]), (3, 100, ["--chunk-keys", 7]), (3, 2, [])],
)
def test_topk_gives_the_bytes_of_one_process(cpu, tmp_path, ranks, keys, more):
    ids = tmp_path / "ids.npy"
    words = ["topk", *vectors(tmp_path, keys), "-k", 40, "-o", ids, *more]
    alone = cpu(*words).stdout, ids.read_bytes()
    ids.unlink()
    together = shared(cpu, ranks, *words)
    assert together.returncode == 0, together.stderr
    assert (together.stdout, ids.read_bytes()) == alone


@pytest.mark.parametrize(
    ("ranks", "clauses", "more", "code"),
    [
        (1, 800, [], 10),
        (2, 800, ["--certify"], 10),
        (3, 800, ["--restart", 300, "--rule", "walksat"], 10),
        (3, 1500, ["--max-flips", 500], 0),
    ],
)
def test_sat_gives_the_bytes_of_one_process(cpu, tmp_path, ranks, clauses, more, code):
    words = ["sat", formula(tmp_path / "f.cnf", 200, clauses), "--walkers", 7, *more]
    # Only a winner from another rank shows that their walkers count.
    seed = next(s for s in range(30) if cpu.json(*words, "--seed", s, code=code)["walker"] >= 4)
    together = shared(cpu, ranks, *words, "--seed", seed)
    assert together.returncode == code, together.stderr
    assert together.stdout == cpu(*words, "--seed", seed, code=code).stdout


@pytest.mark.parametrize("seed", range(6))
def test_a_fresh_start_loses_a_tie_to_the_end_of_the_last(cpu, tmp_path, seed):
    (tmp_path / "f.cnf").write_text("p cnf 3 3\n1 0\n2 0\n3 0\n")
    words = ["sat", tmp_path / "f.cnf", "--restart", 1, "--walkers", 2, "--seed", seed]
    assert shared(cpu, 2, *words).stdout == cpu(*words, code=10).stdout


def test_no_rank_gives_way_before_all_its_walkers_have_started(cpu, tmp_path):
    """One start in 2^14 is a model. The other clauses make a rank start its walkers in batches."""
    clauses = [f"{v} 0\n" for v in range(1, 15)] + [f"1 {v} 0\n" for v in range(15, 20001)]
    (tmp_path / "f.cnf").write_text(f"p cnf 20000 {len(clauses)}\n" + "".join(clauses))
    for seed in (2, 4):
        words = ["sat", tmp_path / "f.cnf", "--walkers", 32768, "--seed", seed]
        assert shared(cpu, 2, *words).stdout == cpu(*words, code=10).stdout


def test_sat_reads_standard_input_and_has_ranks_to_spare(cpu, tmp_path):
    file = formula(tmp_path / "f.cnf", 50, 150)
    together = json.loads(
        shared(cpu, 3, "sat", "--walkers", 2, "--json", text=file.read_text()).stdout
    )
    alone = cpu.json("sat", file, "--walkers", 2, code=10)
    assert together | {"seconds": 0} == alone | {"seconds": 0}


def test_z3_calls_the_other_ranks_off(cpu, tmp_path):
    file = formula(tmp_path / "f.cnf", 20, 300)
    result = shared(cpu, 2, "sat", file, "--certify", "--timeout", "inf")
    assert (result.returncode, result.stdout.splitlines()[-1]) == (20, "s UNSATISFIABLE")


def test_a_fault_in_one_shard_leaves_no_output(cpu, tmp_path):
    keys = tmp_path / "keys.csv"
    keys.write_text("1,2\n" * 99 + "1,two\n")
    (tmp_path / "query.csv").write_text("1,2\n")
    before = set(tmp_path.iterdir())
    result = shared(cpu, 2, "topk", keys, tmp_path / "query.csv", "-k", 1, "-o", tmp_path / "o.npy")
    assert (result.returncode, result.stdout) == (2, "")
    assert "line 100" in result.stderr
    assert set(tmp_path.iterdir()) == before


@pytest.mark.parametrize(
    ("victim", "number"), [(0, signal.SIGKILL), (1, signal.SIGKILL), (1, signal.SIGTERM)]
)
def test_a_signal_to_one_rank_ends_the_job(cpu, tmp_path, victim, number):
    words = ["sat", formula(tmp_path / "f.cnf", 20, 300), "--timeout", "inf", "--backend", "cpu"]
    # Each rank leaves its process id, and then becomes myelin.
    script = 'echo $$ >"$0/$OMPI_COMM_WORLD_RANK"; exec "$@"'
    command = mpirun(2, "sh", "-c", script, tmp_path, cpu.path, *words)
    pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen(command, env=ENVIRONMENT, text=True, **pipes) as job:
        try:
            assert any("walkers at" in line for line in job.stderr)
            os.kill(int((tmp_path / str(victim)).read_text()), number)
            output = job.communicate(timeout=60)[0]
            if number == signal.SIGTERM:
                assert "c stopped: interrupted\n" in output
            else:
                assert output == ""
                assert job.returncode not in (0, 10, 20)
        finally:
            job.terminate()


def test_ranks_with_different_queries_are_refused(cpu, tmp_path):
    keys, queries = vectors(tmp_path, 20)
    words = [cpu.path, "topk", "-k", 1, "--backend", "cpu", keys]
    result = run(mpirun(1, *words, queries, ":", "-n", 1, *words, keys))
    assert (result.returncode, result.stdout) == (2, "")


def test_ranks_with_different_work_are_refused_or_work_alone(cpu, tmp_path):
    words = [cpu.path, "sat", formula(tmp_path / "f.cnf", 5, 5), "--backend", "cpu", "--seed"]
    command = mpirun(1, *words, 1, ":", "-n", 1, *words, 2)
    result = run(command)
    assert (result.returncode, result.stdout) == (2, "")
    assert "different work" in result.stderr

    alone = run(list(map(str, [*words, 1])), OMPI_COMM_WORLD_SIZE="2", MYELIN_MPI="0")
    assert alone.returncode == 10
