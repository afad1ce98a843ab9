"""Naming and outlining objects, beside the best recogniser that we could make of OpenCV."""

import shutil
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import cv2
import numpy as np
import pandas as pd

import stand_ins
from bench import Answered, Bench, Floats, Row, Run, gray, on_all_cores, timed

# The id and the outline of the best detection, if there is one.
Answer = tuple[str, Floats] | None


@dataclass
class Described:
    places: Any
    descriptors: Any
    size: tuple[int, int]
    zoom: float


class OpenCv:
    """RootSIFT at low contrast, a FLANN forest with the ratio test, and MAGSAC on the best five."""

    def __init__(self, gallery: dict[str, Path], side: int = 640, features: int = 1500) -> None:
        self.ids, self.side, self.features = list(gallery), side, features
        self.known = on_all_cores(self.describe, gallery.values())
        self.starts = np.cumsum([0] + [len(known.places) for known in self.known])
        self.descriptors = np.concatenate([known.descriptors for known in self.known])
        cv2.setRNGSeed(0)
        self.forest = cv2.flann.Index(self.descriptors, {"algorithm": 1, "trees": 4})

    def describe(self, path: Path) -> Described:
        height, width = (whole := gray(path)).shape
        zoom = min(1, self.side / max(width, height))
        small = cv2.resize(whole, None, fx=zoom, fy=zoom, interpolation=cv2.INTER_AREA)
        points, values = cv2.SIFT.create(self.features, 3, 0.005).detectAndCompute(small, None)
        values = np.reshape(values if points else [], (-1, 128)).astype("f4")
        places = np.reshape([point.pt for point in points], (-1, 2)) / zoom
        return Described(
            places, np.sqrt(values / values.sum(1, keepdims=True).clip(1)), (width, height), zoom
        )

    def find(self, path: Path) -> Answer:
        photo = self.describe(path)
        if len(photo.places) == 0:
            return None
        nearest, squared = self.forest.knnSearch(photo.descriptors, 2, params={"checks": 32})
        tokens = squared[:, 0].argsort()
        tokens = tokens[squared[tokens, 0] < 0.64 * squared[tokens, 1]]
        owners = np.searchsorted(self.starts, nearest[tokens, 0], side="right") - 1
        most, answer = 9, None
        for owner, _ in Counter(owners).most_common(5):
            own, known = tokens[owners == owner], self.known[owner]
            ends = known.places[nearest[own, 0] - self.starts[owner]], photo.places[own]
            pairs = one_to_one(np.hstack(ends))
            if len(pairs) <= most:
                continue
            pose, inliers = cv2.findHomography(
                pairs[:, :2].copy(), pairs[:, 2:].copy(), cv2.USAC_MAGSAC, 5 / photo.zoom
            )
            if pose is not None and inliers.sum() > most:
                corners = outline(known.size, pose).astype("f4")
                share = cv2.contourArea(corners, oriented=True) / np.prod(photo.size)
                if cv2.isContourConvex(corners) and 0.01 < share < 16:
                    most, answer = int(inliers.sum()), (self.ids[owner], corners.astype(float))
        return answer


def one_to_one(pairs: Floats) -> Floats:
    """The pairs (x, y, x', y'), less those that share a pixel with an earlier one."""
    known, seen, kept = set(), set(), []
    for row, (x, y, u, v) in enumerate(pairs.round().tolist()):
        if (x, y) not in known and (u, v) not in seen:
            known.add((x, y))
            seen.add((u, v))
            kept.append(row)
    return pairs[kept]


def outline(size: tuple[int, int], pose: Any) -> Floats:
    corners = np.array([[[0, 0], [1, 0], [1, 1], [0, 1]]], float) * size
    return np.asarray(cv2.perspectiveTransform(corners, pose)[0], float)


def vote_index(bench: Bench, gallery: dict[str, Path]) -> float:
    """Indexes `gallery` for `vote_find`, and returns the time taken."""
    shutil.rmtree(folder := bench.scratch / "gallery", ignore_errors=True)
    for name, path in gallery.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(path, folder / f"{name}.jpg")
    return timed(bench.vote, 1, "index", "build", folder, "-o", bench.scratch / "index.vote")[1]


