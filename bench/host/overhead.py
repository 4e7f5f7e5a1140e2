#!/usr/bin/env python3
"""Times calls with the host checks on and with no checks, in turns, and prints the best of each."""

import subprocess
from pathlib import Path

BUILD = Path(__file__).resolve().parents[2] / "build"
HOST_CHECKS = ("api-error,host-pointer,host-memory,transfer-in-flight,unordered-commands,mapping,unwritten-read,"
               "object-lifetime,argument-mismatch,deadlock,leak")
ROUNDS = 3


def measure(checks: str) -> list[list[str]]:
    command = [str(BUILD / "bin/clarify"), "--checks", checks, str(BUILD / "bench/host-overhead"), "0.1"]
    output = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    return [line.split() for line in output.splitlines()]


def main() -> None:
    runs = [(measure("none"), measure(HOST_CHECKS)) for _ in range(ROUNDS)]
    print(f"{'':24}{'unchecked':>13}{'checked':>13}{'added':>13}  ratio")
    for index, (name, _, *resident) in enumerate(runs[-1][1]):
        plain, checked = (min(float(run[side][index][1]) for run in runs) * 1e6 for side in (0, 1))
        memory = f"  {int(resident[0]) / 2**20:.1f} MiB resident" if resident else ""
        print(f"{name:24}{plain:10.2f} us{checked:10.2f} us{checked - plain:10.2f} us{checked / plain:7.2f}{memory}")


if __name__ == "__main__":
    main()
