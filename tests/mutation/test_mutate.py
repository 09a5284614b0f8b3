"""Runs `mutate` of the program MYELIN_PROGRAM on a few lines of the packing kernels."""

import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest

PROGRAM = Path(os.environ["MYELIN_PROGRAM"]).resolve()
ROOT = Path(__file__).resolve().parents[2]


def line_of(file, text, below=0):
    lines = (ROOT / file).read_text().splitlines()
    return f"{file}:{next(n for n, line in enumerate(lines, 1) if text in line) + below}"


STORE = ["--file", line_of("cu/ternary/packing.cu", "words[i] = word;")]
LOOP = ["--file", line_of("cu/ternary/packing.cu", "i < pieces.count")]
FAST_LOAD = ["--file", line_of("cu/ternary/packing.cu", "available >= kRun &&")]
PACK = ["pack_binary", "--cases", "10"]
# No case can tell whether a barrier that only steers ptxas is there.
IDLE = [
    "ternary_gemv",
    "--usual",
    "--cases",
    "1",
    "--file",
    line_of("cu/ternary/gemv.cu", "this, ptxas", below=1),
]


@pytest.fixture(autouse=True)
def _in_a_fresh_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("none.txt").touch()


def run(*words, code=0):
    command = [PROGRAM, "mutate", *words]
    result = subprocess.run(command, capture_output=True, text=True, timeout=300)
    assert result.returncode == code, f"{command}\n{result.stdout}{result.stderr}"
    return result


def report(*words, code=0):
    return json.loads(run(*words, "--json", code=code).stdout)


def outcomes(answer):
    return {mutant["operator"]: mutant["outcome"] for mutant in answer["mutants"]}


def ids(answer):
    return [mutant["id"] for mutant in answer["mutants"]]


def test_a_kill_names_its_case_and_can_be_rerun_by_id():
    answer = report(*PACK, *STORE, "--html", "page.html")
    assert answer["killed"] == answer["total"] == answer["ops"]["pack_binary"]["total"] > 1
    assert answer["survived"] == 0
    (dropped,) = (mutant for mutant in answer["mutants"] if mutant["operator"] == "drop-store")
    assert dropped["outcome"] == "wrong-result"
    assert dropped["case"].startswith("pack_binary seed ")
    assert dropped["id"] in Path("page.html").read_text()

    shown = run(*PACK, "--only", dropped["id"]).stdout
    for part in ("words[i] = word;", "- st.global.u32 [", dropped["case"], "killed 1 of 1"):
        assert part in shown


def test_kills_by_budget_and_by_time_out_are_shown_apart():
    answer = report(*PACK, *FAST_LOAD)
    assert answer["kills"]["budget"] == list(outcomes(answer).values()).count("budget") > 0
    stride = ["--file", line_of("cu/ternary/quantize.cu", "distance *= 2")]
    assert report("ternary_quantize", "--cases", "10", *stride)["kills"]["time-out"] > 0


def test_the_usual_test_misses_what_the_cases_catch():
    assert outcomes(report(*PACK, *LOOP))["add-sub"] == "wrong-result"
    assert outcomes(report(*PACK, "--usual", *LOOP, code=1))["add-sub"] == "survived"


def test_the_usual_test_meets_the_mutants_of_kernels_that_it_never_launches():
    chain = ["--file", line_of("cu/ternary/chain.cu", "next_scale_ +=")]
    answer = report("ternary_gemv", "--cases", "1", "--usual", *chain, code=1)
    assert set(outcomes(answer).values()) == {"unreached"}


def test_a_survivor_fails_the_run_until_it_is_waived():
    answer = report(*IDLE, "--waivers", "none.txt", code=1)
    (survivor,) = answer["survivors"]
    assert (survivor["operator"], survivor["waived"]) == ("drop-barrier", False)

    Path("cu").mkdir()
    Path("cu/waivers.txt").write_text(f"{survivor['id']} It orders nothing.\n")
    answer = report(*IDLE)
    assert answer["survived"] == answer["waived"] == answer["total"] - answer["killed"] == 1


def test_stale_waivers_are_reported_and_fail_nothing():
    killed = ids(report(*PACK, *STORE))[0]
    Path("stale.txt").write_text(f"{killed}\ngone.cu:00000000:negate\n  No longer true.\n")
    answer = report(*PACK, *STORE, "--waivers", "stale.txt")
    assert {waiver["id"] for waiver in answer["stale_waivers"]} == {
        killed,
        "gone.cu:00000000:negate",
    }
    assert answer["waived"] == 0


