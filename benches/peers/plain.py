"""Plain objects, beside OpenCV's correlation and its two generalised Hough transforms."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import cv2
import numpy as np
import pandas as pd

import stand_ins
from bench import Bench, Row, Run, gray, timed

# The sizes that a shape is shown at, as shares of its reference's. Only the peers are told.
SCALES = (0.4, 1.0)
REFERENCE_SIDE = 240
CANNY = (200, 350)
SCREEN = (1920, 1080)
ICON_SIDE = 48


@dataclass
class Pose:
    """The reference's middle in the photo, and its turn in degrees, clockwise."""

    x: float
    y: float
    angle: float


@dataclass
class Case:
    reference: Path
    photo: Path
    truth: Pose
    side: float


Finder = Callable[[Case], Pose | None]


def compare(bench: Bench) -> Iterator[Row]:
    root = bench.folder("plain", stand_ins.plain)
    yield from compare_poses(bench, sorted((root / "icons").iterdir()))
    for table in sorted(root.glob("*/truth.csv")):
        yield score_set(bench, table.parent)
    yield from time_screenshot(bench)


def compare_poses(bench: Bench, icons: list[Path]) -> Iterator[Row]:
    def ours(case: Case) -> Pose | None:
        found = bench.vote_json("find", case.reference, case.photo, "--threads", 1)[0]["detections"]
        return (
            Pose(found[0]["center"][0], found[0]["center"][1], found[0]["angle"]) if found else None
        )

    random = np.random.default_rng(0)
    cases = [make_case(icon, bench.scratch, random) for icon in icons]
    job, own = f"a shape in each of {len(cases)} photos", judged(ours, cases)
    peers = {"matchTemplate": correlate, "OpenCV Ballard": ballard, "OpenCV Guil": guil}
    for name, theirs in peers.items():
        yield Row(job, name, own, judged(theirs, cases), threads=1)


def make_case(icon: Path, folder: Path, random: stand_ins.Random) -> Case:
    """The icon as a dark shape, at any angle and size, on a faded picture of the demo gallery."""
    reference, photo = (folder / f"{icon.stem}-{role}.png" for role in ("reference", "photo"))
    glyph = shrunk(gray(icon), REFERENCE_SIDE / max(gray(icon).shape))
    cv2.imwrite(str(reference), glyph)
    x, y = random.uniform(150, np.subtract(stand_ins.SIZE, 150)).tolist()
    angle, scale = random.uniform(-180, 180), random.uniform(*SCALES)
    behind = stand_ins.read(stand_ins.GALLERY[random.integers(len(stand_ins.GALLERY))])
    faded = 120 + 0.45 * cv2.GaussianBlur(behind.mean(2), (0, 0), 1)
    stand_ins.write_soft(photo, stand_ins.stamp(faded, glyph, (x, y), angle, scale), 0.7, random)
    return Case(reference, photo, Pose(x, y, angle), scale * REFERENCE_SIDE)


def judged(find: Finder, cases: list[Case]) -> Run:
    """A shape is found if the best answer is within a tenth of its side, and 15 degrees."""
    poses, seconds = timed(lambda: [find(case) for case in cases], 1)
    errors = []
    for pose, case in zip(poses, cases, strict=True):
        if pose is not None:
            shift = np.hypot(pose.x - case.truth.x, pose.y - case.truth.y)
            turn = abs((pose.angle - case.truth.angle + 180) % 360 - 180)
            if shift <= case.side / 10 and turn <= 15:
                errors.append((shift, turn))
    quality: dict[str, float] = {"found": len(errors)}
    if errors:
        quality["median error, pixels"], quality["degrees"] = np.median(errors, axis=0).tolist()
    return Run(seconds, quality)


def shrunk(picture: Any, zoom: float) -> Any:
    return cv2.resize(picture, None, fx=zoom, fy=zoom, interpolation=cv2.INTER_AREA)


def enlarged(x: float, y: float, angle: float, zoom: float) -> Pose:
    """A pose in the whole photo, from one in the photo shrunk by `zoom`."""
    return Pose((x + 0.5) / zoom - 0.5, (y + 0.5) / zoom - 0.5, angle)


def templates(case: Case, zoom: float) -> Iterator[tuple[float, Any]]:
    """The reference at steps of 12% and of 10 degrees, each with its angle."""
    reference = gray(case.reference)
    for scale in np.geomspace(*SCALES, 9):
        small = shrunk(reference, scale * zoom)
        size = small.shape[::-1]
        for angle in range(0, 360, 10):
            turn = cv2.getRotationMatrix2D(((size[0] - 1) / 2, (size[1] - 1) / 2), -angle, 1)
            yield angle, cv2.warpAffine(small, turn, size, borderValue=255)


def correlate(case: Case, zoom: float = 0.25) -> Pose | None:
    """The coarse stage of the usual search. A finer one would follow it."""
    photo, best, pose = shrunk(gray(case.photo), zoom), 0.0, None
    for angle, template in templates(case, zoom):
        _, score, _, corner = cv2.minMaxLoc(
            cv2.matchTemplate(photo, template, cv2.TM_CCOEFF_NORMED)
        )
        if score > best:
            x, y = corner + (np.array(template.shape[::-1]) - 1) / 2
            best, pose = score, enlarged(x, y, angle, zoom)
    return pose


def edges_of(picture: Any) -> tuple[Any, Any, Any]:
    across, down = (cv2.Sobel(picture, cv2.CV_32F, dx, 1 - dx) for dx in (1, 0))
    return cv2.Canny(picture, *CANNY), across, down


