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
    program = scenarios.compile_text("""
        #include <linux/hw_breakpoint.h>
        #include <linux/perf_event.h>
        #include <sys/syscall.h>
        #include <unistd.h>
        int main(int word) {
          struct perf_event_attr watch = {PERF_TYPE_BREAKPOINT, sizeof watch, .bp_type = HW_BREAKPOINT_W,
                                          .bp_addr = (long)&word, .bp_len = 4, .exclude_kernel = 1, .exclude_hv = 1};
          return syscall(SYS_perf_event_open, &watch, 0, -1, -1, 0) < 0;
        }""")
    if scenarios.execute(program).status != 0:
        pytest.skip("no hardware watchpoints")