def test_shards_part_a_sample_and_their_files_join():
    sample = [*PACK, "--file", "src/bits/packing.hpp", "--sample", "6"]
    whole = report(*sample)
    assert whole["total"] == 6 < whole["population"]
    assert ids(report(*sample, "--seed", "2")) != ids(whole)
    parts = [report(*sample, "--shard", f"{i}/2", "--resume", f"{i}.txt") for i in (1, 2)]
    assert sorted(ids(parts[0]) + ids(parts[1])) == sorted(ids(whole))

    Path("all.txt").write_text(Path("1.txt").read_text() + Path("2.txt").read_text())
    joined = run(*sample, "--resume", "all.txt", "--json")
    assert "mutants:" not in joined.stderr
    assert outcomes(json.loads(joined.stdout)) == outcomes(whole)


def test_a_run_resumes_after_a_cut_but_not_with_other_cases():
    whole = report(*PACK, *STORE, "--resume", "run.txt")
    Path("run.txt").write_text(Path("run.txt").read_text()[:-10])
    for judged in ("mutants: 1 of 1\n", ""):
        again = run(*PACK, *STORE, "--resume", "run.txt", "--json")
        assert again.stderr == "ops without a mutant: 1 of 1\n" + judged
        assert outcomes(json.loads(again.stdout)) == outcomes(whole)
    other = run("pack_binary", "--cases", "11", *STORE, "--resume", "run.txt", code=2)
    assert "other kernels, ops or cases" in other.stderr


def test_reach_lists_files_and_fails_on_a_line_that_no_case_runs():
    answer = report(*PACK, "--reach")
    files = answer["ops"]["pack_binary"]["files"]
    assert "cu/ternary/gemv.cu" in answer["unrun_files"]
    assert not set(files) & set(answer["unrun_files"])
    assert {"cu/ternary/packing.cu", "src/bits/packing.hpp"} <= set(files)
    assert "cu/ternary/gemv.cu" not in files
    unreached = report("--reach", "--usual", code=1)["unreached"]
    assert "cu/ternary/chain.cu" in {line["file"] for line in unreached}


def test_workers_and_the_cache_change_no_answer():
    words = ["pack_binary", "pack_ternary", "--cases", "10", *STORE, *FAST_LOAD, "--json"]
    alone = run(*words, "--jobs", "1").stdout
    for is_kept in (False, True):
        result = run(*words, "--jobs", "2", "--cache", "kept/here")
        assert result.stdout == alone
        assert ("without a mutant" not in result.stderr) == is_kept


def test_the_cache_serves_only_the_same_build_and_cases_and_only_when_whole():
    def is_measured(*words, program=PROGRAM):
        command = [program, "mutate", *words, "--reach", "--cache", "kept"]
        result = subprocess.run(command, capture_output=True, text=True, timeout=300, check=True)
        return "without a mutant" in result.stderr

    assert is_measured(*PACK)
    (file,) = Path("kept").iterdir()
    whole = file.read_bytes()
    for damaged in (b"", whole[:-1], whole[:-2] + bytes([whole[-2] ^ 1, whole[-1]])):
        file.write_bytes(damaged)
        assert is_measured(*PACK)
        assert file.read_bytes() == whole
    assert not is_measured(*PACK)
    assert is_measured("pack_binary", "--cases", "11")

    Path("bin").mkdir()
    Path("lib").symlink_to(PROGRAM.parents[1] / "lib")
    copy = Path(shutil.copy(PROGRAM, "bin")).resolve()
    assert [is_measured(*PACK, program=copy) for _ in range(2)] == [True, False]
    shutil.copy(PROGRAM, copy)
    assert is_measured(*PACK, program=copy)


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["no_such_op"], "no_such_op"),
        (["--only", "a.cu:0:negate"], "there is no mutant a.cu:0:negate"),
        (["--file", "missing.cu"], "no such source file"),
        (["--shard", "3/2"], "--shard"),
        (["--shard", "0/2"], "--shard"),
        (["--sample", "0"], "--sample"),
        (["--backend", "cpu"], "simulator"),
        (["--waivers", "missing.txt"], "missing.txt: cannot be read"),
        (["--waivers", "."], "cannot be read"),
        (["--waivers", "notes.txt"], "notes.txt: line 1"),
        (["--resume", "notes.txt"], "no resume file"),
        (["--waivers", "none.txt", "--html", "none.txt"], "none.txt"),
        (["--resume", "new", "--html", "./new"], "same file"),
        (["--html", "missing/page.html"], "missing/page.html"),
        (["--cache", "notes.txt"], "notes.txt: cannot be a folder"),
        (["--reach", "--sample", "1"], "--reach"),
    ],
)
def test_bad_input_is_refused_before_any_work(words, message):
    Path("notes.txt").write_text("my notes\n")
    result = run(*words, code=2)
    assert message in result.stderr
    assert "without a mutant" not in result.stderr
    assert result.stdout == ""
    assert Path("notes.txt").read_text() == "my notes\n"
