import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest


@pytest.fixture(autouse=True)
def beside_the_datasets(tmp_path, monkeypatch):
    shutil.copytree(Path(__file__).parents[3] / "datasets", tmp_path / "datasets")
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def program():
    def run(*words):
        command = [sys.executable, "-m", "vote", *words, "--json"]
        out = subprocess.run(command, check=True, capture_output=True, text=True).stdout
        return [json.loads(line) for line in out.splitlines()]

    return run
