"""What `clarify debug` adds to gdb. Kernels themselves reach gdb through its JIT interface."""

import os
import re

import gdb  # type: ignore[import]

BREAKPOINT_INSTRUCTION = b"\xcc"


def is_users(frame: gdb.Frame) -> bool:
    library = os.path.basename(gdb.solib_name(frame.pc()) or "")
    return not library.startswith(("libclarify", "libOpenCL", "libc.", "libpthread", "ld-"))


def show_cause(event: gdb.StopEvent) -> None:
    """A finding that is not made inside a kernel stops in Clarify's library. The program's call says more."""
    frame = gdb.newest_frame()
    if is_users(frame) or bytes(gdb.selected_inferior().read_memory(frame.pc() - 1, 1)) != BREAKPOINT_INSTRUCTION:
        return
    while frame is not None and not is_users(frame):
        frame = frame.older()
    if frame is None:
        print("The command has ended. To stop inside a work-item, use `clarify debug --item KERNEL:X,Y,Z`.")
    else:
        frame.select()
        gdb.execute("frame")


def enter_next_item() -> None:
    """A work-item's turn is an inlined call, which `next` stops in front of and would then skip."""
    if gdb.selected_thread() is not None and gdb.newest_frame().name() == "clarify_entry":
        gdb.execute("step")


def current_id() -> list[int]:
    try:
        return [int(gdb.parse_and_eval(f"work_item.global_id[{d}]")) for d in range(3)]
    except gdb.error:
        raise gdb.GdbError("No work-item is running, so give its global id: break-item LOCATION X,Y,Z") from None


class BreakItem(gdb.Command):  # type: ignore[misc]
    """Set a breakpoint that only one work-item stops at.
Usage: break-item LOCATION [X[,Y[,Z]]]
The numbers are its global id. Without them, it is the work-item that is running."""

    def __init__(self) -> None:
        super().__init__("break-item", gdb.COMMAND_BREAKPOINTS, gdb.COMPLETE_LOCATION)

    def invoke(self, argument: str, from_tty: bool) -> None:
        words = re.fullmatch(r"(\S+)(?:\s+(\d+(?:\s*,\s*\d+){0,2}))?", argument.strip())
        if not words:
            raise gdb.GdbError("Usage: break-item LOCATION [X[,Y[,Z]]]")
        location, numbers = words.groups()
        ids = [*map(int, numbers.split(",")), 0, 0] if numbers else current_id()
        condition = " && ".join(f"work_item.global_id[{d}] == {ids[d]}" for d in range(3))
        gdb.execute(f"break {location} if {condition}")


gdb.execute("set breakpoint pending on")
gdb.execute("set print thread-events off")
gdb.execute("define hookpost-next\npython enter_next_item()\nend")
gdb.events.stop.connect(show_cause)
BreakItem()
