#!/usr/bin/env python3
"""Times Clarify, unchecked and checked, against other OpenCL platforms. Ratios are of times, so lower is better."""

import argparse
import fnmatch
import json
import os
import statistics
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

import chart

BUILD = Path(__file__).resolve().parents[1] / "build"
WORKLOADS = str(BUILD / "bench/workloads")
CLARIFY = str(BUILD / "bin/clarify")
OURS = {"unchecked": [CLARIFY, "--checks", "none"], "checked": [CLARIFY]}


@dataclass
class Timing:
    platform: str
    median_s: float
    first_run_s: float  # a cold build and the first iteration
    peak_mib: float


Row = dict[str, Timing]  # by contender; one that failed is missing


def find_peers(folders: list[Path]) -> dict[str, list[str]]:
    """The command prefix that selects each platform."""
    files = [file for folder in folders for file in sorted(folder.resolve().glob("*.icd"))]
    files = [file for file in files if "clarify" not in file.stem]
    stems = [file.stem for file in files]
    return {file.stem if stems.count(file.stem) == 1 else f"{file.stem}-{number}": ["env", f"OCL_ICD_VENDORS={file}"]
            for number, file in enumerate(files, 1)}


def measure(workload: str, contenders: dict[str, list[str]], seconds: float) -> Row:
    row = {}
    for name, prefix in contenders.items():
        with tempfile.TemporaryDirectory() as cache:
            done = subprocess.run([*prefix, WORKLOADS, str(seconds), workload], capture_output=True, text=True,
                                  env={**os.environ, "XDG_CACHE_HOME": cache, "CLARIFY_CACHE_DIR": cache})
        if done.returncode == 0:
            result = json.loads(done.stdout.splitlines()[-1])
            row[name] = Timing(result["platform"], result["median_s"], result["first_run_s"], result["peak_mib"])
        else:
            print(f"{workload} failed on {name} with status {done.returncode}: {done.stderr.strip()}", file=sys.stderr)
    return row


def ratio_to_best_peer(row: Row, name: str) -> float | None:
    peers = [timing.median_s for contender, timing in row.items() if contender not in OURS]
    return row[name].median_s / min(peers) if peers and name in row else None


def print_line(label: str, cells: list[str]) -> None:
    print(f"{label:<22}" + "".join(f"{cell:>15}" for cell in cells), flush=True)


def figure(value: float | None, digits: int = 2) -> str:
    return "-" if value is None else f"{value:.{digits}f}"


def geometric_mean(values: list[float]) -> float | None:
    return statistics.geometric_mean(values) if values else None


def print_summary(rows: list[Row], names: list[str]) -> None:
    ratios = [[ratio for row in rows if (ratio := ratio_to_best_peer(row, name))] for name in OURS]
    blanks = [""] * len(names)
    print_line("geometric mean", blanks + [figure(geometric_mean(column)) for column in ratios])
    print_line("worst", blanks + [figure(max(column, default=None)) for column in ratios])
    first_runs = [[1000 * row[name].first_run_s for row in rows if name in row] for name in names]
    print_line("cold first run, mean", [figure(geometric_mean(column), 0) for column in first_runs])
    peaks = [[row[name].peak_mib for row in rows if name in row] for name in names]
    print_line("peak MiB, mean", [figure(geometric_mean(column), 0) for column in peaks])
    for name, platform in {name: timing.platform for row in rows for name, timing in row.items()}.items():
        print(f"{name}: {platform}")


def print_scaling(workloads: list[str], seconds: float) -> None:
    cores = sorted(os.sched_getaffinity(0))
    on_one_core = {name: ["taskset", "--cpu-list", str(cores[0]), *prefix] for name, prefix in OURS.items()}
    print_line(f"1 core over {len(cores)}", list(OURS))
    for workload in workloads:
        one, every = measure(workload, on_one_core, seconds), measure(workload, OURS, seconds)
        print_line(workload, [figure(one[name].median_s / every[name].median_s) for name in OURS])


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("peers", nargs="*", type=Path, help="folders of .icd files")
    parser.add_argument("--only", default="*", metavar="GLOB", help="the workloads to run")
    parser.add_argument("--seconds", type=float, default=0.5, help="time spent on each figure (default: 0.5)")
    parser.add_argument("--chart", type=Path, metavar="FILE.svg", help="also draw the ratios")
    parser.add_argument("--scaling", action="store_true", help="instead, compare one core with all")
    args = parser.parse_args()
    workloads = fnmatch.filter(subprocess.check_output([WORKLOADS], text=True).split(), args.only)
    if not workloads or args.seconds <= 0:
        parser.error("there is nothing to measure")
    if args.scaling:
        print_scaling(workloads, args.seconds)
        return 0

    contenders = find_peers(args.peers) | OURS
    print_line("median ms", [*contenders, *(f"{name}/best" for name in OURS)])
    rows = []
    for workload in workloads:
        row = measure(workload, contenders, args.seconds)
        times = [figure(1000 * row[name].median_s, 1) if name in row else "failed" for name in contenders]
        print_line(workload, times + [figure(ratio_to_best_peer(row, name)) for name in OURS])
        rows.append(row)
    print_summary(rows, list(contenders))
    if args.chart:
        ratios = {workload: [ratio_to_best_peer(row, name) for name in OURS] for workload, row in zip(workloads, rows)}
        args.chart.write_text(chart.draw(list(OURS), ratios))
    return 0 if all(name in row for row in rows for name in OURS) else 1


if __name__ == "__main__":
    sys.exit(main())
