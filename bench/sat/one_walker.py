"""One walker on the cpu backend: its median flips to a model, and its flips a second of CPU time.

CPU time is that of whole runs of the program, so short runs understate the rate.
"""

import argparse
import json
import resource
import statistics
import subprocess


def measure(program: str, path: str, seeds: int, max_flips: int) -> str:
    before = resource.getrusage(resource.RUSAGE_CHILDREN).ru_utime
    flips, solved = [], 0
    for seed in range(1, seeds + 1):
        options = f"--backend cpu --json --walkers 1 --seed {seed} --max-flips {max_flips}"
        run = subprocess.run(
            [program, "sat", path, *options.split()], capture_output=True, check=False
        )
        if run.returncode not in (0, 10):
            raise SystemExit(run.stderr.decode())
        report = json.loads(run.stdout)
        solved += report["status"] == "SATISFIABLE"
        flips.append(report["walker_flips"] if report["status"] == "SATISFIABLE" else max_flips)
    seconds = resource.getrusage(resource.RUSAGE_CHILDREN).ru_utime - before
    median = f"{statistics.median(flips):,.0f}" if 2 * solved > seeds else "unknown"
    rate = sum(flips) / max(seconds, 1e-3) / 1e6
    return f"{path}: {solved}/{seeds} solved, median {median} flips, {rate:.1f} million flips/s"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", help="the path of bin/myelin")
    parser.add_argument("files", nargs="+", metavar="FILE")
    parser.add_argument("--seeds", type=int, default=51)
    parser.add_argument("--max-flips", type=int, default=15_000_000)
    arguments = parser.parse_args()
    for path in arguments.files:
        print(measure(arguments.program, path, arguments.seeds, arguments.max_flips), flush=True)


if __name__ == "__main__":
    main()
