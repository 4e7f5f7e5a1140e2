from pathlib import Path

import pytest

from support.command import Workspace


@pytest.fixture
def workspace(tmp_path: Path) -> Workspace:
    """For example: `run = workspace.clarify("--checks", "all", workspace.compile(source))`."""
    return Workspace(tmp_path)
