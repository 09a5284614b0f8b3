"""Measures the rows that the docs show on this machine's card, and writes them to a manifest.

Rows that the manifest has already are kept, so a run that was cut short can go on.
"""

import argparse
import json
import math
import re
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from chart import chart
from figures import ROOT, Wishes
from tables import TABLES

Row = dict[str, Any]

PROGRAMS = ("myelin_bench_gpu", "myelin_bench_webgpu", "myelin_bench_calls")
SCRIPTS = ("*/torch_*.py", "python/calls.py")
GOOGLE_SUFFIX = "/iterations:1/manual_time"


def wanted_names() -> set[str]:
    wishes = Wishes()
    chart(wishes)
    for rows in TABLES.values():
        list(rows(wishes))
    return wishes.names


def pattern_for(name: str) -> str:
    """Names hold nothing else that a regular expression treats as special."""
    return name.replace("*", ".*")


def run(*command: object) -> subprocess.CompletedProcess[str]:
    """A failure shows on standard error, and in the rows that are then missing."""
    return subprocess.run(list(map(str, command)), stdout=subprocess.PIPE, text=True)


def program_rows(program: Path, pattern: str) -> Iterator[Row]:
    only = f"--benchmark_filter=^({pattern}){GOOGLE_SUFFIX}"
    listed = subprocess.run([program, only, "--benchmark_list_tests"], capture_output=True).stdout
    report = run(program, only, "--benchmark_format=json").stdout if listed else ""
    for each in json.loads(report)["benchmarks"] if report.endswith("\n}\n") else []:
        name = each["name"].removesuffix(GOOGLE_SUFFIX)
        if "error_message" in each:
            print(f"{name}: {each['error_message']}", file=sys.stderr)
            continue
        rate = {"gb_per_s": round(each["GB/s"], 1)} if "GB/s" in each else {}
        spread = round(each["dispersion"], 4)
        yield {"name": name, "median_us": each["real_time"], "relative_dispersion": spread} | rate


def script_rows(script: Path, pattern: str) -> Iterator[Row]:
    done = run(sys.executable, script, f"^({pattern})$")
    # Of a run that failed, the fastest peer may be missing.
    for line in done.stdout.splitlines() if done.returncode == 0 else []:
        if not (found := re.fullmatch(r"(\S+) (\S+) us", line)):
            print(line, file=sys.stderr)
        elif not math.isnan(float(found[2])):
            yield {"name": found[1], "median_us": float(found[2])}


def write(path: Path, facts: Row, rows: dict[str, Row]) -> None:
    lines = (
        json.dumps(row | {"median_us": round(row["median_us"], 3)})
        for _, row in sorted(rows.items())
    )
    head = "".join(f"{json.dumps(key)}: {json.dumps(value)},\n" for key, value in facts.items())
    draft = path.with_name(f"{path.name}.draft")
    draft.write_text("{\n" + head + '"cases": [\n' + ",\n".join(lines) + "\n]}\n", "utf-8")
    draft.replace(path)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, help="the build folder")
    parser.add_argument("manifest", type=Path)
    parser.add_argument("--only", default="", metavar="REGEX", help="rows whose names hold a match")
    options = parser.parse_args()
    programs = options.build / "bin"
    probe = run(programs / "myelin", "bench", "pack_binary", "--backend", "cuda", "--json").stdout
    if not probe:
        sys.exit(3)
    facts = {key: value for key, value in json.loads(probe).items() if key not in ("cases", "run")}
    rows: dict[str, Row] = {}
    if options.manifest.exists():
        earlier = json.loads(options.manifest.read_text("utf-8"))
        if (
            earlier["device"] != facts["device"]
            or earlier["git"]["commit"] != facts["git"]["commit"]
        ):
            sys.exit(f"{options.manifest} is of another card or commit; remove it first")
        rows = {row["name"]: row for row in earlier["cases"]}

    wanted = {name: pattern_for(name) for name in wanted_names() if re.search(options.only, name)}

    def missing() -> list[str]:
        return sorted(n for n, p in wanted.items() if not any(re.fullmatch(p, key) for key in rows))

    scripts = sorted(script for each in SCRIPTS for script in ROOT.glob(f"bench/{each}"))
    for source in [*(programs / name for name in PROGRAMS), *scripts]:
        if source.exists() and (pattern := "|".join(wanted[name] for name in missing())):
            print(f"running {source.name}", file=sys.stderr)
            measure = script_rows if source in scripts else program_rows
            rows |= {row["name"]: row for row in measure(source, pattern)}
            write(options.manifest, facts, rows)
    if missing():
        sys.exit(f"not measured: {', '.join(missing())}")


if __name__ == "__main__":
    main()
