import dataclasses
from pathlib import Path

import numpy as np
import pytest
import vote

SCENE = "datasets/scenes/table.jpg"
PICTURES = [f"datasets/gallery/{name}.jpg" for name in ("colosseum", "crab", "petra", "red_panda")]


def test_limits_choose_among_the_objects():
    index = vote.Index.build(*PICTURES)

    def ids(**limits):
        return [found.id for found in index.find(SCENE, **limits)]

    assert ids(within=np.array([0, 0, 640, 480])) == ["colosseum"]
    assert ids(angle=(-40, -22)) == ["crab"]
    assert ids(scale=[3, 4]) == []
    with pytest.raises(ValueError, match="scale is 2,1"):
        ids(scale=(2, 1))
    with pytest.raises(ValueError, match=r"must be \(x, y, width, height\)"):
        ids(within=(0, 0, 10))
    with pytest.raises(TypeError, match="angle is 0"):
        ids(angle=0)


def test_a_search_ranks_what_it_does_not_name(program):
    index = vote.Index.build(*PICTURES)
    index.save("a.vote")
    results = index.search(SCENE, 2, min_score=1)
    assert results.detections == [] and results.candidates == index.find(SCENE)[:2]
    expected = program("find", "a.vote", SCENE, "--top", "2", "--min-score", "1")[0]
    assert {"image": SCENE, **dataclasses.asdict(results)} == expected
    with pytest.raises(ValueError, match="top is -1"):
        index.search(SCENE, -1)


def test_an_index_is_scored_as_the_program_scores_it(program):
    index = vote.Index.build(*PICTURES)
    index.save("a.vote")
    rows = f"photo,id\n{PICTURES[0]},colosseum\n{PICTURES[1]},petra\n"
    Path("truth.csv").write_text(rows)
    report = index.test("truth.csv")
    assert (report.found, report.first_wrong, report.unknown_named) == (0.5, 0.5, 0.5)
    assert [(miss.id, miss.nearest.id) for miss in report.misses] == [("petra", "crab")]
    assert dataclasses.asdict(report) == program("test", "a.vote", "truth.csv")[0]

    Path("truth.csv").write_text(rows + "absent.jpg,crab\n")
    with pytest.warns(UserWarning, match="row 4: absent.jpg"):
        assert index.test("truth.csv") == report
