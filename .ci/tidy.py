"""Runs clang-tidy on the given files, in parallel, skipping those that passed and are unchanged.

No file is passed over. One that the build does not compile borrows the flags of those that it
does, and a header that none of the given files includes is checked on its own.
"""

import argparse
import hashlib
import json
import os
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
import threading
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cache
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
HEADER_SUFFIXES = (".hpp", ".cuh", ".h")
CUDA_SUFFIXES = (".cu", ".cuh")
# Parsing these is most of clang-tidy's time.
HEAVY_HEADERS = (
    *re.findall(r"^#include <(.+)>", (ROOT / "cmake/standard_headers.hpp").read_text(), re.M),
    *("catch2/catch.hpp", "nlohmann/json.hpp"),
)
# A precompiled header takes as long to make as it saves this many files.
LEAST_SHARERS = 4


def run(*command: str | Path) -> subprocess.CompletedProcess[str]:
    return subprocess.run(command, capture_output=True, text=True, errors="replace", check=False)


def meaningful_flags(command: str) -> list[tuple[str, ...]]:
    """The options of a g++ or nvcc command that change what the source means to clang."""
    flags: list[tuple[str, ...]] = []
    words = iter(shlex.split(command))
    for word in words:
        if word == "-isystem":
            flags.append((word, next(words)))
        elif word.startswith("-isystem="):
            flags.append(tuple(word.split("=", 1)))
        elif word.startswith(("-I", "-D", "-U", "-m")):
            flags.append((word,))
    return flags