def vote_find(bench: Bench, photos: list[Path]) -> list[Answer]:
    lines = bench.vote_json("find", bench.scratch / "index.vote", *photos)
    return [
        next(((one["id"], np.array(one["corners"])) for one in line["detections"]), None)
        for line in lines
    ]


def naming(
    bench: Bench, answers: list[Answer], truth: pd.DataFrame, gallery: dict[str, Path]
) -> dict[str, float]:
    photos = {"flat objects": list[Answered](), "landmarks": list[Answered]()}
    for answer, own, others in zip(answers, truth["id"], truth["also_visible"], strict=True):
        kind = "landmarks" if own.startswith("landmarks") else "flat objects"
        photos[kind].append(Answered([own], others.split(), [answer[0]] if answer else []))
    scores = {kind: bench.scored(own, gallery) for kind, own in photos.items()}
    quality = {
        f"{kind} right, %": 100 * score["found"]
        for kind, score in scores.items()
        if score["found"] is not None
    }
    if (flat := scores["flat objects"]["counts"])["unknown"]:
        quality[f"of {flat['unknown']} unknowns, named"] = flat["unknown_named"]
    return quality


def compare_naming(bench: Bench) -> Iterator[Row]:
    root = bench.folder("covers", stand_ins.covers)
    truth = pd.read_csv(root / "truth.csv", dtype=str, keep_default_na=False)
    photos = [root / "photos" / name for name in truth["photo"]]
    references, distractors = (
        {
            path.relative_to(folder).with_suffix("").as_posix(): path
            for path in sorted(folder.rglob("*.jpg"))
        }
        for folder in (root / "gallery", root / "distractors")
    )
    for own in (references, dict(list(references.items())[::2])):
        gallery = own | distractors
        building, (peer, peer_building) = vote_index(bench, gallery), timed(OpenCv, 1, gallery)
        kilobytes = (bench.scratch / "index.vote").stat().st_size, peer.descriptors.nbytes
        ours, theirs = ({"kB a picture": size / 1e3 / len(gallery)} for size in kilobytes)
        yield Row(
            f"index {len(gallery)} pictures",
            "OpenCV",
            Run(building, ours),
            Run(peer_building, theirs),
        )
        both = timed(vote_find, 1, bench, photos), timed(on_all_cores, 1, peer.find, photos)
        first, second = (
            Run(seconds, naming(bench, answers, truth, gallery)) for answers, seconds in both
        )
        yield Row(f"find in {len(photos)} photos", "OpenCV", first, second)


def compare_outlines(bench: Bench) -> Iterator[Row]:
    root = bench.folder("oxford", stand_ins.sequences)
    gallery = {path.parent.name: path for path in sorted(root.glob("*/img1.jpg"))}
    truths = {
        root / name / f"img{n}.jpg": outline(
            gray(path).shape[::-1], np.loadtxt(root / name / f"H1to{n}p")
        )
        for name, path in gallery.items()
        for n in range(2, 7)
    }

    def judged(answers: list[Answer], seconds: float) -> Run:
        errors = np.full(len(truths), np.inf)
        for at, (answer, (path, truth)) in enumerate(zip(answers, truths.items(), strict=True)):
            if answer is not None and answer[0] == path.parent.name:
                errors[at] = (
                    100 * np.hypot(*(answer[1] - truth).T).mean() / np.hypot(*truth[2] - truth[0])
                )
        return Run(
            seconds,
            {
                "within 1% of the diagonal": int((errors <= 1).sum()),
                "median error, %": float(np.median(errors)),
            },
        )

    vote_index(bench, gallery)
    peer, photos = OpenCv(gallery, side=2000, features=4000), list(truths)
    ours, theirs = timed(vote_find, 3, bench, photos), timed(on_all_cores, 3, peer.find, photos)
    yield Row(f"outline in {len(photos)} photos", "OpenCV", judged(*ours), judged(*theirs))
