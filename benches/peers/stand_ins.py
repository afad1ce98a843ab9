"""Seeded stand-ins for the real data sets, each written to a folder in the real one's layout."""

import shutil
from pathlib import Path
from typing import Any

import cv2
import numpy as np
import open3d
import pandas as pd
from sklearn.datasets import (
    load_breast_cancer,
    load_diabetes,
    load_digits,
    load_wine,
    make_friedman1,
)

from bench import Floats

DATASETS = Path(__file__).parents[2] / "datasets"
GALLERY = sorted((DATASETS / "gallery").glob("*.jpg"))
SIZE = (640, 480)
Random = np.random.Generator


def view(width: int, height: int, zoom: float, turn: float, random: Random) -> Floats:
    """A homography to the middle of a photo, with some perspective."""
    corners = np.array([[0, 0], [width, 0], [width, height], [0, height]], "f4")
    rotation = np.array([[np.cos(turn), np.sin(turn)], [-np.sin(turn), np.cos(turn)]])
    moved = (corners - corners[2] / 2) @ rotation * zoom + random.normal(
        np.divide(SIZE, 2), 10, (4, 2)
    )
    return np.asarray(cv2.getPerspectiveTransform(corners, moved.astype("f4")), float)


def photograph(path: Path, picture: Any, pose: Floats, random: Random) -> None:
    sharp = cv2.warpPerspective(
        cv2.GaussianBlur(picture, (0, 0), 0.8), pose, SIZE, borderValue=(110, 120, 130)
    )
    light = np.linspace(random.uniform(0.5, 1), 1, SIZE[0])[:, None]
    cv2.imwrite(
        str(path), np.clip(sharp * light + random.normal(0, 3, sharp.shape), 0, 255).astype("u1")
    )


def read(path: Path) -> Any:
    return cv2.resize(np.asarray(cv2.imread(str(path))), SIZE, interpolation=cv2.INTER_AREA)


def sequences(root: Path) -> None:
    random = np.random.default_rng(0)
    for source in GALLERY[::8]:
        (folder := root / source.stem).mkdir()
        cv2.imwrite(str(folder / "img1.jpg"), read(source))
        for n in range(2, 7):
            pose = view(*SIZE, 1.15 - 0.1 * n, 0.2 * n, random)
            photograph(folder / f"img{n}.jpg", read(source), pose, random)
            np.savetxt(folder / f"H1to{n}p", pose)


def covers(root: Path) -> None:
    random, rows = np.random.default_rng(0), []
    shutil.copytree(DATASETS / "gallery", root / "gallery")
    (root / "photos").mkdir()
    for number, source in enumerate(GALLERY * 3):
        pose = view(*SIZE, random.uniform(0.4, 0.8), random.uniform(-2, 2), random)
        photograph(root / "photos" / f"{number}.jpg", read(source), pose, random)
        rows.append({"photo": f"{number}.jpg", "id": source.stem, "also_visible": ""})
    pd.DataFrame(rows).to_csv(root / "truth.csv", index=False)


def glyph(random: Random) -> Any:
    """A made-up icon, black on white and 240 pixels square: strokes, a disc and a hole."""
    icon, joints = np.full((240, 240), 255, "u1"), random.integers(50, 190, (6, 2)).tolist()
    # It spans most of the square, whatever else is drawn.
    joints[0][0], joints[1][0], joints[2][1], joints[3][1] = 45, 195, 45, 195
    for start, end in zip(joints, joints[1:5], strict=False):
        cv2.line(icon, start, end, (0,), int(random.integers(14, 30)), cv2.LINE_AA)
    cv2.circle(icon, joints[5], int(random.integers(28, 42)), (0,), -1, cv2.LINE_AA)
    cv2.circle(icon, joints[5], int(random.integers(10, 18)), (255,), -1, cv2.LINE_AA)
    return icon


