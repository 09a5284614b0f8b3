"""Plants each fault in a scratch copy of this tree, and requires the gate to fail for its reason.

A patch starts with a description, and a line `Expect: REGEX` that a failed step's report must
match. A patch that does not apply or does not build is a failure, not a catch.
"""

import argparse
import fcntl
import json
import os
import re
import shutil
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]


class SetupError(Exception):
    """No fault can be tried."""


def run(folder: Path, *words: str | Path) -> subprocess.CompletedProcess[str]:
    # These would lead git and the build out of the scratch copy.
    env = {k: v for k, v in os.environ.items() if not k.startswith(("GIT_", "MYELIN_BUILD_DIR"))}
    # Outside a checkout of its own, git would apply a patch relative to an enclosing one.
    env |= {"GIT_CEILING_DIRECTORIES": str(folder.parent), "MYELIN_PRESET": "ci"}
    return subprocess.run(
        words, cwd=folder, env=env, capture_output=True, text=True, errors="replace", check=False
    )


def require(folder: Path, *words: str | Path) -> str:
    result = run(folder, *words)
    if result.returncode != 0:
        output = (result.stdout + result.stderr)[-4000:]
        raise SetupError(f"`{' '.join(map(str, words))}` failed in {folder}:\n{output}")
    return result.stdout


@dataclass
class Fault:
    patch: Path
    expect: re.Pattern[str]
    file: str

    @staticmethod
    def read(patch: Path) -> "Fault":
        text = patch.read_text(encoding="utf-8-sig")
        expect = re.search(r"^Expect: (.*\S)", text, re.MULTILINE)
        file = re.search(r"^\+\+\+ b/(.+)", text, re.MULTILINE)
        if not expect or not file:
            raise SetupError(f"{patch} needs a line `Expect: REGEX` and a diff")
        try:
            return Fault(patch, re.compile(expect[1]), file[1])
        except re.error as error:
            raise SetupError(f"{patch}: Expect: {error}") from error

    def misfit(self, tree: Path) -> str | None:
        result = run(tree, "git", "apply", "--check", self.patch)
        return f"it no longer applies:\n{result.stderr}" if result.returncode != 0 else None


def files_of(tree: Path) -> set[str]:
    listing = require(tree, "git", "ls-files", "-z", "--cached", "--others", "--exclude-standard")
    return {name for name in listing.split("\0") if (tree / name).is_file()}


def update_copy(copy: Path) -> None:
    """Only files that differ are written, so that the copy's build stays incremental."""
    require(copy, "git", "init")
    wanted = files_of(ROOT)
    for name in files_of(copy) - wanted:
        (copy / name).unlink()
    for name in wanted:
        target = copy / name
        if not target.exists() or target.read_bytes() != (ROOT / name).read_bytes():
            target.parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, target)
    require(copy, "git", "add", "--all")
    author = ("-c", "user.name=faults", "-c", "user.email=faults@example.invalid")
    options = ("--allow-empty", "--no-verify", "--no-gpg-sign", "--message=Copy")
    require(copy, "git", *author, "commit", *options)


def judge(fault: Fault, result: subprocess.CompletedProcess[str]) -> tuple[bool, str]:
    if result.returncode == 0:
        return False, "the gate passed"
    if result.returncode != 1 or not result.stdout:
        return False, f"the gate gave no verdict:\n{result.stderr[-4000:]}"
    others = ""
    for step in json.loads(result.stdout)["steps"]:
        text = f"{step['name']}: {step['summary']}\n{step['detail']}"
        found = fault.expect.search(text)
        if step["status"] == "failed" and not step["name"].startswith("build") and found:
            return True, f"{step['name']}: {found[0].splitlines()[-1]}"
        if step["status"] in ("failed", "unchecked"):
            others += f"\n{text}"
    return False, f"the gate failed for another reason:{others}"


def plant(fault: Fault, copy: Path) -> tuple[bool, str]:
    if misfit := fault.misfit(copy):
        return False, misfit
    require(copy, "git", "apply", fault.patch)
    try:
        # With one step at a time, the same one fails first in every run.
        options = ("--base", "HEAD", "--fail-fast", "--jobs", "1", "--json")
        return judge(fault, run(copy, "./myelin", "gate", *options))
    finally:
        require(copy, "git", "apply", "--reverse", fault.patch)


def plant_all(faults: list[Fault], scratch: Path) -> int:
    copy = scratch / "tree"
    copy.mkdir(parents=True, exist_ok=True)
    with (scratch / "lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        print(f"building and verifying a copy with no fault in {copy}", file=sys.stderr)
        update_copy(copy)
        require(copy, "./myelin", "gate", "--base", "HEAD")
        require(copy, "./myelin", "verify", "--backend", "sim")
        caught = 0
        # Neighbours in this order patch the same file, so less is rebuilt.
        for fault in sorted(faults, key=lambda fault: fault.file):
            is_caught, how = plant(fault, copy)
            caught += is_caught
            verdict = "caught" if is_caught else "MISSED"
            print(f"{fault.patch.stem:36} {verdict}  {how}", flush=True)
    print(f"{caught} of {len(faults)} faults caught")
    return 0 if caught == len(faults) else 1


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help="faults to plant (default: all)")
    parser.add_argument("--check", action="store_true", help="only see that the patches apply")
    arguments = parser.parse_args()
    patches = {patch.stem: patch for patch in sorted((ROOT / "faults").glob("*.patch"))}
    if unknown := [name for name in arguments.names if name not in patches]:
        parser.error(f"there is no fault {unknown[0]}; the faults are {', '.join(patches)}")
    try:
        faults = [Fault.read(patches[name]) for name in arguments.names or patches]
        if not faults:
            raise SetupError("there is no patch in faults/")
        if not arguments.check:
            return plant_all(faults, ROOT / "build/faults")
    except SetupError as error:
        print(error, file=sys.stderr)
        return 2
    misfits = [f"{fault.patch.stem}: {why}" for fault in faults if (why := fault.misfit(ROOT))]
    print("\n".join(misfits) or f"all {len(faults)} patches apply")
    return 1 if misfits else 0


if __name__ == "__main__":
    sys.exit(main())
