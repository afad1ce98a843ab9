import doctest
import importlib
import pkgutil
import re
from pathlib import Path

import vote


def test_the_docstrings_run():
    modules = [vote] + [
        importlib.import_module(f"vote.{found.name}")
        for found in pkgutil.iter_modules(vote.__path__)
    ]
    results = [doctest.testmod(module) for module in modules]
    assert sum(result.attempted for result in results) > 10
    assert not any(result.failed for result in results)


def test_the_manual_runs():
    root = Path(__file__).parents[3]
    for page in ("README.md", "docs/python.md"):
        examples = re.findall(r"```python\n(.*?)```", (root / page).read_text("utf-8"), re.DOTALL)
        assert examples
        for example in examples:
            exec(example, {})
