"""Runs one kernel through launch.c."""

import functools
import subprocess
import tempfile
from pathlib import Path

from support.command import CLARIFY, SUPPORT, Run, Workspace

FOLDER = tempfile.TemporaryDirectory()


@functools.cache
def launcher() -> Path:
    program = Path(FOLDER.name) / "launch"
    subprocess.run(["cc", "-g", f"-I{SUPPORT}", SUPPORT / "launch.c", "-o", program, "-lOpenCL"], check=True)
    return program


def command_for(workspace: Workspace, source: str, size: str, group: str = "0", build: str = "",
                times: int = 1) -> list[str | Path]:
    (workspace.folder / "k.cl").write_text(source)
    return [launcher(), "k.cl", size, group, build, str(times)]


def launch(workspace: Workspace, options: list[str | Path], source: str, size: str, group: str = "0", build: str = "",
           times: int = 1, env: dict[str, str] | None = None) -> Run:
    return workspace.clarify(*options, *command_for(workspace, source, size, group, build, times), env=env)


def debug(workspace: Workspace, commands: list[str], *arguments: str | Path) -> str:
    """All that gdb, the program and Clarify print."""
    steps = [word for command in commands for word in ("--ex", command)]
    run = workspace.execute(CLARIFY, "debug", "--batch", *steps, *arguments)
    return run.stdout + run.stderr


def words(run: Run) -> list[int]:
    return [int(word) for word in run.stdout.split()]
