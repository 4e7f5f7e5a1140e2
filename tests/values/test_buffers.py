"""Which bytes of a buffer are initialised must be followed through every command that writes it."""

from pathlib import Path

import pytest

from support.command import Workspace, fault_lines

SOURCE = Path(__file__).parent / "buffers.c"


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    workspace = Workspace(tmp_path_factory.mktemp("buffers"))
    return workspace, workspace.compile(SOURCE), workspace.compile(SOURCE, fixed=True)


WAYS = ["writes", "fill", "rectangle", "map", "image", "sub-buffer", "copy", "kernel"]
# A large new buffer is followed through the race records, or on reused pages; a huge one gives back its pages.
LARGE_WAYS = ["scatter", "scatter_bytes", "scatter_unset", "odd-then-even", "output"]


@pytest.mark.parametrize(("way", "size"), [*((way, "1024") for way in WAYS),
                                           *((way, str(1 << 20)) for way in WAYS + LARGE_WAYS),
                                           ("output", str(33 << 20)), ("odd-then-even", str(33 << 20))])
def test_the_element_that_was_left_out_is_found(built, way, size):
    workspace, faulty, fixed = built
    run = workspace.clarify(faulty, way, size)
    count = 2 if way == "rectangle" else 1
    found = [(finding["check"], finding["severity"], finding["count"]) for finding in run.faults]
    assert found == [("uninitialized", "error", count)], run.stderr
    assert run.verdict == "host"
    places = run.faults[0]["locations"]
    assert places[0]["line"] in fault_lines(SOURCE.with_suffix(".cl"))
    assert "created" in [place["role"] for place in places]
    workspace.clarify(fixed, way, size).assert_clean()


@pytest.mark.parametrize(("way", "gaps"), [("even", (33 << 20) // 8), ("rows", (33 << 20) // 7744 * 16)])
def test_each_gap_of_a_pattern_is_found(built, way, gaps):
    workspace, _, fixed = built
    run = workspace.clarify(fixed, way, str(33 << 20))
    assert [(finding["check"], finding["count"]) for finding in run.faults] == [("uninitialized", gaps)], run.stderr
