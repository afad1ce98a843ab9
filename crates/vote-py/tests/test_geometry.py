import pickle

import numpy as np
import pytest
import vote
from PIL import Image

COINS, ROOM = "datasets/coins.png", "datasets/room.csv"
RNG = np.random.default_rng(0)


def room():
    return np.loadtxt(ROOM, delimiter=",", skiprows=1)


@pytest.mark.parametrize("kind", ["lines", "segments", "circles", "ellipses"])
def test_shapes_in_a_picture_are_the_programs(kind, program):
    expected = [found["votes"] for found in program("hough", kind, COINS)[0][kind]]
    for picture in (COINS, Image.open(COINS), np.asarray(Image.open(COINS))):
        assert [found.votes for found in getattr(vote, kind)(picture)] == expected


@pytest.mark.parametrize("kind", ["planes", "spheres", "cylinders"])
def test_shapes_in_a_cloud_are_the_programs(kind, program):
    expected = [found["votes"] for found in program("hough", kind, ROOM)[0][kind]]
    assert [found.votes for found in getattr(vote, kind)(np.asfortranarray(room()))] == expected


def test_inliers_are_rows_of_the_points():
    turns = RNG.uniform(0, 2 * np.pi, 300)
    points = np.r_[RNG.uniform(-9, 9, (100, 2)), 5 * np.c_[np.cos(turns), np.sin(turns)]]
    (circle,) = pickle.loads(pickle.dumps(vote.circles(points, radius=(4, 6))))
    assert abs(circle.radius - 5) < 0.01
    assert (circle.inliers >= 100).sum() > 290


def test_lines_and_circles_are_found_in_space(tmp_path):
    along = RNG.uniform(0, 2 * np.pi, 500)
    wire, ring = np.outer(along, [1, 0, 0]), np.c_[np.cos(along), np.sin(along), 3 + 0 * along]
    points = np.r_[wire, ring] + RNG.normal(0, 0.003, (1000, 3))
    np.savetxt(tmp_path / "points.xyz", points)
    for scene in (points, tmp_path / "points.xyz"):
        (line,), (circle,) = vote.lines(scene), vote.circles(scene)
        assert isinstance(line, vote.Line3)
        assert abs(line.direction[0]) > 0.999
        assert abs(circle.normal[2]) > 0.999
    with pytest.raises(ValueError, match="in the plane"):
        vote.lines(points, angle=(0, 9))


def test_a_plane_has_an_outline():
    (floor,) = vote.planes([[x, y, 0] for x in range(40) for y in range(30)])
    assert (len(floor.outline), round(floor.area)) == (4, 39 * 29)


def test_normals_face_outwards_and_keep_their_rows():
    ball = RNG.normal(size=(3000, 3)).astype(np.float32)
    ball /= np.linalg.norm(ball, axis=1, keepdims=True)
    ball[7] = np.nan
    field = vote.tensor_vote(ball)
    np.testing.assert_array_equal(field.normals, vote.normals(ball))
    assert np.isnan(field.normals[7]).all()
    assert np.nanmin((field.normals * ball).sum(axis=1)) > 0.9
    assert field.eigenvectors.shape == (3000, 3, 3)


def test_features_are_the_programs(program):
    expected = program("features", COINS)[0]["features"]
    np.testing.assert_allclose(vote.sift(COINS).points, [[one["x"], one["y"]] for one in expected])
    assert vote.match(COINS, np.zeros((50, 50))).homography is None


@pytest.mark.parametrize("job", [vote.normals, vote.planes, vote.lines])
@pytest.mark.parametrize(
    "points", [[], [[]], np.zeros((0, 3)), np.full((9, 3), np.inf), [["a", "b"]], np.eye(3) * 1e308]
)
def test_odd_points_give_an_answer_or_a_plain_error(job, points):
    try:
        assert len(job(points)) <= len(points)
    except (TypeError, ValueError) as error:
        assert str(error)
