#!/usr/bin/python3
"""Compares the speed of `kadr diff` and of odiff in --server mode, on 1080p frames that kadr renders.

usage: tests/bench/diff.py build/kadr [--frames N] [--odiff PROGRAM]

Needs numpy and PIL. Without --odiff, npm installs odiff-bin into a temporary directory.
Exits with status 1 if a speed-up is below its target.
"""
import argparse
import json
import os
import resource
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import NamedTuple

import images

ODIFF_PACKAGE = "odiff-bin@4.5.0"
RUN_COUNT = 3


class Timing(NamedTuple):
    wall_seconds: float
    cpu_seconds: float


def render_frames(kadr_path: str, output_directory: Path, frame_count: int, background: str, sprite_y: int) -> Path:
    sprite = {"sprite": "sprite.png", "position": {"from": [100, sprite_y], "to": [1400.5, sprite_y]}}
    scene_path = output_directory.with_suffix(".json")
    scene_path.write_text(json.dumps(
        {"size": [1920, 1080], "last_frame": frame_count - 1, "background": background, "layers": [sprite]}))
    subprocess.run([kadr_path, "render", scene_path, "-o", output_directory], check=True, capture_output=True)
    return output_directory


def install_odiff(directory: Path) -> str:
    subprocess.run(["npm", "install", "--silent", "--prefix", directory, ODIFF_PACKAGE], check=True)
    return str(next(directory.glob("node_modules/@odiff/*/odiff")))


def run_kadr(kadr_path: str, expected: Path, actual: Path, output_directory: Path) -> int:
    """Returns the count of changed frames."""
    result = subprocess.run([kadr_path, "diff", expected, actual, "--json", "--report", output_directory],
                            capture_output=True)
    return int(json.loads(result.stdout)["counts"]["changed"])


def run_odiff(odiff_path: str, expected: Path, actual: Path, output_directory: Path) -> int:
    """Returns the count of changed frames. Starts a server per core, since each compares one pair at a time."""
    requests = [json.dumps({"requestId": index, "base": str(frame), "compare": str(actual / frame.name),
                            "output": str(output_directory / frame.name), "options": {"threshold": 0}}) + "\n"
                for index, frame in enumerate(sorted(expected.iterdir()))]
    core_count = len(os.sched_getaffinity(0))
    servers = []
    for core_index in range(core_count):
        request_path = output_directory / f"requests-{core_index}"
        request_path.write_text("".join(requests[core_index::core_count]))
        with request_path.open() as request_file:
            servers.append(subprocess.Popen([odiff_path, "--server"], stdin=request_file, stdout=subprocess.PIPE))
    responses = [json.loads(line) for server in servers for line in server.communicate()[0].splitlines()]
    return sum(response.get("reason") == "pixel-diff" for response in responses)


def get_child_cpu_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def measure_fastest_diff(run_diff: Callable[[Path], int], output_directory: Path, expected_count: int) -> Timing:
    timings = []
    for _ in range(RUN_COUNT):
        output_directory.mkdir()
        wall_start, cpu_start = time.perf_counter(), get_child_cpu_seconds()
        changed_count = run_diff(output_directory)
        timings.append(Timing(time.perf_counter() - wall_start, get_child_cpu_seconds() - cpu_start))
        shutil.rmtree(output_directory)
        if changed_count != expected_count:
            sys.exit(f"the diff reported {changed_count} changed frames, expected {expected_count}")
    return min(timings)


def run_benchmarks(kadr_path: str, odiff_path: str, directory: Path, frame_count: int) -> bool:
    """Prints the table, and returns whether every speed-up meets its target."""
    images.write_png(directory / "painting.png", images.generate_painting(1920, 1080, seed=1))
    images.write_png(directory / "sprite.png", images.generate_sprite(340, 700, seed=2))  # 9% of the canvas.
    print(f"{'ms per pair':24}{'kadr':>8}{'odiff':>8}{'ratio':>8}{'by CPU':>8}{'target':>8}")
    meets_targets = True
    for name, background in (("transparent", "#00000000"), ("painting", "painting.png")):
        expected = render_frames(kadr_path, directory / name, frame_count, background, sprite_y=200)
        identical_frames = Path(shutil.copytree(expected, directory / f"{name}-identical"))
        changed_frames = render_frames(kadr_path, directory / f"{name}-changed", frame_count, background, sprite_y=203)
        for case, actual, changed_count, target in (("identical", identical_frames, 0, 10),
                                                    ("changed", changed_frames, frame_count, 2)):
            kadr_timing, odiff_timing = (
                measure_fastest_diff(partial(run_diff, program, expected, actual), directory / "out", changed_count)
                for run_diff, program in ((run_kadr, kadr_path), (run_odiff, odiff_path)))
            speedup = odiff_timing.wall_seconds / kadr_timing.wall_seconds
            meets_targets &= speedup >= target
            print(f"{name + ', ' + case:24}{kadr_timing.wall_seconds * 1000 / frame_count:8.2f}"
                  f"{odiff_timing.wall_seconds * 1000 / frame_count:8.2f}{speedup:7.1f}x"
                  f"{odiff_timing.cpu_seconds / kadr_timing.cpu_seconds:7.1f}x{target:7}x", flush=True)
    return meets_targets


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("kadr")
    parser.add_argument("--frames", type=int, default=60)
    parser.add_argument("--odiff")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory(prefix="kadr-bench-") as directory:
        odiff_path = options.odiff or install_odiff(Path(directory))
        return 0 if run_benchmarks(options.kadr, odiff_path, Path(directory), options.frames) else 1


if __name__ == "__main__":
    sys.exit(main())
