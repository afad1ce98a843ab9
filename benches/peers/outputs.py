"""Each format that vote writes, opened by Open3D, or by laspy with LASzip. A misreading fails."""

from collections.abc import Iterator
from pathlib import Path

import laspy
import numpy as np
import open3d

from bench import Bench, Floats, Row, Run, timed

COUNT = 2000
SLOPE = np.radians(30)
NORMAL = np.array([-np.sin(SLOPE), 0, np.cos(SLOPE)])
MAP_CORNER = np.array([500_000, 5_000_000, 0])
POINT_FORMATS = range(11)


def ramp() -> Floats:
    """Ten metres square, to the millimetre."""
    x, y = np.random.default_rng(0).uniform(0, 10, (2, COUNT))
    return np.column_stack([x, y, x * np.tan(SLOPE)]).round(3)


def require(holds: object, what: str, path: Path) -> None:
    if not holds:
        raise SystemExit(f"{path.name}: other programs misread its {what}")


def read_las(path: Path) -> laspy.LasData:
    """laspy's default, lazrs, is the library that vote writes with, and shares its faults."""
    return laspy.read(path, laz_backend=laspy.LazBackend.Laszip)


def opened(path: Path) -> tuple[Floats, Floats]:
    """The points and their normals."""
    if path.suffix in (".las", ".laz"):
        las = read_las(path)
        return las.xyz, np.column_stack([las.nx, las.ny, las.nz])
    cloud = open3d.io.read_point_cloud(path)
    return np.asarray(cloud.points), np.asarray(cloud.normals)


def checked(bench: Bench, source: Path, result: Path, points: Floats) -> Row:
    _, seconds = timed(bench.vote, 1, "tensor", source, "-o", result)
    theirs, normals = opened(result)
    require(theirs.shape == normals.shape == points.shape, "count", result)
    moved = float(abs(theirs - points).max())
    tilt = float(np.degrees(np.median(np.arccos((normals @ NORMAL).clip(-1, 1)))))
    require(moved < 1e-6, "points", result)
    require(tilt < 0.5, "normals", result)
    peer = "laspy" if result.suffix in (".las", ".laz") else "Open3D"
    quality = {"moved": moved, "normals, degrees off": tilt}
    return Row(f"outputs: {result.name}", peer, Run(seconds, quality), None)


def from_tables(bench: Bench) -> Iterator[Row]:
    points, everything = ramp(), ("ply", "pcd", "las", "laz")
    degrees = points / [78_847, 111_132, 1] + [-123, 45, 0]
    tables = {
        "xyz": ("x,y,z", points, everything),
        "headerless": ("", points, everything),
        "rgb": ("r,g,b", points / 10, everything),
        "map": ("Easting,Northing,Elevation", points + MAP_CORNER, ("ply", "las", "laz")),
        "degrees": ("lon,lat,alt", degrees, ("ply", "las", "laz")),
    }
    for name, (header, values, suffixes) in tables.items():
        source = bench.scratch / f"{name}.csv"
        np.savetxt(source, values, "%.10f", ",", header=header, comments="")
        for suffix in suffixes:
            yield checked(bench, source, source.with_suffix(f".{suffix}"), values)
    for path in (bench.scratch / "degrees.las", bench.scratch / "degrees.laz"):
        require(read_las(path).header.parse_crs().is_geographic, "coordinate system", path)


def from_surveys(bench: Bench) -> Iterator[Row]:
    random = np.random.default_rng(0)
    for point_format in POINT_FORMATS:
        header = laspy.LasHeader(point_format=point_format, version="1.4")
        header.scales = np.full(3, 0.001)
        las = laspy.LasData(header)
        las.xyz = ramp()
        names = set(las.point_format.dimension_names)
        for name in names & {"intensity", "gps_time", "red", "wavepacket_offset", "x_t"}:
            las[name] = random.integers(0, 60_000, COUNT)
        source = bench.scratch / "survey.las"
        result = bench.scratch / f"format-{point_format}.laz"
        las.write(source)
        yield checked(bench, source, result, las.xyz)
        again = read_las(result)
        for name in names:
            require(np.array_equal(again[name], las[name]), name, result)


def compare(bench: Bench) -> Iterator[Row]:
    yield from from_tables(bench)
    yield from from_surveys(bench)