def stamp(behind: Any, icon: Any, center: tuple[float, float], angle: float, scale: float) -> Any:
    """The grey picture `behind`, with `icon` in dark grey at a pose. The angle is clockwise."""
    fine, middle = 4, (np.array(icon.shape[::-1]) - 1) / 2
    pose = cv2.getRotationMatrix2D(middle.tolist(), -angle, fine * scale)
    pose[:, 2] += fine * np.add(center, 0.5) - 0.5 - middle
    height, width = behind.shape
    ink = cv2.warpAffine(255 - icon, pose, (fine * width, fine * height))
    opacity = cv2.resize(ink, (width, height), interpolation=cv2.INTER_AREA) / 255
    return behind + opacity * (40 - behind)


def plain(root: Path) -> None:
    """Made-up icons, and one set in which six of them lie on a light table."""
    random, rows = np.random.default_rng(0), []
    for folder in ("icons", "shapes/gallery", "shapes/photos"):
        (root / folder).mkdir(parents=True)
    icons = [glyph(random) for _ in range(24)]
    for number, icon in enumerate(icons):
        cv2.imwrite(str(root / "icons" / f"{number}.png"), icon)
    for number in range(6):
        shutil.copy(root / "icons" / f"{number}.png", root / "shapes/gallery")
    for name in (f"{number}.jpg" for number in range(8)):
        table = np.full(SIZE[::-1], 210.0)
        for cell, number in enumerate(random.integers(0, 6, 12).tolist()):
            x, y = (random.uniform(70, 90, 2) + [cell % 4 * 160, cell // 4 * 160]).tolist()
            scale = random.uniform(0.25, 0.55)
            table = stamp(table, icons[number], (x, y), random.uniform(-180, 180), scale)
            rows.append({"photo": name, "id": number, "x": x, "y": y, "size": 240 * scale})
        write_soft(root / "shapes/photos" / name, table, 0.8, random)
    pd.DataFrame(rows).assign(whole=1).to_csv(root / "shapes/truth.csv", index=False)


def grids(root: Path) -> None:
    random, outlines = np.random.default_rng(0), {}
    for number in range(40):
        page = np.full((490, 490, 3), 225, "u1")
        for at in range(20, 471, 50):
            page[at - 1 : at + 1, 20:470] = page[20:470, at - 1 : at + 1] = 40
        for x, y, digit in random.integers(0, 9, (30, 3)).tolist():
            cv2.putText(page, str(digit + 1), (35 + 50 * x, 56 + 50 * y), 0, 1, (40, 40, 40), 2)
        pose = view(490, 490, random.uniform(0.6, 0.85), random.normal(0, 0.1), random)
        photograph(root / f"{number}.jpg", page, pose, random)
        corners = np.array([[[20, 20], [470, 20], [470, 470], [20, 470]]], float)
        outlines[f"{number}.jpg"] = cv2.perspectiveTransform(corners, pose).ravel()
    pd.DataFrame(outlines).T.to_csv(root / "outlines.csv", index_label="image")


def discs(root: Path) -> None:
    random, rows = np.random.default_rng(0), []
    for source in GALLERY[::3]:
        picture = cv2.GaussianBlur(read(source), (0, 0), 2)
        for cell in range(6):
            x, y = (random.integers(80, 130, 2) + [cell % 3 * 210, cell // 3 * 240]).tolist()
            radius, color = int(random.integers(12, 75)), random.integers(0, 256, 3).tolist()
            cv2.circle(picture, (x, y), radius, color, -1, cv2.LINE_AA)
            rows.append({"image": source.name, "x": x, "y": y, "radius": radius})
        photograph(root / source.name, picture, np.eye(3), random)
    pd.DataFrame(rows).to_csv(root / "truth.csv", index=False)


def plates(root: Path) -> None:
    """Dark colonies in a dish. On the fuller plates, some touch."""
    random, counts = np.random.default_rng(0), {}
    for count in (20, 50, 100, 200, 400, 800):
        plate = np.full((1200, 1200, 3), (215, 240, 240), "u1")
        cv2.circle(plate, (600, 600), 570, (170, 170, 180), 6, cv2.LINE_AA)
        places = 540 * np.sqrt(random.random(count)) * np.exp(2j * np.pi * random.random(count))
        for place, radius in zip(places, random.integers(5, 10, count).tolist(), strict=True):
            center = (600 + round(place.real), 600 + round(place.imag))
            cv2.circle(plate, center, radius, (50, 120, 200), -1, cv2.LINE_AA)
        write_soft(root / f"{count}.jpg", plate, 1, random)
        counts[f"{count}.jpg"] = count
    pd.Series(counts, name="count").to_csv(root / "truth.csv", index_label="image")


def smears(root: Path) -> None:
    """Faint cells, out of round and overlapping, each with a pale middle."""
    random, rows = np.random.default_rng(0), []
    for name in (f"{number}.jpg" for number in range(12)):
        smear = np.full((*SIZE[::-1], 3), 200, "u1")
        for cell in range(12):
            x, y = (random.integers(45, 115, 2) + [cell % 4 * 160, cell // 4 * 160]).tolist()
            radii, degrees = random.integers(44, 58, 2).tolist(), random.uniform(0, 180)
            cv2.ellipse(smear, (x, y), radii, degrees, 0, 360, (160, 155, 185), -1)
            cv2.circle(smear, (x, y), 16, (175, 170, 190), -1)
            rows.append({"image": name, "x": x, "y": y})
        write_soft(root / name, smear, 2.5, random)
    pd.DataFrame(rows).to_csv(root / "truth.csv", index=False)


def facades(root: Path) -> None:
    """Windows with frames, in perspective. The labels count pixels from 1."""
    random = np.random.default_rng(0)
    for number in range(8):
        wall, sides = np.full((*SIZE[::-1], 3), 170, "u1"), []
        for cell in range(12):
            corner = random.integers(20, 40, 2) + [cell % 4 * 160, cell // 4 * 160]
            size = random.integers(50, 110, 2)
            for inset, shade in (0, 230), (5, 110), (10, 40):
                (left, top), (right, bottom) = corner + inset, corner + size - inset
                wall[top:bottom, left:right] = shade
                box = np.array([[left, top], [right, top], [right, bottom], [left, bottom]]) - 0.5
                sides += list(np.c_[box, np.roll(box, 1, axis=0)])
        pose = view(*SIZE, 0.8, random.normal(0, 0.05), random)
        photograph(root / f"{number}.jpg", wall, pose, random)
        ends = cv2.perspectiveTransform(np.reshape(sides, (1, -1, 2)), pose)
        np.savetxt(root / f"{number}.txt", ends.reshape(-1, 4) + 1)


def heaps(root: Path) -> None:
    """Small seeds, a little out of round, which hide parts of each other."""
    random, heap = np.random.default_rng(0), np.full((320, 420, 3), 30, "u1")
    centers = np.mgrid[20:410:18, 20:310:18].reshape(2, -1).T
    centers = random.permutation(centers + random.integers(-3, 4, centers.shape))
    for center in centers.tolist():
        radii, shade = random.integers(8, 11, 2).tolist(), int(random.integers(90, 240))
        degrees = random.uniform(0, 180)
        cv2.ellipse(heap, center, radii, degrees, 0, 360, (shade,) * 3, -1, cv2.LINE_AA)
    write_soft(root / "seeds.png", heap, 0.7, random)
    np.savetxt(root / "seeds.txt", centers)


def write_soft(path: Path, picture: Any, blur: float, random: Random) -> None:
    noisy = random.normal(cv2.GaussianBlur(picture, (0, 0), blur), 2)
    cv2.imwrite(str(path), noisy.clip(0, 255).astype("u1"))


def street(random: Random) -> Floats:
    """What a spinning scanner sees from 1.7 m above a road between two walls."""
    pitch, yaw = np.radians(np.mgrid[-24:-1:48j, 0.1:359.9:1200j]).reshape(2, -1)
    rays = np.c_[np.cos(pitch) * np.cos(yaw), np.cos(pitch) * np.sin(yaw), np.sin(pitch)]
    ranges = np.minimum(-1.7 / rays[:, 2], 8 / abs(rays[:, 1]))
    return np.asarray(rays * random.normal(ranges, 0.02)[:, None])


def tile(random: Random) -> Floats:
    """Rolling ground with the crowns of trees above it."""
    ground = random.uniform(0, 200, (40_000, 2))
    trees = random.uniform([0, 0, 6], [200, 200, 14], (200, 3))
    crowns = trees.repeat(150, 0) + random.uniform(-3, 3, (30_000, 3))
    return np.vstack([np.c_[ground, np.sin(ground / 20).sum(1)], crowns])


def lidar(root: Path) -> None:
    random = np.random.default_rng(0)
    plan, around = random.uniform(-10, 10, (10_000, 2)), random.uniform(0, 2 * np.pi, 2000)
    roof = np.c_[plan, 8 - 0.5 * abs(plan[:, 0] - 3)]
    pole = np.c_[0.06 * np.cos(around), 0.06 * np.sin(around), random.uniform(0, 6, 2000)]
    for name, points in {
        "street/street.csv": street(random),
        "aerial/tile.csv": tile(random),
        "roofs/roof.csv": random.normal(roof, 0.03),
        "thin/pole.csv": random.normal(pole, 0.005),
    }.items():
        (root / name).parent.mkdir()
        pd.DataFrame(points, columns=["x", "y", "z"]).to_csv(root / name, index=False)


def scans(root: Path) -> None:
    open3d.utility.random.seed(0)
    random = np.random.default_rng(0)
    walls = open3d.geometry.TriangleMesh.create_box(6, 4, 2.5).sample_points_uniformly(90_000)
    noisy, strays = random.normal(walls.points, 0.005), random.uniform(0, [6, 4, 2.5], (10_000, 3))
    room = open3d.geometry.PointCloud(open3d.utility.Vector3dVector(np.vstack([noisy, strays])))
    open3d.io.write_point_cloud(root / "room.pcd", room)


def meshes(root: Path) -> None:
    ring = open3d.geometry.TriangleMesh.create_torus(1, 0.35, 200, 100)
    open3d.io.write_triangle_mesh(root / "ring.obj", ring)


def tables(root: Path) -> None:
    """Three UCI tables that come with scikit-learn."""
    for name, load in (("digits", load_digits), ("wdbc", load_breast_cancer), ("wine", load_wine)):
        table = load(as_frame=True).frame.rename(columns={"target": "class"})
        table.to_csv(root / f"{name}.csv", index=False)


def orders() -> pd.DataFrame:
    """Generated rows with an id, categories and gaps, and a measurement last."""
    random, count = np.random.default_rng(0), 2000
    values, totals = make_friedman1(count, 6, noise=1, random_state=0)
    shops = random.integers(0, 20, count)
    table = pd.DataFrame(values.round(4)).add_prefix("x").mask(random.random(values.shape) < 0.05)
    return table.assign(
        id=[f"order-{row}" for row in range(count)],
        shop=[f"shop {chr(ord('A') + shop)}" for shop in shops],
        total=(totals + random.normal(0, 3, 20)[shops]).round(2),
    )


def messy_classes(root: Path) -> None:
    table = orders()
    table["size"] = np.where(table.pop("total") > 17, "large", "small")
    table.to_csv(root / "orders.csv", index=False)


def messy_measurements(root: Path) -> None:
    orders().to_csv(root / "orders.csv", index=False)
    load_diabetes(as_frame=True, scaled=False).frame.to_csv(root / "diabetes.csv", index=False)
