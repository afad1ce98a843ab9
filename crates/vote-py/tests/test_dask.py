import re
import subprocess
import sys
from pathlib import Path

import vote


def test_the_manuals_script_runs_on_a_local_cluster():
    page = (Path(__file__).parents[3] / "docs/large.md").read_text("utf-8")
    (script,) = re.findall(r"```python\n(.*?)```", page, re.DOTALL)
    Path("cluster.py").write_text(script, "utf-8")
    run = subprocess.run([sys.executable, "cluster.py"], capture_output=True, text=True)
    assert run.returncode == 0, run.stderr

    whole = vote.Index.build("datasets/gallery")
    assert vote.Index.open("all.vote").objects() == whole.objects()
    photos = sorted(Path("datasets/scenes").glob("*.jpg"))
    expected = [f"{photo.name} {sorted(one.id for one in whole.find(photo))}" for photo in photos]
    assert run.stdout.splitlines() == expected
