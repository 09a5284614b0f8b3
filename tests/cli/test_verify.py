"""`myelin verify` on the backend under test."""

import json
from pathlib import Path
from xml.etree import ElementTree

from samples import OPS, write_replay


def test_table(myelin):
    result = myelin("verify", "--cases", 3, "--seed", 7)
    rows = [line.split() for line in result.stdout.splitlines()]
    assert all([op, "ternary", myelin.backend, "3", "passed"] in rows for op in OPS)
    for op in myelin.json("info")["ops"]:
        assert [op["name"], op["family"], myelin.backend] in [row[:3] for row in rows]
        assert f"] {op['name']}: " in result.stderr
    assert "seed 7" in result.stdout
    assert ("No GPU kernel was checked" in result.stdout) == (myelin.backend == "cpu")
    assert not list(Path().iterdir())


def test_json_and_junit(myelin):
    report = myelin.json("verify", "ternary", "--cases", 2, "--seed", 2**64 - 1, "--junit", "r.xml")
    results = report.pop("results")
    assert report.pop("device")
    assert report == {
        "backend": myelin.backend,
        "kernels_checked": myelin.backend != "cpu",
        "seed": 2**64 - 1,
        "passed": len(OPS),
        "failed": 0,
        "skipped": 0,
    }
    passed = {"family": "ternary", "cases": 2, "status": "passed", "report": None, "replay": None}
    assert results == [{"op": op, **passed} for op in OPS]
    suite = ElementTree.parse("r.xml").find("testsuite")
    assert (suite.get("tests"), suite.get("failures")) == (str(len(OPS)), "0")
    assert [case.get("name") for case in suite] == OPS


def test_names_choose_ops_once_each(myelin):
    report = myelin.json("verify", "ternary_gemv", "pack_binary", "pack_binary", "--cases", 1)
    assert sorted(row["op"] for row in report["results"]) == ["pack_binary", "ternary_gemv"]


def test_a_wrong_pinned_result(myelin):
    assert "1 passed, 0 failed" in myelin("verify", "--replay", write_replay("a.json")).stdout
    report = myelin("verify", "--replay", write_replay("a b.json", 0x53), code=1).stdout
    assert "index 0: expected 83 (0x00000053), got 82 (0x00000052)" in report
    assert f"myelin verify --backend {myelin.backend} --replay 'a b.json'" in report


def test_a_folder_of_replays(myelin):
    good = write_replay("all/a.replay.json")
    bad = write_replay("all/deeper/<&>.replay.json", 0x53)
    Path("all/other.json").write_text(json.dumps("not a replay"))
    report = myelin.json("verify", "--replay", "all", "--junit", "r.xml", code=1)
    rows = [(row["replay"], row["status"]) for row in report["results"]]
    assert rows == [(good, "passed"), (bad, "failed")]
    [failure] = ElementTree.parse("r.xml").iter("failure")
    assert failure.text == report["results"][1]["report"]
