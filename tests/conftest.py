import signal
from collections.abc import Iterator
from pathlib import Path

import pytest

from support.command import SANITIZER, Workspace

# A shell starts a job in the background with SIGINT ignored, which the programs that tests interrupt would inherit.
signal.signal(signal.SIGINT, signal.default_int_handler)

# The programs under test leak and crash on purpose, Oclgrind deletes images as buffers, and clinfo overruns a string.
ASAN_OPTIONS = ("detect_leaks=0:handle_segv=0:handle_sigbus=0:handle_sigfpe=0:use_sigaltstack=0:"
                "detect_stack_use_after_return=0:alloc_dealloc_mismatch=0:allocator_may_return_null=1:"
                "new_delete_type_mismatch=0")
ASAN_SUPPRESSIONS = "interceptor_name:vsprintf\n"


@pytest.fixture
def workspace(tmp_path: Path) -> Workspace:
    """For example: `run = workspace.clarify("--checks", "all", workspace.compile(source))`."""
    return Workspace(tmp_path)


@pytest.fixture(scope="session", autouse=True)
def sanitizer_logs(tmp_path_factory: pytest.TempPathFactory) -> Iterator[Path]:
    folder = tmp_path_factory.mktemp("sanitizers")
    with pytest.MonkeyPatch.context() as patch:
        if SANITIZER.exists():
            (folder / "suppressions").write_text(ASAN_SUPPRESSIONS)
            patch.setenv("ASAN_OPTIONS", f"{ASAN_OPTIONS}:suppressions={folder}/suppressions:log_path={folder}/log")
            patch.setenv("UBSAN_OPTIONS", f"print_stacktrace=1:log_path={folder}/log")
        yield folder


@pytest.fixture(autouse=True)
def silent_sanitizers(sanitizer_logs: Path) -> Iterator[None]:
    """Fails a test in any of whose processes a sanitizer has found an error, whatever became of that process."""
    yield
    texts = []
    for log in sanitizer_logs.glob("log.*"):
        texts.append(log.read_text(errors="replace"))
        log.unlink()
    if errors := [text for text in texts if "ERROR:" in text or "runtime error:" in text]:
        pytest.fail(errors[0], pytrace=False)
