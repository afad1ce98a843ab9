"""Catalogues of look-alikes, and matching two pictures, beside OpenCV."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import cv2
import numpy as np
import pandas as pd

import stand_ins
from bench import Answered, Bench, Row, Run, gray, on_all_cores, timed
from covers import OpenCv, outline

FOLDS = 4
# Each reference with its id, and each photo with the ids that it shows.
References = dict[Path, str]
Truth = dict[Path, list[str]]


def make_cards(root: Path) -> None:
    """Pictures of the demo gallery, each in the same frame."""
    random, rows, root = np.random.default_rng(0), [], root / "cards"
    (root / "photos").mkdir(parents=True)
    for source in stand_ins.GALLERY[1:]:
        card = stand_ins.read(stand_ins.GALLERY[0])
        card[60:380, 80:480] = cv2.resize(stand_ins.read(source), (400, 320))
        (root / "gallery" / source.stem).mkdir(parents=True)
        cv2.imwrite(str(root / "gallery" / source.stem / "0.jpg"), card)
        pose = stand_ins.view(*stand_ins.SIZE, 0.7, random.uniform(-0.5, 0.5), random)
        stand_ins.photograph(root / "photos" / source.name, card, pose, random)
        rows.append({"photo": source.name, "id": source.stem})
    pd.DataFrame(rows).to_csv(root / "truth.csv", index=False)


def vote_names(bench: Bench, root: Path, references: References, truth: Truth) -> list[list[str]]:
    folder, index, meta = (bench.scratch / name for name in (root.name, "series.vote", "ids.csv"))
    folder.mkdir(exist_ok=True)
    files = [folder / f"{number}.jpg" for number in range(len(references))]
    for file, path in zip(files, references, strict=True):
        file.write_bytes(path.read_bytes())
    pd.DataFrame({"file": files, "id": references.values()}).to_csv(meta, index=False)
    bench.vote("index", "build", *files, "--meta", meta, "-o", index)
    lines = bench.vote_json("find", index, *truth)
    return [[one["id"] for one in line["detections"]] for line in lines]


def peer_names(_: Bench, __: Path, references: References, truth: Truth) -> list[list[str]]:
    peer = OpenCv({str(path): path for path in references})
    return [[references[Path(one[0])]] if one else [] for one in on_all_cores(peer.find, truth)]


def scored(bench: Bench, answers: list[list[str]], truth: Truth, known: References) -> Any:
    pairs = zip(truth.values(), answers, strict=True)
    return bench.scored((Answered(shown, [], named) for shown, named in pairs), set(known.values()))


def judged(names: Any, bench: Bench, root: Path, references: References, truth: Truth) -> Run:
    answers, seconds = timed(names, 1, bench, root, references, truth)
    ids, strangers_named, strangers_in_all = sorted(set(references.values())), 0, 0
    whole = scored(bench, answers, truth, references)
    for absent in (set(ids[fold::FOLDS]) for fold in range(FOLDS)):
        known = {path: name for path, name in references.items() if name not in absent}
        strangers = {photo: shown for photo, shown in truth.items() if absent.issuperset(shown)}
        counts = scored(bench, names(bench, root, known, strangers), strangers, known)["counts"]
        strangers_named += counts["unknown_named"]
        strangers_in_all += counts["unknown"]
    quality = {
        "found, %": 100 * whole["found"],
        "first wrong, %": 100 * whole["first_wrong"],
        "unknowns named, %": 100 * strangers_named / strangers_in_all,
    }
    return Run(seconds, quality)


def compare_series(bench: Bench) -> Iterator[Row]:
    for table in sorted(bench.folder("catalogues", make_cards).glob("*/truth.csv")):
        root, truth = table.parent, Truth()
        references = {path: path.parent.name for path in sorted(root.glob("gallery/*/*.jpg"))}
        for photo, name in pd.read_csv(table, dtype=str)[["photo", "id"]].values:
            truth.setdefault(root / "photos" / photo, []).append(name)
        ours, theirs = (
            judged(names, bench, root, references, truth) for names in (vote_names, peer_names)
        )
        yield Row(f"{root.name}: index and find", "OpenCV", ours, theirs)


def compare_matching(bench: Bench) -> Iterator[Row]:
    root = bench.folder("oxford", stand_ins.sequences)
    pairs = [(first, n) for first in sorted(root.glob("*/img1.jpg")) for n in range(2, 7)]

    def ours(first: Path, second: Path) -> Any:
        return bench.vote_json("match", first, second, "--threads", 1)[0]["homography"]

    def theirs(first: Path, second: Path) -> Any:
        sift = cv2.SIFT.create(1500, 3, 0.005)
        (a, own), (b, other) = (sift.detectAndCompute(gray(path), None) for path in (first, second))
        two_nearest = cv2.BFMatcher().knnMatch(own, other, 2)
        clear = [
            best for best, next_best in two_nearest if best.distance < 0.8 * next_best.distance
        ]
        ends = np.array([[a[one.queryIdx].pt, b[one.trainIdx].pt] for one in clear], "f4")
        return (
            cv2.findHomography(ends[:, 0], ends[:, 1], cv2.USAC_MAGSAC, 3)[0]
            if len(ends) > 4
            else None
        )

    def run(match: Any) -> Run:
        poses, seconds = timed(lambda: [match(a, a.with_stem(f"img{n}")) for a, n in pairs], 1)
        near = 0
        for pose, (first, n) in zip(poses, pairs, strict=True):
            size = gray(first).shape[::-1]
            truth = outline(size, np.loadtxt(first.parent / f"H1to{n}p"))
            if pose is not None:
                error = np.hypot(*(outline(size, np.array(pose)) - truth).T).mean()
                near += error <= 0.01 * np.hypot(*truth[2] - truth[0])
        return Run(seconds, {"within 1% of the diagonal": int(near)})

    yield Row(f"match {len(pairs)} pairs", "OpenCV", run(ours), run(theirs), threads=1)