def ballard(case: Case, zoom: float = 0.5) -> Pose | None:
    """It votes for a place only, so it is run on each template. The photo's edges are shared."""
    photo, best, pose = edges_of(shrunk(gray(case.photo), zoom)), 0.0, None
    hough = cv2.createGeneralizedHoughBallard()
    hough.setLevels(30)
    hough.setDp(2)
    for angle, template in templates(case, zoom):
        edges = edges_of(template)
        # Votes alone favour large templates, and their share of the edges small ones.
        weight = np.sqrt(np.count_nonzero(edges[0]))
        hough.setTemplate(edges[0], edges[1], edges[2])
        # Only a peak that would be the best so far is wanted, which spares it sorting the rest.
        hough.setVotesThreshold(max(int(best * weight), 5))
        places, votes = hough.detect(photo[0], photo[1], photo[2])
        if places is not None:
            votes = votes.reshape(-1, 3)[:, 0]
            x, y = places.reshape(-1, 4)[votes.argmax(), :2].tolist()
            best, pose = votes.max() / weight, enlarged(x, y, angle, zoom)
    return pose


def guil(case: Case, zoom: float = 0.5) -> Pose | None:
    """Pairs of edges vote for the angle, then for the size, and then for the place."""
    hough = cv2.createGeneralizedHoughGuil()
    hough.setLevels(360)
    hough.setDp(2)
    hough.setMinDist(10)
    hough.setAngleStep(2)
    hough.setMinScale(SCALES[0])
    hough.setMaxScale(SCALES[1])
    hough.setScaleStep(0.05)
    # Higher thresholds are faster, but lose shapes.
    hough.setAngleThresh(100)
    hough.setScaleThresh(30)
    hough.setPosThresh(5)
    template, photo = (edges_of(shrunk(gray(path), zoom)) for path in (case.reference, case.photo))
    hough.setTemplate(template[0], template[1], template[2])
    places, votes = hough.detect(photo[0], photo[1], photo[2])
    if places is None:
        return None
    x, y, _, angle = places.reshape(-1, 4)[votes.reshape(-1, 3)[:, 0].argmax()].tolist()
    return enlarged(x, y, angle, zoom)


def score_set(bench: Bench, root: Path) -> Row:
    """Each report claims the nearest free object of its id. One that is not whole may be missed."""
    truth = pd.read_csv(root / "truth.csv", dtype={"photo": str, "id": str})
    photos = sorted((root / "photos").iterdir())
    has_places = "x" in truth
    index = bench.scratch / "plain.vote"
    # An object with several views has a folder of them.
    files = sorted(path for path in (root / "gallery").rglob("*") if path.is_file())
    names = [path.relative_to(root / "gallery").with_suffix("").parts[0] for path in files]
    pd.DataFrame({"file": files, "id": names}).to_csv(
        meta := bench.scratch / "plain.csv", index=False
    )
    bench.vote("index", "build", root / "gallery", "--meta", meta, "-o", index)
    lines, seconds = timed(bench.vote_json, 1, "find", index, *photos)

    is_claimed, false = pd.Series(False, truth.index), 0
    for photo, line in zip(photos, lines, strict=True):
        for report in line["detections"]:
            same = truth[(truth["photo"] == photo.name) & (truth["id"] == report["id"])]
            free = same[~is_claimed[same.index]]
            if has_places:
                x, y = report["center"]
                away = np.hypot(free["x"] - x, free["y"] - y) / free["size"]
                free = away[away <= 1 / 3].sort_values()
            is_claimed[free.index[:1]] = True
            # Counts leave out the copies that are cut off, so a surplus one may be real.
            false += free.empty if has_places else same.empty
    wanted = is_claimed[truth["whole"] == 1] if has_places else is_claimed
    quality = {"found, %": 100 * wanted.mean(), "false reports a photo": false / len(photos)}
    return Row(f"{root.name}: find in {len(photos)} photos", "", Run(seconds, quality), None)


def time_screenshot(bench: Bench) -> Iterator[Row]:
    """One screen, with 30 icons under lines of text, searched for more and more icons."""
    random = np.random.default_rng(0)
    glyphs = [shrunk(stand_ins.glyph(random), ICON_SIDE / REFERENCE_SIDE) for _ in range(1000)]
    screen = np.full(SCREEN[::-1], 255, "u1")
    for y in range(40, 640, 30):
        words = ("".join(random.choice(list("aeioudhlnrst"), 3 + n % 6)) for n in range(32))
        cv2.putText(screen, " ".join(words), (40, y), 0, 0.6, (0,), 1, cv2.LINE_AA)
    corners = [(60 + 120 * column, y) for y in (740, 900) for column in range(15)]
    for glyph, (x, y) in zip(glyphs, corners, strict=False):
        screen[y : y + ICON_SIDE, x : x + ICON_SIDE] = glyph
    cv2.imwrite(str(photo := bench.scratch / "screen.png"), screen)

    (folder := bench.scratch / "glyphs").mkdir(exist_ok=True)
    index = bench.scratch / "glyphs.vote"
    for count in (1, 30, 1000):
        for number, glyph in enumerate(glyphs[:count]):
            cv2.imwrite(str(folder / f"{number}.png"), glyph)
        bench.vote("index", "build", folder, "-o", index)
        (line,), seconds = timed(bench.vote_json, 3, "find", index, photo, "--threads", 1)
        shown = dict(enumerate(np.add(corners[:count], ICON_SIDE / 2)))
        found = {
            report["id"]
            for report in line["detections"]
            if int(report["id"]) in shown
            and np.hypot(*(shown[int(report["id"])] - report["center"])) <= ICON_SIDE / 3
        }
        quality: dict[str, float] = {
            f"of {len(shown)} shown, found": len(found),
            "false reports": len(line["detections"]) - len(found),
        }
        yield Row(f"1080p screenshot, {count} indexed", "", Run(seconds, quality), None, threads=1)
