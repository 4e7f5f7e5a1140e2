import subprocess
from functools import cache
from pathlib import Path

import pytest

from support.command import SUPPORT, Workspace

SCENARIOS = Path(__file__).with_name("scenarios")


class Scenarios(Workspace):
    """One folder for all the tests, so that each program and kernel is compiled once."""

    @cache
    def program(self, name: str, *flags: str, compiler: str = "cc") -> Path:
        program = self.folder / "".join([name, compiler, *(Path(flag).name for flag in flags)])
        subprocess.run([compiler, "-g", "-w", "-pthread", f"-I{SUPPORT}", f'-DCASE_KERNEL="{SCENARIOS}/scenario.cl"',
                        SCENARIOS / f"{name}.c", "-o", program, *flags, "-lOpenCL"], check=True)
        return program


@pytest.fixture(scope="session")
def scenarios(tmp_path_factory: pytest.TempPathFactory) -> Scenarios:
    return Scenarios(tmp_path_factory.mktemp("scenarios"))


@pytest.fixture(scope="session")
def watchpoints(scenarios: Scenarios) -> None:
    """Skips the test where the system allows no hardware watchpoints."""
    run = scenarios.clarify("--notes", scenarios.program("guest"), "plain", "correct", "heap", "16")
    if "perf_event_open" in run.stderr:
        pytest.skip("no hardware watchpoints")
