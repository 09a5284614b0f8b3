"""What a change to WGSL adds."""

import pytest
from conftest import TESTS

SHADER = "wgsl/red/add.wgsl"
MUTATE = "myelin mutate --backend webgpu"


@pytest.fixture(autouse=True)
def shader(project):
    project.write(SHADER, "one\ntwo\n")
    project.write("tests.txt", TESTS + "verify.red.webgpu wgsl red\nverify.blue.webgpu wgsl blue\n")
    project.call("cmake", "build")
    project.commit("Add a shader")
    project.git("switch", "--create", "work")


def test_its_family_is_tested_on_webgpu_and_its_changed_lines_are_mutated(project):
    project.write(SHADER, "one\n2\n")
    project.gate()
    assert {"verify.red.webgpu", "props.red", "fuzz.op.add"} <= project.tests_run()
    assert "verify.blue.webgpu" not in project.tests_run()
    (call,) = project.calls(MUTATE)
    assert f"--file {SHADER}:2 --sample" in call
    assert not [
        call for call in project.calls("myelin mutate") if "sim" in call and "--sample" in call
    ]


def test_a_survivor_fails_it_and_a_missing_adapter_leaves_it_unchecked(project):
    project.write(SHADER, "one\n2\n")
    survivor = {
        "id": f"{SHADER}:0:boundary",
        "file": SHADER,
        "line": 2,
        "operator": "boundary",
        "waived": False,
    }
    project.answer(
        "mutate.webgpu", {"total": 1, "killed": 0, "waived": 0, "survivors": [survivor]}, code=1
    )
    project.make_test("verify.red.webgpu", "echo 'SKIPPED: no adapter'; exit 77")
    assert {name: step["status"] for name, step in project.blockers().items()} == {
        "test verify.red.webgpu": "unchecked",
        "mutants of the changed WGSL": "failed",
    }


def test_its_ops_are_timed_against_the_base(project):
    project.write(SHADER, "one\n2\n")
    row = {"name": "add/large", "op": "add", "verdict": "fail", "detail": "+5%"}
    project.answer("paired", {"verdict": "fail", "rows": [row]}, code=1)
    blockers = project.blockers("--backend", "webgpu", "--base-program", project.root / "myelin")
    assert list(blockers) == ["timed budgets on webgpu"]
    assert project.calls("myelin bench add mul --backend webgpu")


def test_other_changes_need_webgpu_only_where_it_is_built(project):
    project.change("oracle/blue/sort.cpp")
    project.gate()
    assert "verify.blue.webgpu" not in project.tests_run()
    project.write("build/lib/myelin/webgpu.so", "")
    project.gate()
    assert "verify.blue.webgpu" in project.tests_run()
    assert not project.calls(MUTATE)
