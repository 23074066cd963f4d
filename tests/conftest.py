import json
import os
from pathlib import Path

import pytest
from click.testing import CliRunner
from hypothesis import settings

from reticent.cli import main

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def data():
    """The folder of real data sets."""
    folder = Path(os.environ.get("RETICENT_DATA", "")).absolute()
    if not (folder / "manifest.json").is_file():
        pytest.skip("RETICENT_DATA does not name the data folder")
    return folder


@pytest.fixture(scope="session")
def manifest(data):
    return json.loads((data / "manifest.json").read_text())


@pytest.fixture
def run(tmp_path, monkeypatch):
    """Runs a command in an empty folder, and checks its exit code."""
    monkeypatch.chdir(tmp_path)

    def invoke(*arguments, code=0, stdin=None):
        result = CliRunner().invoke(main, list(map(str, arguments)), stdin, catch_exceptions=False)
        assert result.exit_code == code, result.output
        return result

    return invoke
