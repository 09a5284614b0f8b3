"""What counts as the change, and which ops and tests it reaches."""

import os

import pytest
from conftest import SOURCES, Project, reach


def test_one_kernel_gets_its_op_checked_and_no_other(project):
    project.write("cu/red/add.cu", "one\nTWO\nthree\nfive\n")
    report = project.report("--seed", "7")
    assert (report["verdict"], report["ops"]) == ("passed", ["add"])
    assert project.tests_run() == {"props.red", "proofs.red", "fuzz.op.add"}
    assert sorted(call.split()[2:5] for call in project.calls("myelin verify add")) == [
        ["add", "--backend", "cpu"],
        ["add", "--backend", "sim"],
    ]
    assert len(project.calls("myelin verify --replay")) == 2
    assert len(project.calls("myelin bench add --backend sim")) == 1

    lines, files = project.calls("myelin mutate add")
    assert lines.endswith(" ".join(f"--file cu/red/add.cu:{n}" for n in (2, 3, 4)))
    assert files.endswith("--file cu/red/add.cu")
    assert "--sample 24 --seed 7" in lines


def test_reach_is_measured_once_for_the_families_that_are_reached(project):
    project.change("cu/red/add.cu")
    project.make_test("props.red", 'echo "for $MYELIN_TEST_FAMILIES." >>$ANSWERS/calls')
    project.gate()
    calls = project.calls("myelin mutate")
    assert [call.split()[2] for call in calls] == ["red", "add", "add"]
    assert all(f"--cache {project.root}/build/gate/reach " in call for call in calls)
    assert project.calls("for ") == ["for red."]

    project.change("src/runtime/stream.cpp")
    project.gate()
    assert project.calls("myelin mutate")[0].startswith("myelin mutate --")
    assert project.calls("for ") == ["for ."]


def test_code_that_other_families_may_run_is_no_gap(project):
    project.change("cu/red/add.cu")
    lines = [("cu/common/grid.cuh", 1), ("cu/blue/sort.cu", 1)]
    project.answer("reach", reach(lines, ["cu/blue/more.cu"]))
    project.gate()
    project.change("cu/common/grid.cuh")
    project.answer("reach", reach(lines, ["cu/blue/more.cu", "cu/red/idle.cu"]))
    gaps = project.blockers()["the cases' reach"]["detail"]
    assert gaps.split() == ["cu/common/grid.cuh:1", "cu/red/idle.cu"]


def test_borrowed_types_do_not_tie_families_together(project):
    project.write("include/red_types.hpp", "limits\n")
    project.write("oracle/blue/sort.cpp", '#include "include/red_types.hpp"\n')
    project.commit("Use red's limits in blue")
    project.change("cu/red/launch.cpp")
    assert project.report()["ops"] == ["add", "mul"]
    project.commit("Change red")
    project.change("include/red_types.hpp")
    assert project.report()["ops"] == ["sort"]


def test_includes_and_families_decide_what_is_reached(project):
    for name, ops in {
        "cu/common/grid.cuh": ["mul"],
        "src/bits/shared bits.hpp": ["sort"],
        "cu/red/launch.cpp": ["add", "mul"],
        "oracle/blue/sort.cpp": ["sort"],
        "fixtures/blue/new.replay.json": ["sort"],
    }.items():
        project.change(name)
        assert project.report()["ops"] == ops, name
        assert "runtime" not in project.tests_run()
        assert ("--file" in project.calls("myelin mutate")[-1]) == name.endswith(".cuh")
        project.commit(name)


def test_family_that_includes_another_is_reached_with_it(project):
    project.write("oracle/red/add.hpp", "add\n")
    project.write("oracle/blue/sort.cpp", '#include "oracle/red/add.hpp"\n')
    project.commit("Use red in blue")
    project.change("cu/red/launch.cpp")
    assert project.report()["ops"] == ["add", "mul", "sort"]


@pytest.mark.parametrize("name", ["src/runtime/stream.cpp", "cu/red/CMakeLists.txt", "what.bin"])
def test_when_unsure_everything_runs(project, name):
    project.change(name)
    assert project.report()["ops"] == ["add", "mul", "sort"]
    assert {"runtime", "fuzz.op.sort"} < project.tests_run()
    assert "props.red.cuda" not in project.tests_run()


def test_docs_alone_pass_with_no_step_unless_all_is_asked_for(project):
    project.change("README.md")
    report = project.report()
    assert (report["verdict"], report["ops"], report["steps"]) == ("passed", [], [])
    assert project.calls("") == ["myelin info --backend sim --json"]
    assert project.report("--all")["ops"] == ["add", "mul", "sort"]


def test_no_change_says_that_nothing_was_checked(project):
    assert "nothing was checked" in project.gate().stderr
    project.change("README.md")
    assert "nothing was checked" not in project.gate().stderr


def test_base_is_the_merge_base_with_main(project):
    start = project.git("rev-parse", "HEAD").strip()
    project.change("cu/blue/sort.cu")
    project.commit("Move main on")
    project.git("switch", "--create", "work", start)
    project.change("cu/red/add.cu")
    project.commit("Work")
    report = project.report()
    assert (report["base"], report["ops"]) == (start, ["add"])
    assert project.report("--base", "HEAD")["ops"] == []


def test_own_outputs_are_no_change(project):
    for _ in range(2):
        assert project.report("--junit", "gate.xml")["changed"] == []
    assert "would replace" in project.gate("--summary", "README.md", code=2).stderr


def test_makefiles_give_the_includes_too(tmp_path):
    project = Project(tmp_path.resolve(), "Unix Makefiles")
    project.change("src/bits/shared bits.hpp")
    assert project.report()["ops"] == ["sort"]


def test_file_put_back_with_an_old_date_is_built_again(project):
    project.call("cmake", "--build", "build")
    project.write("cu/common/grid.cuh", "#error broken\n")
    os.utime(project.root / "cu/common/grid.cuh", (1e9, 1e9))
    assert "#error broken" in project.blockers()["build the program"]["detail"]
    assert project.calls("myelin") == []


def test_bad_places_and_revisions_exit_2(project, tmp_path):
    assert "inside a git checkout" in project.gate(code=2, cwd=project.answers).stderr
    for revision in ("nowhere", "--output=x", "HEAD:README.md", "^HEAD"):
        project.gate(f"--base={revision}", code=2)
    assert "no CMake build folder" in project.gate(code=2, build="cu").stderr
    assert "--build" in project.gate(code=2, build=None).stderr

    project.git("clone", ".", str(tmp_path / "other"))
    assert "is a build of" in project.gate(code=2, cwd=tmp_path / "other").stderr
    project.git("switch", "--orphan", "apart")
    project.write("README.md", SOURCES["README.md"])
    project.git("commit", "--allow-empty", "--message", "Apart")
    assert "shares no commit" in project.gate("--base", "main", code=2).stderr
