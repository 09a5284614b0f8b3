"""Counts are held to the base's baseline, and no refresh goes unseen."""

import pytest
from conftest import BASELINE, COUNTS, manifest

SLOWER = {**COUNTS, "add": 1100}


@pytest.fixture(autouse=True)
def kernel_change(project):
    project.git("switch", "--create", "work")
    project.change("cu/red/add.cu")


def objection(project):
    (step,) = project.blockers().values()
    assert step["name"] == "count budgets"
    return f"{step['status']}: {step['summary']}\n{step['detail']}"


def test_two_percent_pass_and_more_fails(project):
    project.answer("bench", manifest({"add": 1020}))
    project.gate()
    project.answer("bench", manifest({"add": 1021}))
    assert "add/small: fail, loads 1000 -> 1021" in objection(project)


def test_regression_needs_a_refresh_and_a_reason(project):
    project.answer("bench", manifest(SLOWER))
    project.write(BASELINE, manifest(SLOWER))
    assert "Accept-Budget: REASON" in objection(project)
    row = "| nvcc-13.0 add/small | loads | 1000 | 1100 |"
    assert row in project.output("summary.md")

    project.commit("Trade loads for time\n\nAccept-Budget: 9% faster on a card")
    report = project.report()
    assert report["accepted"] == ["9% faster on a card"]
    assert [(each["base"], each["now"]) for each in report["refreshed"]] == [(1000, 1100)]
    assert row in project.output("summary.md")

    project.write(BASELINE, manifest(COUNTS))
    assert "over budget" in objection(project)


def test_baseline_cannot_be_loosened_or_removed(project):
    project.write(BASELINE, manifest({**COUNTS, "sort": 9000}))
    assert "is not what this tree measures" in objection(project)
    (project.root / BASELINE).unlink()
    assert objection(project).startswith(f"unchecked: there is no {BASELINE}")
    project.write(BASELINE, "{")
    assert objection(project).startswith(f"unchecked: {BASELINE}: not JSON")


def test_new_row_needs_a_refresh_and_a_lost_one_a_reason(project):
    for counts, code in (({**COUNTS, "div": 5}, 0), ({"add": 1000, "mul": 2000, "div": 5}, 1)):
        project.answer("bench", manifest(counts))
        project.write(BASELINE, manifest(counts))
        project.gate(code=code)
    project.write(BASELINE, manifest(COUNTS))
    project.answer("bench", manifest({**COUNTS, "div": 5}))
    project.change("what.bin")
    assert "div/small: new" in objection(project)


def test_base_may_predate_the_baseline(project):
    (project.root / BASELINE).unlink()
    project.commit("Before budgets")
    project.git("branch", "--force", "main")
    project.write(BASELINE, manifest(COUNTS))
    assert "the base has none" in project.gate().stdout
    project.answer("bench", manifest(SLOWER))
    assert objection(project).startswith("failed")