class Build:
    """How a configured build folder compiles each file."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        entries = json.loads((folder / "compile_commands.json").read_text())
        self.flags = {Path(e["file"]).resolve(): meaningful_flags(e["command"]) for e in entries}
        every_flag = (flag for flags in self.flags.values() for flag in flags)
        self.includes = [f for f in dict.fromkeys(every_flag) if f[0].startswith(("-I", "-isys"))]

    def setting(self, name: str) -> str:
        text = (self.folder / "CMakeCache.txt").read_text()
        found = re.search(rf"^{name}:\w+=(.+)$", text, re.MULTILINE)
        if not found:
            sys.exit(f"{self.folder} was configured without {name}, which the lint needs")
        return found[1]

    def flags_of(self, file: Path) -> list[str]:
        flags = self.flags.get(file)
        if flags is None:
            nearest = max(self.flags, key=lambda other: len(os.path.commonpath([file, other])))
            flags = self.includes + [f for f in self.flags[nearest] if f[0].startswith("-D")]
        return ["-std=c++20", *(word for flag in flags for word in flag)]

    def clang_flags_of(self, file: Path) -> list[str]:
        if file.suffix == ".c":
            return ["-xc", "-std=c99", *(word for flag in self.includes for word in flag)]
        language = ["-xc++"]
        if file.suffix in CUDA_SUFFIXES:
            toolkit = self.setting("MYELIN_CUDA_ROOT")
            language = ["-xcuda", "--cuda-host-only", "-nocudalib", f"--cuda-path={toolkit}"]
            language += [f"-isystem{toolkit}/include/cccl", "-Wno-unknown-cuda-version"]
        return [*language, "-Wno-pragma-once-outside-header", *self.flags_of(file)]

    def inputs_of(self, file: Path) -> list[Path]:
        """Every file that the preprocessor reads, or none if it fails."""
        is_cuda = file.suffix in CUDA_SUFFIXES
        compiler = self.setting("CMAKE_CUDA_COMPILER" if is_cuda else "CMAKE_CXX_COMPILER")
        result = run(compiler, "-M", "-x", "cu" if is_cuda else "c++", *self.flags_of(file), file)
        if result.returncode != 0:
            return []
        rule = result.stdout.replace("\\\n", " ").split(":", 1)[1]
        names = re.split(r"(?<!\\)\s+", rule.strip())
        return [Path(name.replace("\\ ", " ")).resolve() for name in names]


@dataclass
class Unit:
    file: Path
    inputs: list[Path]


@cache
def digest(file: Path) -> str:
    return hashlib.sha256(file.read_bytes()).hexdigest()


def heavy_headers_of(unit: Unit) -> tuple[str, ...]:
    names = {name for file in unit.inputs for name in (file.name, "/".join(file.parts[-2:]))}
    return tuple(header for header in HEAVY_HEADERS if header in names)


class Precompiled:
    """Heavy headers, parsed once by the clang that lies beside clang-tidy, if there is one.

    A unit gets none that it does not read anyway. So a missing include shows here, though the
    build's own precompiled header hides it.
    """

    def __init__(self, tool: str, folder: Path, units: list[Unit]) -> None:
        self.clang = Path(shutil.which(tool) or tool).resolve().with_name("clang++")
        self.folder = folder
        counts = Counter(map(heavy_headers_of, units))
        self.common = [each for each, count in counts.items() if each and count >= LEAST_SHARERS]
        self.made: dict[tuple[str, ...], list[str]] = {}
        self.lock = threading.Lock()

    def flags_for(self, unit: Unit, flags: list[str]) -> list[str]:
        read = set(heavy_headers_of(unit))
        fitting = [headers for headers in self.common if read.issuperset(headers)]
        other_target = "-xcuda" in flags or any(flag.startswith("-m") for flag in flags)
        if other_target or not fitting or not self.clang.exists():
            return []
        headers = max(fitting, key=lambda each: (sum("/" in name for name in each), len(each)))
        with self.lock:
            if headers not in self.made:
                self.made[headers] = self.make(headers)
            return self.made[headers]

    def make(self, headers: tuple[str, ...]) -> list[str]:
        source = self.folder / f"{len(self.made)}.hpp"
        source.write_text("".join(f"#include <{header}>\n" for header in headers))
        output = source.with_suffix(".pch")
        result = run(self.clang, "-std=c++20", "-fpch-instantiate-templates", source, "-o", output)
        return ["-include-pch", str(output)] if result.returncode == 0 else []


class Linter:
    def __init__(self, tool: str, build: Build, passed: Path, precompiled: Precompiled) -> None:
        self.tool = tool
        self.precompiled = precompiled
        self.build = build
        self.passed = passed
        self.version = run(tool, "--version").stdout

    def record_of(self, unit: Unit, command: list[str], configs: list[Path]) -> Path:
        """Where a pass is noted. Whole files are hashed, since NOLINT comments count."""
        files = (f"{file} {digest(file)}" for file in unit.inputs + configs)
        text = "\n".join([self.version, *command, *files])
        # Another clone of the same sources gets the same key.
        text = text.replace(str(self.build.folder), "BUILD").replace(str(ROOT), "ROOT")
        return self.passed / hashlib.sha256(text.encode()).hexdigest()

    def check(self, unit: Unit) -> bool:
        folders = (folder for folder in unit.file.parents if folder.is_relative_to(ROOT))
        configs = [path for folder in folders if (path := folder / ".clang-tidy").exists()]
        configs = configs or [ROOT / ".clang-tidy"]
        # Named outright, since headers are reached through links in the build folder, from where
        # clang-tidy might not find it.
        command = [self.tool, "--quiet", f"--config-file={configs[0]}", str(unit.file)]
        command += ["--", *self.build.clang_flags_of(unit.file)]
        record = self.record_of(unit, command, configs)
        if unit.inputs and record.exists():
            return True

        result = run(*command, *self.precompiled.flags_for(unit, command))
        note = "" if unit.file in self.build.flags else " (with borrowed flags)"
        findings = "" if result.returncode == 0 else f"\n{result.stdout}{result.stderr}"
        print(f"{os.path.relpath(unit.file, ROOT)}{note}{findings}", flush=True)
        if result.returncode == 0 and unit.inputs:
            record.touch()
        return result.returncode == 0


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tool", required=True, help="the clang-tidy to run")
    parser.add_argument("--build", required=True, type=Path, help="a configured build folder")
    parser.add_argument("--cache", required=True, type=Path, help="where passes are noted")
    parser.add_argument("--jobs", required=True, type=int)
    parser.add_argument("files", nargs="+", type=Path)
    arguments = parser.parse_args()

    build = Build(arguments.build.resolve())
    arguments.cache.mkdir(parents=True, exist_ok=True)
    files = [file.resolve() for file in arguments.files]
    with tempfile.TemporaryDirectory() as scratch, ThreadPoolExecutor(arguments.jobs) as pool:

        def scan(some: list[Path]) -> list[Unit]:
            return list(pool.map(lambda file: Unit(file, build.inputs_of(file)), some))

        units = scan([file for file in files if file.suffix not in HEADER_SUFFIXES])
        reached = {file for unit in units for file in (unit.file, *unit.inputs)}
        units += scan([file for file in files if file not in reached])
        # The largest go first, so that none of them is left running alone at the end.
        units.sort(key=lambda unit: -len(unit.inputs))
        precompiled = Precompiled(arguments.tool, Path(scratch), units)
        linter = Linter(arguments.tool, build, arguments.cache, precompiled)
        failures = list(pool.map(linter.check, units)).count(False)
    print(f"clang-tidy: findings in {failures} of {len(units)} translation units")
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
