"""An uninitialised result is a warning when it is read back, and an error when the host uses it."""

from pathlib import Path

import pytest

from support.command import fault_lines

SOURCE = Path(__file__).parent / "result.c"


@pytest.mark.parametrize("way", ["read", "map", "svm"])
def test_the_severity_follows_the_use(workspace, way):
    program = workspace.compile(SOURCE)
    for element, severity in [("0", "warning"), ("7", "error")]:
        run = workspace.clarify(program, way, element)
        assert [(finding["check"], finding["severity"]) for finding in run.faults] == [("uninitialized", severity)]
        places = run.faults[0]["locations"]
        assert places[0]["line"] in fault_lines(SOURCE.with_suffix(".cl"))
        assert ("used" in [place["role"] for place in places]) == (severity == "error")
        assert "it is written here" in run.stderr and "it is read here" in run.stderr
