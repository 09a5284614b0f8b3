"""What --backend cuda adds, with stand-ins for the card and for compute-sanitizer."""

import shutil

import pytest
from conftest import STAND_IN, verified

TOOLS = ("memcheck", "racecheck", "initcheck", "synccheck")
CUDA = ("--backend", "cuda")


def time_as(project, verdict):
    row = {"name": "add/large", "op": "add", "verdict": verdict, "detail": "+5%"}
    project.answer("paired", {"verdict": verdict, "rows": [row]}, code=int(verdict != "pass"))


@pytest.fixture(autouse=True)
def card(project):
    shutil.copy(STAND_IN, project.answers / "compute-sanitizer")
    project.call("cmake", f"-DCMAKE_CUDA_COMPILER={project.answers}/nvcc", "build")
    for tool in TOOLS:
        project.answer(tool)
    time_as(project, "pass")
    project.git("switch", "--create", "work")
    project.change("cu/red/add.cu")


def test_card_sanitizers_and_a_build_of_the_base_are_added(project):
    project.gate(*CUDA)
    assert "props.red.cuda" in project.tests_run()
    assert len(project.calls("myelin verify add --backend cuda")) == 1
    assert {call.split()[2] for call in project.calls("compute-sanitizer")} == set(TOOLS)
    assert all("--error-exitcode 1" in call for call in project.calls("compute-sanitizer"))

    (base,) = (path for path in (project.root / "build/gate/base").iterdir() if path.is_dir())
    assert project.calls("")[-1].endswith(f"--paired {base}/build/bin/myelin")
    built = base / "build/cu_red_add_cu.o"
    assert "five" in built.read_text()
    assert "more" not in built.read_text()
    before = built.stat().st_mtime_ns
    project.gate(*CUDA)
    assert built.stat().st_mtime_ns == before


def test_findings_on_the_card_fail(project):
    project.answer("racecheck", "Race reported", code=1)
    project.answer("verify.cuda", verified("wrong on the card"), code=1)
    steps = project.blockers(*CUDA)
    assert set(steps) == {"compute-sanitizer racecheck", "verify add on cuda"}
    assert "Race reported" in steps["compute-sanitizer racecheck"]["detail"]


def test_slow_fails_unless_accepted_and_noisy_never_passes(project):
    words = (*CUDA, "--base-program", STAND_IN)
    time_as(project, "fail")
    assert project.blockers(*words)["timed budgets"]["status"] == "failed"
    assert not (project.root / "build/gate/base").exists()
    project.commit("Slow down\n\nAccept-Budget: mends a race")
    assert "accepted add/large: +5%" in project.gate(*words).stdout
    time_as(project, "noisy")
    assert project.blockers(*words)["timed budgets"]["status"] == "unchecked"


def test_tool_that_cannot_run_is_not_a_pass(project):
    project.answer("memcheck", code=127)
    project.answer("paired", code=2, action="echo the base has no bench >&2")
    steps = project.blockers(*CUDA, "--base-program", STAND_IN)
    assert {step["status"] for step in steps.values()} == {"unchecked"}
    assert set(steps) == {"compute-sanitizer memcheck", "timed budgets"}
    project.gate(*CUDA, "--base-program", "nowhere", code=2)
    project.gate("--base-program", STAND_IN, code=2)
