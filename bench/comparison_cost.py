#!/usr/bin/env python3
"""Times `clarify compare` against the plain run on the same driver. Ratios are of times, so lower is better."""

import argparse
import fnmatch
import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from measure import CLARIFY, WORKLOADS, figure, geometric_mean, print_line

COLUMNS = ["cold run", "warm run", "iteration"]


def seconds_of(prefix: list[str], workload: str, vendors: Path, budget: float) -> list[float]:
    """The whole process with empty caches, the same again, and the median iteration of a longer run."""
    with tempfile.TemporaryDirectory() as cache:
        env = {**os.environ, "OCL_ICD_VENDORS": str(vendors), "XDG_CACHE_HOME": cache, "CLARIFY_CACHE_DIR": cache}

        def run(seconds: float) -> tuple[float, float]:
            start = time.perf_counter()
            done = subprocess.run([*prefix, WORKLOADS, str(seconds), workload], capture_output=True, text=True, env=env)
            if done.returncode != 0 or (prefix and "No fault found" not in done.stderr):
                sys.exit(f"{workload} did not run clean:\n{done.stderr}")
            return time.perf_counter() - start, json.loads(done.stdout.splitlines()[-1])["median_s"]

        return [run(0)[0], run(0)[0], run(budget)[1]]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("vendors", nargs="?", type=Path, default=Path("/etc/OpenCL/vendors/pocl.icd"),
                        help="the driver's .icd file (default: PoCL's)")
    parser.add_argument("--only", default="*", metavar="GLOB", help="the workloads to run")
    parser.add_argument("--seconds", type=float, default=0.5, help="time spent on iterations (default: 0.5)")
    args = parser.parse_args()

    print_line("plain ms, ratio", COLUMNS)
    rows = []
    for workload in fnmatch.filter(subprocess.check_output([WORKLOADS], text=True).split(), args.only):
        plain = seconds_of([], workload, args.vendors.resolve(), args.seconds)
        compared = seconds_of([CLARIFY, "compare"], workload, args.vendors.resolve(), args.seconds)
        rows.append([ours / theirs for ours, theirs in zip(compared, plain)])
        print_line(workload, [f"{1000 * seconds:.0f} {ratio:5.2f}" for seconds, ratio in zip(plain, rows[-1])])
    print_line("geometric mean", [figure(geometric_mean(list(column))) for column in zip(*rows)])
    print_line("worst", [figure(max(column)) for column in zip(*rows)])


if __name__ == "__main__":
    main()
