"""Marks for the tests that cannot work on a build of the preset `asan`."""

from collections.abc import Callable, Iterable
from typing import Any

import pytest

from support.command import SANITIZER


def unsanitized(reason: str) -> pytest.MarkDecorator:
    return pytest.mark.skipif(SANITIZER.exists(), reason=reason)


NEEDS_THE_HEAP_MAP = unsanitized("AddressSanitizer replaces the allocator, whose blocks the host checks must see")
BRINGS_ITS_ALLOCATOR = unsanitized("the program's own allocator or sanitizer cannot run beside AddressSanitizer")


def needing_the_heap_map(cases: Iterable[Any], needs_it: Callable[[Any], bool]) -> list[Any]:
    """The cases of a parametrised test, with that mark on some."""
    return [pytest.param(case, marks=NEEDS_THE_HEAP_MAP if needs_it(case) else ()) for case in cases]
