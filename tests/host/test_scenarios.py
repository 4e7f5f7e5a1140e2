"""Runs the programs of scenarios/, which scenario.h describes."""

import re
from dataclasses import dataclass
from pathlib import Path

import pytest

from support.sanitizer import needing_the_heap_map

SMALL, LARGE = "16", str(1 << 18)
EVERYWHERE = [(kind, size) for kind in ("heap", "stack", "static") for size in (SMALL, LARGE)]


@dataclass
class Scenario:
    check: str
    name: str
    memory: tuple[str, str]
    has_fault: bool
    needs_watchpoints: bool
    fault_lines: set[int]

    def __str__(self):
        return "-".join([self.check, self.name, *self.memory])


def read_scenarios(source):
    text = source.read_text()
    for match in re.finditer(r"^(FAULTY|CORRECT)(_ANYWHERE)?\((\w+)\) \{(.*?)\}\n(?=\n[^ ]|\Z)", text, re.M | re.S):
        first_line = text.count("\n", 0, match.start()) + 1
        lines = {number for number, line in enumerate(match[4].split("\n"), first_line) if "FAULT" in line}
        for memory in EVERYWHERE if match[2] else EVERYWHERE[:1]:
            yield Scenario(source.stem, match[3], memory, match[1] == "FAULTY", "WATCHPOINT" in match[4], lines)


SOURCES = sorted(Path(__file__).parent.glob("scenarios/*.c"))
ALL = [scenario for source in SOURCES for scenario in read_scenarios(source)]
FAULTY = [scenario for scenario in ALL if scenario.has_fault]
ONE_PER_CHECK = {s.check: s for s in reversed(FAULTY) if not s.needs_watchpoints}.values()

# With another allocator, neither the ends of blocks nor their freeing are seen, and any touch by the C library may be
# that allocator's.
ON_THE_HEAP_MAP = {
    "read_one_element_too_many", "write_from_the_middle", "rectangle_with_too_wide_a_pitch",
    "image_read_into_too_few_rows", "image_made_from_too_few_rows", "lending_more_than_there_is",
    "freed_before_the_transfer", "large_array_freed_before_the_transfer", "middle_of_a_freed_array",
    "offset_in_bytes_added_to_a_typed_pointer", "copy_into_freed_svm", "freed_with_a_launch_pending",
    "reallocated_while_lent", "source_freed", "target_freed", "copied_out_without_a_map"}


def needs_the_heap_map(scenario):
    is_on_heap = scenario.memory[0] == "heap"
    return scenario.name == "saved_to_a_file_too_early" or (is_on_heap and scenario.name in ON_THE_HEAP_MAP)


def frees_lent_memory(scenario):
    return scenario.name == "freed_after_its_last_use_but_before_the_release"


def assert_found(run, scenario):
    assert [finding["check"] for finding in run.faults] == [scenario.check], run.stderr
    assert run.verdict == "host"
    shown = {place.get("line") for place in run.faults[0]["locations"] if place["file"].endswith(".c")}
    assert scenario.fault_lines and scenario.fault_lines <= shown, run.stderr
    assert run.status != 2, "the scenario's own expectation failed: " + run.stderr


@pytest.mark.parametrize("scenario", needing_the_heap_map(FAULTY, needs_the_heap_map), ids=str)
def test_the_fault_is_found_at_its_lines(scenarios, scenario, request):
    if scenario.needs_watchpoints:
        request.getfixturevalue("watchpoints")
    env = {} if scenario.needs_watchpoints else {"NO_WATCHPOINTS": "1"}
    run = scenarios.clarify(scenarios.program(scenario.check), scenario.name, "faulty", *scenario.memory, env=env)
    assert_found(run, scenario)


@pytest.mark.parametrize("scenario", needing_the_heap_map(ALL, frees_lent_memory), ids=str)
def test_the_correct_form_passes_in_silence(scenarios, scenario):
    run = scenarios.clarify(scenarios.program(scenario.check), scenario.name, "correct", *scenario.memory)
    run.assert_clean()
    assert run.stdout == "done\n"


@pytest.mark.parametrize("compiler", ["cc", "clang-22"])
@pytest.mark.parametrize("scenario", [s for s in ALL if s.check in ("host-memory", "unwritten-read")], ids=str)
def test_optimised_programs_pass_in_silence(scenarios, scenario, compiler):
    """These two checks read the program's debug information and instructions."""
    program = scenarios.program(scenario.check, "-O2", compiler=compiler)
    scenarios.clarify(program, scenario.name, "correct", *scenario.memory).assert_clean()


@pytest.mark.parametrize("compiler, optimisation", [("cc", "-O2"), ("clang-22", "-O0")])
def test_an_array_on_the_stack_is_named(scenarios, compiler, optimisation):
    program = scenarios.program("host-memory", optimisation, compiler=compiler)
    run = scenarios.clarify(program, "read_one_element_too_many", "faulty", "stack", SMALL)
    assert "runs 4 bytes past the end of local variable `small_stack`" in run.stderr


@pytest.mark.parametrize("scenario", needing_the_heap_map(ONE_PER_CHECK, needs_the_heap_map), ids=str)
def test_a_check_works_alone_and_can_be_turned_off(scenarios, scenario):
    command = [scenarios.program(scenario.check), scenario.name, "faulty", *scenario.memory]
    assert_found(scenarios.clarify("--checks", scenario.check, *command), scenario)
    if scenario.check not in ("deadlock", "host-memory"):  # Unchecked, these hang or damage memory.
        assert not scenarios.clarify("--checks", f"-{scenario.check}", *command).findings(scenario.check)


def test_a_kernel_is_not_blamed_for_what_a_host_fault_makes_it_do(scenarios):
    program = scenarios.program("argument-mismatch")
    run = scenarios.clarify(program, "packed_structs_for_padded", "faulty", "heap", SMALL)
    [consequence] = run.findings("out-of-bounds")
    assert (consequence["severity"], consequence["blame"]) == ("note", "host")


@pytest.mark.parametrize("name", ["failed_launch_whose_output_is_read", "gives_up_with_a_status"])
def test_a_failure_that_becomes_an_error_is_not_also_a_note(scenarios, name):
    run = scenarios.clarify(scenarios.program("api-error"), name, "faulty", "heap", SMALL)
    assert [finding["severity"] for finding in run.findings("api-error")] == ["error"]


def test_a_handled_failure_is_a_note(scenarios):
    run = scenarios.clarify(scenarios.program("api-error"), "allocation_halved_until_it_fits", "correct", "heap", SMALL)
    [note] = run.findings("api-error")
    assert (note["severity"], note["count"]) == ("note", 2)
    assert "CL_INVALID_BUFFER_SIZE" in note["message"]
