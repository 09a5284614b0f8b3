"""faults/run.py counts only a failure for the patch's own reason as a catch."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

RUNNER = Path(__file__).resolve().parents[2] / "faults/run.py"
# The planted line tells this gate what to say.
GATE = """#!/bin/sh
word=$(sed -n 2p cu/red/add.cu)
[ "$word" != two ] || exit 0
[ -e "$ANSWERS/$word" ] || exit 3
cat "$ANSWERS/$word"
exit "$(cat "$ANSWERS/$word.code")"
"""


def add_fault(project, name, step=None, detail="", code=1, old="two"):
    hunk = f"@@ -1,3 +1,3 @@\n one\n-{old}\n+{name}\n three\n"
    diff = f"--- a/cu/red/add.cu\n+++ b/cu/red/add.cu\n{hunk}"
    project.write(f"faults/{name}.patch", f"A fault.\nExpect: a race\n\n{diff}")
    if step:
        steps = [{"name": step, "status": "failed", "summary": "", "detail": detail}]
        (project.answers / name).write_text(json.dumps({"steps": steps}))
        (project.answers / f"{name}.code").write_text(str(code))


def run(project, *words):
    command = [sys.executable, "-B", project.root / "faults/run.py", *words]
    return subprocess.run(command, env=project.env, capture_output=True, text=True)


def test_only_the_right_failure_is_a_catch(project):
    project.write("myelin", GATE)
    add_fault(project, "right", "verify add on sim", "a race on x")
    shutil.copy(RUNNER, project.root / "faults")
    assert run(project).returncode == run(project, "--check").returncode == 0

    add_fault(project, "unseen", "verify add on sim", code=0)
    add_fault(project, "otherwise", "verify add on sim", "a stray read")
    add_fault(project, "uncompiled", "build the program", "error: a race")
    add_fault(project, "unbuilt")
    add_fault(project, "stale", old="gone")
    result = run(project)
    assert result.returncode == 1
    assert result.stdout.count("MISSED") == 5
    assert result.stdout.endswith("1 of 6 faults caught\n")
    assert run(project, "--check").stdout.startswith("stale: it no longer applies")
    assert run(project, "nothing").returncode == 2
    assert project.git("diff", "--name-only") == "myelin\n"
