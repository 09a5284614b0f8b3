"""Each step can fail, what was not checked does not pass, and the reports say so."""

from xml.etree import ElementTree

import pytest
from conftest import TESTS, reach, verified


@pytest.fixture(autouse=True)
def kernel_change(project):
    project.change("cu/red/add.cu")


def statuses(steps):
    return {name: step["status"] for name, step in steps.items()}


def test_wrong_kernel_fails_and_its_text_stays_text(project):
    nasty = "y[3] <b>& ``` | \x1b[31m"
    project.answer("verify.sim", verified(nasty), code=1)
    table = project.gate(code=1).stdout
    assert "gate failed" in table
    assert "\x1b" not in table
    assert project.calls("myelin mutate add") == []

    suite = ElementTree.fromstring(project.output("junit.xml"))[0]
    (case,) = (case for case in suite if case.find("failure") is not None)
    assert (suite.get("failures"), case.get("name")) == ("1", "verify add on sim")
    assert "y[3] <b>& ```" in case[0].text
    summary = project.output("summary.md")
    assert summary.startswith("## myelin gate: failed")
    assert all(line.startswith("    ") for line in summary.splitlines() if "<b>" in line)


def test_failing_case_leaves_the_reach_unknown_and_widens_the_choice(project):
    project.answer("reach", code=1, action="printf '1 of 3\\nmyelin: mul is wrong' >&2")
    assert project.blockers()["the cases' reach"]["detail"] == "myelin: mul is wrong"
    assert {"fuzz.op.add", "fuzz.op.mul"} < project.tests_run()


def test_file_name_cannot_break_the_summary(project):
    project.change("a|<b>_x_.md")
    project.gate()
    assert "| a&#124;&#60;b&#62;&#95;x&#95;.md |" in project.output("summary.md")


def test_every_failure_is_reported_unless_the_first_is_enough(project):
    project.answer("replay.cpu", verified("wrong"), code=1)
    project.make_test("fuzz.op.add", "echo 'crash <here>'; exit 1")
    steps = project.blockers()
    assert statuses(steps) == {"replays on cpu": "failed", "test fuzz.op.add": "failed"}
    assert "crash <here>" in steps["test fuzz.op.add"]["detail"]
    assert list(project.blockers("--fail-fast")) == ["replays on cpu"]
    assert project.calls("myelin verify add") == project.calls("test") == []


def test_crash_and_silence_do_not_pass(project):
    project.answer("verify.cpu", action="kill -SEGV $$")
    project.answer("verify.sim", "no JSON")
    assert statuses(project.blockers()) == {
        "verify add on cpu": "failed",
        "verify add on sim": "unchecked",
    }


def test_survivor_fails_unless_waived_and_new_waivers_are_shown(project):
    survivor = {"id": "ab12", "file": "cu/red/add.cu", "line": 6, "operator": "drop-barrier"}
    totals = {"total": 5, "killed": 4}
    project.answer(
        "mutate", {**totals, "waived": 0, "survivors": [{**survivor, "waived": False}]}, 1
    )
    assert "--only ab12" in project.blockers()["mutants of the changed lines"]["detail"]

    project.answer("mutate", {**totals, "waived": 1, "survivors": [{**survivor, "waived": True}]})
    project.write("cu/waivers.txt", "\ufeff# Other words.\r\nab12: no warp is late")
    report = project.report()
    assert (report["ops"], report["new_waivers"]) == (["add"], ["ab12: no warp is late"])
    assert report["dropped_waivers"] == ["old: cannot matter"]
    assert "    ab12: no warp is late" in project.output("summary.md")


def test_code_that_nothing_checks_is_incomplete(project):
    project.write("cu/red/forgotten.cu", "kernel\n")
    project.answer("reach", reach([("cu/red/add.cu", 6)]), code=1)
    project.make_test("proofs.red", "echo 'SKIPPED: no Z3'; exit 77")
    assert project.report(code=1)["verdict"] == "incomplete"
    assert {
        name: step["detail"] or step["summary"] for name, step in project.blockers().items()
    } == {
        "the code is built": "cu/red/forgotten.cu",
        "the cases' reach": "cu/red/add.cu:6",
        "test proofs.red": "no Z3",
    }
    assert ElementTree.fromstring(project.output("junit.xml"))[0].get("errors") == "3"


def test_public_header_needs_a_source_or_an_example_that_includes_it(project):
    project.write("include/lib/extra.hpp", "extra\n")
    assert project.blockers()["the code is built"]["detail"] == "include/lib/extra.hpp"
    project.write("examples/use.cpp", "#include <lib/extra.hpp>\n")
    project.gate()


def test_op_without_a_fuzzer_or_properties_is_incomplete(project):
    kept = (line for line in TESTS.splitlines() if "add" not in line and "props red" not in line)
    project.write("tests.txt", "\n".join(kept))
    project.call("cmake", "build")
    assert set(project.blockers()) == {"test fuzz.op.add", "properties of red"}


def test_missing_outside_data_is_shown_as_skipped(project):
    project.make_test("proofs.red", "echo 'SKIPPED: MYELIN_DATA is not set'; exit 77")
    assert ", 1 skipped" in project.gate().stdout


def test_edit_during_the_run_is_not_a_pass(project):
    project.make_test("props.red", "echo late | tee -a ../cu/red/mul.cu >../gate.log")
    assert project.blockers()["the tree held still"]["detail"] == "cu/red/mul.cu"


def test_no_way_to_run_kernels_exits_3(project):
    project.gate("--backend", "cpu", code=3)
    project.answer("info.cuda", code=3, action="echo no card >&2")
    assert "no card" in project.gate("--backend", "cuda", code=3).stderr
    project.call("cmake", "-DMYELIN_BUILD_TESTS=OFF", "build")
    assert "has no tests" in project.gate(code=3).stderr
    project.answer("info.sim", code=3, action="echo built without nvcc >&2")
    assert "built without nvcc" in project.gate(code=3).stderr


def test_earlier_results_are_reused_while_they_are_fresh(project):
    project.call("ctest", "--test-dir", "build", "--output-junit", "all.xml", "-E", "proofs")
    project.gate("--tested", "build/all.xml")
    assert project.tests_run() == {"proofs.red"}
    assert all("--backend cpu" in call for call in project.calls("myelin verify"))

    results = project.root / "build/all.xml"
    results.write_text(results.read_text().replace('status="run"', 'status="fail"', 1))
    assert list(project.blockers("--tested", results)) == ["test props.red"]
    project.change("cu/red/mul.cu")
    assert "mul.cu has changed since" in project.gate("--tested", results, code=2).stderr
    assert "no whole JUnit" in project.gate("--tested", "tests.txt", code=2).stderr
