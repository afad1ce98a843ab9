"""vote beside its peers, in one run on equal threads. `cargo xtask bench --peers` runs this."""

import argparse
import ctypes
import json
import platform
import tempfile
import warnings
from dataclasses import asdict
from pathlib import Path

import cv2

import intel_forest  # noqa: F401

# isort: split
import classifiers
import clouds
import covers
import cylinders
import features
import field
import forests
import messy
import outputs
import plain
import rounds
import scans
import series
import shapes
from bench import Bench, Row

JOBS = {
    "features": features.compare,
    "covers": covers.compare_naming,
    "outlines": covers.compare_outlines,
    "series": series.compare_series,
    "match": series.compare_matching,
    "plain": plain.compare,
    "lines": shapes.compare_lines,
    "segments": field.compare_segments,
    "counting": field.compare_counting,
    "circles": shapes.compare_circles,
    "colonies": rounds.compare_colonies,
    "cells": rounds.compare_cells,
    "ellipses": rounds.compare_ellipses,
    "planes": shapes.compare_planes,
    "cylinders": cylinders.compare,
    "normals": clouds.compare,
    "facing": clouds.compare_facing,
    "scans": scans.compare_normals,
    "denoise": scans.compare_denoising,
    "outputs": outputs.compare,
    "forests": forests.compare,
    "probabilities": messy.compare_probabilities,
    "regression": messy.compare_regression,
    "classifiers": classifiers.compare,
    "odd-tables": classifiers.compare_odd_tables,
}


def show(row: Row) -> None:
    ours, theirs = row.vote, row.theirs
    beside, times = {}, f"{ours.seconds:8.3f} {'':16}"
    if theirs:
        beside = {name: f" v {value:.4g}" for name, value in theirs.quality.items()}
        times = f"{ours.seconds:8.3f} {theirs.seconds:8.3f} {theirs.seconds / ours.seconds:7.2f}"
    quality = (f"{name} {value:.4g}{beside.get(name, '')}" for name, value in ours.quality.items())
    print(f"{row.job:<40} {row.peer:<16} {row.threads:>7} {times} ", "; ".join(quality), flush=True)


def keep_freed_memory() -> None:
    """Or glibc hands it back after each call, and faulting it in again slows the peers."""
    if platform.libc_ver()[0] == "glibc":
        trim_threshold, mmap_threshold, mallopt = -1, -3, ctypes.CDLL(None).mallopt
        mallopt(trim_threshold, 1 << 30)
        mallopt(mmap_threshold, 32 << 20)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for option in ("--vote", "--timed", "--tally", "--rust-peers", "--out"):
        parser.add_argument(option, type=Path, required=True)
    parser.add_argument("--data", type=Path)
    parser.add_argument("jobs", nargs="*", help=", ".join(JOBS))
    args = parser.parse_args()
    if unknown := set(args.jobs) - set(JOBS):
        parser.error(f"no job is called {unknown.pop()}; there are {', '.join(JOBS)}")
    if args.data and not args.data.is_dir():
        parser.error(f"{args.data} is not a folder")

    keep_freed_memory()
    warnings.filterwarnings("ignore")
    # OpenCV is faster with a picture on each core than with its own threads.
    cv2.setNumThreads(1)
    print(f"{'':<40} {'peer':<16} threads  vote, s  peer, s  faster  quality: vote v peer")
    rows = []
    with tempfile.TemporaryDirectory() as scratch:
        bench = Bench(args.vote, args.timed, args.tally, args.rust_peers, args.data, Path(scratch))
        for job in args.jobs or JOBS:
            for row in JOBS[job](bench):
                show(row)
                rows.append(asdict(row))
    args.out.write_text(json.dumps(rows, indent=2))
    print(f"wrote {args.out}")


if __name__ == "__main__":
    main()
