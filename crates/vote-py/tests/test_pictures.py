import io
from pathlib import Path

import numpy as np
import pytest
import vote
from PIL import Image

GALLERY, PHOTO = "datasets/gallery", "datasets/scenes/table.jpg"


@pytest.fixture
def index():
    return vote.Index.build(sorted(Path(GALLERY).iterdir()))


def ids(found):
    return sorted(one.id for one in found)


def test_reversed_channels_are_taken_with_bgr_and_named_without(index):
    reversed_ = np.asarray(Image.open(PHOTO))[..., ::-1]
    assert ids(index.find(reversed_, bgr=True)) == ids(index.find(PHOTO))
    with pytest.warns(UserWarning, match="bgr=True"):
        index.find(reversed_)


def test_an_open_file_is_a_picture_and_an_id_is_in_an_index(index):
    with open(PHOTO, "rb") as photo:
        found = index.find(photo)
    assert found == index.find(PHOTO) and len(repr(found[0])) < 100
    assert found[0].id in index and "unicorn" not in index


def test_what_is_masked_is_not_looked_at(index):
    photo = np.ma.array(np.asarray(Image.open(f"{GALLERY}/crab.jpg")), mask=True)
    assert ids(index.find(photo.data)) == ["crab"] and index.find(photo) == []
    floor = np.ma.array([(x, y, 0.0) for x in range(20) for y in range(20)])
    floor[7] = np.ma.masked
    assert list(np.isnan(vote.normals(floor)).any(axis=1).nonzero()[0]) == [7]


def test_a_drawing_shows_in_a_notebook(index):
    plain, drawn = (vote.draw(PHOTO, found) for found in ([], index.find(PHOTO)))
    pixels = [np.asarray(Image.open(io.BytesIO(one._repr_jpeg_())), int) for one in (plain, drawn)]
    assert 0.005 < (np.abs(pixels[0] - pixels[1]).max(axis=2) > 60).mean() < 0.2
