"""Builds C programs, runs programs under the `clarify` command, and reads its report."""

import json
import os
import signal
import subprocess
from dataclasses import dataclass
from pathlib import Path
from typing import Any

SUPPORT = Path(__file__).resolve().parent
ROOT = SUPPORT.parents[1]
BUILD = Path(os.environ.get("CLARIFY_TEST_BUILD", ROOT / "build"))
CLARIFY = BUILD / "bin/clarify"
VENDORS = BUILD / "lib/clarify/vendors"
SANITIZER = BUILD / "sanitizer-runtime.so"  # only in a build of the preset `asan`

Finding = dict[str, Any]


@dataclass
class Run:
    status: int
    stdout: str
    stderr: str
    report: dict[str, Any]  # empty when none was written

    @property
    def verdict(self) -> str:
        return str(self.report["verdict"])

    @property
    def faults(self) -> list[Finding]:
        """The errors and warnings."""
        return [finding for finding in self.report["findings"] if finding["severity"] != "note"]

    def findings(self, check: str) -> list[Finding]:
        """The findings of one check, notes included."""
        return [finding for finding in self.report["findings"] if finding["check"] == check]

    def assert_clean(self) -> None:
        assert (self.status, self.report.get("verdict")) == (0, "clean"), self.stdout + self.stderr
        assert not self.faults, self.stderr


def fault_lines(source: Path) -> set[int]:
    """The numbers of the lines that say FAULT."""
    return {number for number, line in enumerate(source.read_text().splitlines(), 1) if "FAULT" in line}


class Workspace:
    """One test's folder, which also holds its kernel cache."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.env = {**os.environ, "CLARIFY_CACHE_DIR": str(folder / "cache"), "XDG_CACHE_HOME": str(folder / "xdg")}
        if SANITIZER.exists():
            self.env["LD_PRELOAD"] = str(SANITIZER.resolve())

    def compile(self, source: Path, *flags: str, fixed: bool = False) -> Path:
        """Compiles a C program that may include case.h. Its kernels are in the .cl file of the same name."""
        program = self.folder / (source.stem + ("-fixed" if fixed else ""))
        defines = [f'-DCASE_KERNEL="{source.with_suffix(".cl")}"', *(["-DFIXED"] if fixed else [])]
        subprocess.run(["cc", "-g", "-O0", "-pthread", f"-I{SUPPORT}", *defines, source, "-o", program, *flags,
                        "-lOpenCL", "-lm"], check=True)
        return program

    def compile_text(self, host: str, kernel: str = "", *flags: str, fixed: bool = False) -> Path:
        """Saves the texts as main.c and main.cl, and compiles them."""
        source = self.folder / "main.c"
        source.write_text(host)
        source.with_suffix(".cl").write_text(kernel)
        return self.compile(source, *flags, fixed=fixed)

    def execute(self, *command: str | Path, env: dict[str, str] | None = None, timeout: float = 120) -> Run:
        """Runs any command in the folder. A time-out or Ctrl-C ends its children too."""
        with subprocess.Popen(command, cwd=self.folder, env={**self.env, **(env or {})}, stdin=subprocess.DEVNULL,
                              stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True, errors="replace",
                              process_group=0) as process:
            try:
                stdout, stderr = process.communicate(timeout=timeout)
            except (subprocess.TimeoutExpired, KeyboardInterrupt):
                os.killpg(process.pid, signal.SIGKILL)
                raise
        return Run(process.returncode, stdout, stderr, {})

    def clarify(self, *arguments: str | Path, env: dict[str, str] | None = None, timeout: float = 120) -> Run:
        """Runs `clarify --report FILE.json ARGUMENTS...`: any options, then the program."""
        report = self.folder / "report.json"
        report.unlink(missing_ok=True)
        run = self.execute(CLARIFY, "--report", report, *arguments, env=env, timeout=timeout)
        if report.exists():
            run.report = json.loads(report.read_text())
        return run
