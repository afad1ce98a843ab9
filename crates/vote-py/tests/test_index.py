import dataclasses
import json
import multiprocessing
import os
import pickle
import shutil
import signal
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np
import pytest
import vote
from PIL import Image

CRAB, PETRA = "datasets/gallery/crab.jpg", "datasets/gallery/petra.jpg"
SCENE = "datasets/scenes/table.jpg"
GEAR, GEARS = "datasets/parts/gear.png", "datasets/scenes/gears.jpg"


def ids(index, photo):
    return [found.id for found in index.find(photo)]


def test_it_shares_files_and_answers_with_the_program(program):
    index = vote.Index.build(CRAB, PETRA)
    index.save("a.vote")
    expected = program("find", "a.vote", SCENE)[0]["detections"]
    for same in (index, vote.Index.open(Path("a.vote")), pickle.loads(pickle.dumps(index))):
        assert [dataclasses.asdict(found) for found in same.find(SCENE)] == expected != []


def test_any_usual_picture_is_taken():
    index, image = vote.Index.build(CRAB, PETRA), Image.open(CRAB)
    pixels = np.asarray(image)
    pictures = [
        Path(CRAB).read_bytes(),
        image,
        image.convert("P"),
        image.convert("CMYK"),
        np.asfortranarray(pixels),
        pixels[::-1, ::-1],
        pixels / 255,
        pixels.astype(">u2") * 16,
        pixels.astype(np.int64),
        np.asarray(image.convert("LA")),
    ]
    assert [ids(index, picture) for picture in pictures] == [["crab"]] * len(pictures)


def test_changes():
    index = vote.Index()
    index.add(np.asarray(Image.open(CRAB)), "it", meta={"title": "A crab"})
    assert index.add(PETRA, to="it").added == 1
    assert index.find(PETRA)[0].meta == {"title": "A crab"}
    assert index.add(CRAB, "it", replace=True).removed == 1
    os.mkdir("folder")
    shutil.copy(CRAB, "folder")
    Path("folder/cut.jpg").write_bytes(Path(PETRA).read_bytes()[:5000])
    with pytest.warns(UserWarning, match="cut.jpg"):
        planned = index.sync("folder", dry_run=True)
        assert [step.action for step in planned.steps].count("added") == 1
        assert index.sync("folder") == planned
    assert index.twins() == [["crab", "it"]]
    assert [known.sources for known in index.objects()] == [["crab.jpg"], [None]]


def test_plain_parts_are_found_beside_a_cover_as_by_the_program(
    program: Callable[..., list[Any]],
) -> None:
    index = vote.Index.build(CRAB, GEAR)
    index.save("a.vote")
    expected = program("find", "a.vote", GEARS)[0]["detections"]
    for same in (index, vote.Index.open("a.vote"), pickle.loads(pickle.dumps(index))):
        assert [dataclasses.asdict(found) for found in same.find(GEARS)] == expected
    assert sorted(ids(index, GEARS)) == ["crab"] + ["gear"] * 4

    poses = sorted(
        [*found.center, found.angle] for found in index.find(GEARS) if found.id == "gear"
    )
    truth = json.loads(Path(GEARS).with_suffix(".json").read_text())
    assert np.allclose(poses, sorted([*one["center"], one["angle"]] for one in truth), atol=0.1)


def test_a_plain_part_is_added_from_an_array_and_removed() -> None:
    index, gear = vote.Index.build(CRAB), np.asarray(Image.open(GEAR))
    # Only its opacity has the shape.
    cut_out = np.dstack([np.zeros((*gear.shape, 3), np.uint8), 255 - gear])
    for picture in (gear, cut_out):
        index.add(picture, "gear")
        assert sorted(ids(index, GEARS)) == ["crab"] + ["gear"] * 4
        index.remove("gear")
        assert ids(index, GEARS) == ["crab"]
    with pytest.raises(ValueError, match="no outline"):
        index.add(np.full_like(gear, 200), "blank")


@pytest.mark.parametrize(
    ("kind", "call"),
    [
        (FileNotFoundError, lambda index: index.find("absent.jpg")),
        (FileNotFoundError, lambda index: index.open("absent.vote")),
        (FileExistsError, lambda index: index.save(CRAB)),
        (KeyError, lambda index: index.remove("absent")),
        (TypeError, lambda index: index.find(None)),
        (TypeError, lambda index: index.add(np.zeros((9, 9)))),
        (ValueError, lambda index: index.find(b"no picture")),
        (ValueError, lambda index: index.find(np.zeros((0, 4)))),
        (ValueError, lambda index: index.find(np.zeros((4, 4, 9)))),
        (ValueError, lambda index: index.find(CRAB, min_score=float("nan"))),
        (ValueError, lambda index: index.add(np.full((50, 50), np.nan), "blank")),
    ],
)
def test_errors_are_pythons_own(kind, call):
    with pytest.raises(kind):
        call(vote.Index())


def test_threads_find_and_change_at_once():
    index = vote.Index.build(CRAB)

    def work(number):
        return index.add(PETRA, str(number)).added if number % 3 == 0 else len(index.find(CRAB))

    with ThreadPoolExecutor(6) as pool:
        assert list(pool.map(work, range(18))) == [1] * 18


@pytest.mark.skipif(not hasattr(os, "fork"), reason="Windows has no fork")
@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_it_works_after_a_fork():
    vote.Index.build(CRAB).save("a.vote")
    index = vote.Index.open("a.vote")
    child = multiprocessing.get_context("fork").Process(
        target=lambda: os._exit(ids(index, SCENE) != ["crab"]), daemon=True
    )
    child.start()
    child.join(120)
    assert child.exitcode == 0


def test_ctrl_c_ends_a_call_and_changes_nothing():
    os.mkdir("many")
    for number in range(1000):
        os.link(CRAB, f"many/{number}.jpg")
    index = vote.Index.build(PETRA)
    # A shell starts its background jobs with the signal ignored.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    threading.Timer(0.2, signal.raise_signal, [signal.SIGINT]).start()
    with pytest.raises(KeyboardInterrupt):
        index.add("many")
    assert len(index) == 1


def test_indexes_and_their_files_are_merged():
    vote.Index.build("datasets/gallery/crab.jpg").save("crab.vote")
    index = vote.Index(memory=20_000_000)
    assert index.merge("crab.vote", vote.Index.build("datasets/gallery/colosseum.jpg")).added == 2
    assert {found.id for found in index.find("datasets/scenes/table.jpg")} == {"colosseum", "crab"}
    with pytest.raises(ValueError, match='"crab" is in two'):
        index.merge(index)
    with pytest.raises(ValueError, match="16 MB"):
        vote.Index.open("crab.vote", memory=300)
