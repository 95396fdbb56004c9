"""Measures the time and peak memory of commands, and the file sizes that libpng produces."""
import ctypes
import os
import shutil
import subprocess
import sys
import time
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from PIL import Image

Command = Sequence[str | Path]


class Measurement(NamedTuple):
    milliseconds: float
    peak_megabytes: float


def measure_run(command: Command) -> Measurement:
    # A direct child would inherit this process's peak RSS, so GNU time spawns the command.
    read_descriptor, write_descriptor = os.pipe()
    start_time = time.perf_counter()
    result = subprocess.run(
        ["/usr/bin/time", "-q", "-f", "%M", "-o", f"/dev/fd/{write_descriptor}", *command],
        pass_fds=[write_descriptor], stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE,
        text=True)
    elapsed_seconds = time.perf_counter() - start_time
    os.close(write_descriptor)
    if result.returncode != 0:
        sys.exit(f"{' '.join(map(str, command))} exited with status {result.returncode}:\n{result.stderr}")
    with os.fdopen(read_descriptor) as pipe:
        return Measurement(elapsed_seconds * 1000, int(pipe.read()) / 1024)


def measure_fastest_run(command: Command, output_directory: Path) -> Measurement:
    """Runs `command` five times, or until 3 s have elapsed. Empties `output_directory` before each run."""
    runs: list[Measurement] = []
    while len(runs) < 5 and sum(run.milliseconds for run in runs) < 3000:
        shutil.rmtree(output_directory, ignore_errors=True)
        output_directory.mkdir()
        runs.append(measure_run(command))
    return min(runs)


class PngImage(ctypes.Structure):
    """libpng's png_image."""

    _fields_ = [
        ("opaque", ctypes.c_void_p),
        *((name, ctypes.c_uint32)
          for name in ("version", "width", "height", "format", "flags", "colormap_entries", "warning_or_error")),
        ("message", ctypes.c_char * 64),
    ]


def compute_libpng_size(path: Path) -> int:
    """Returns the size in bytes of the image at `path` when encoded with libpng's default settings."""
    image = Image.open(path)
    header = PngImage(version=1, width=image.width, height=image.height, format={"RGB": 2, "RGBA": 3}[image.mode])
    size = ctypes.c_size_t()
    write_png = ctypes.CDLL("libpng16.so.16").png_image_write_to_memory
    if not write_png(ctypes.byref(header), None, ctypes.byref(size), 0, image.tobytes(), 0, None):
        sys.exit(f"libpng: {header.message.decode()}")
    return size.value
