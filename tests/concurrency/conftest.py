from pathlib import Path

import pytest

from support.command import Workspace


@pytest.fixture(scope="session")
def launcher(tmp_path_factory: pytest.TempPathFactory) -> Path:
    return Workspace(tmp_path_factory.mktemp("launcher")).compile(Path(__file__).with_name("launch.c"))


@pytest.fixture(params=["proved", "plain"])
def path(request: pytest.FixtureRequest) -> dict[str, str]:
    """The environment for the usual path, or for the one without proofs."""
    return {"CLARIFY_PLAIN": "1"} if request.param == "plain" else {}
