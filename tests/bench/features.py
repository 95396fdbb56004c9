#!/usr/bin/python3
"""Times every feature through the command line, on a small and a large input, and prints Markdown tables.

usage: tests/bench/features.py build/kadr [--only TEXT] [--seed N]

Exits with status 1 if a time or file size ratio exceeds its entry in MAX_RATIOS.
"""
import argparse
import sys
import tempfile
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

import images
import peers
import rigs
import scenes
from measure import Command, Measurement, compute_libpng_size, measure_fastest_run, measure_run
from workspace import Json, Workspace

MAX_RATIOS = {"time / plain sprite": 3.0, "time / no cuts": 1.3, "size / libpng": 1.3, "small size / libpng": 1.05}


def print_row(*cells: str) -> None:
    print(f"| {cells[0]:26} | " + " | ".join(f"{cell:>8}" for cell in cells[1:]) + " |", flush=True)


def print_heading(*cells: str) -> None:
    print()
    print_row(*cells)
    print_row("---", *["---:"] * (len(cells) - 1))


def create_workspace(parent_directory: Path, width: int, height: int, frame_count: int, seed: int) -> Workspace:
    workspace = Workspace(parent_directory / str(width), width, height, frame_count)
    workspace.directory.mkdir()
    images.write_images(workspace.directory, width, height, workspace.sprite_size, seed)
    return workspace


class BenchmarkSuite:
    def __init__(self, kadr_path: str, name_filter: str, seed: int, directory: Path) -> None:
        self.kadr_path = kadr_path
        self.name_filter = name_filter
        self.seed = seed
        self.directory = directory
        self.output_directory = directory / "out"
        self.small_workspace = create_workspace(directory, 320, 180, 300, seed)
        self.large_workspace = create_workspace(directory, 1920, 1080, 200, seed)
        self.failures: list[str] = []

    def measure_render(self, workspace: Workspace, scene: Json, *options: str) -> Measurement:
        """Returns the time per frame."""
        scene_path = workspace.write_json("scene.json", scene)
        command: Command = [self.kadr_path, "render", scene_path, "-o", self.output_directory, *options]
        run = measure_fastest_run(command, self.output_directory)
        return run._replace(milliseconds=run.milliseconds / workspace.frame_count)

    def check_ratio(self, row_name: str, metric: str, ratio: float) -> str:
        """Records a failure if `ratio` exceeds the limit of `metric`, and returns its table cell."""
        if ratio > MAX_RATIOS[metric]:
            self.failures.append(f"{row_name}: {metric} is {ratio:.2f}, above the limit of {MAX_RATIOS[metric]}")
        return f"{ratio:.2f}"

    def measure_feature(self, name: str, make_scene: Callable[[Workspace], Json], baseline: Measurement | None) -> None:
        if self.name_filter not in name:
            return
        small_run, large_run = (self.measure_render(workspace, make_scene(workspace), "-j", "1")
                                for workspace in (self.small_workspace, self.large_workspace))
        frame = self.large_workspace.frame_count * 2 // 5
        frame_path = self.output_directory / f"frame_{frame:04}.png"
        fast_size, libpng_size = frame_path.stat().st_size, compute_libpng_size(frame_path)
        measure_run([self.kadr_path, "render", self.large_workspace.directory / "scene.json",
                     "-o", self.output_directory, f"--frames={frame}", "--compression=small"])
        time_cell = ""
        if baseline:
            time_cell = self.check_ratio(name, "time / plain sprite", large_run.milliseconds / baseline.milliseconds)
        print_row(name, f"{small_run.milliseconds:.3f}", f"{large_run.milliseconds:.2f}", time_cell,
                  self.check_ratio(name, "size / libpng", fast_size / libpng_size),
                  self.check_ratio(name, "small size / libpng", frame_path.stat().st_size / libpng_size),
                  f"{large_run.peak_megabytes:.0f}")

    def measure_features(self) -> None:
        print_heading("One thread, ms per frame", "320x180", "1080p", "x plain", "size", "small", "peak MB")
        workspace = self.large_workspace
        baseline = self.measure_render(workspace, workspace.make_scene(workspace.make_sprite()), "-j", "1")
        for name, make_scene in scenes.SPRITE_SCENES.items():
            self.measure_feature(name, make_scene, baseline)
        for name, rig_factory in rigs.RIGS.items():
            self.measure_feature(f"Spine {name}", partial(rigs.make_rig_scene, rig_factory=rig_factory), baseline)
        for name, make_scene in scenes.FULL_FRAME_SCENES.items():
            self.measure_feature(name, make_scene, None)

    def measure_cuts(self) -> None:
        """Uses shots of 5 s at 30 fps. Each cut has a fixed cost: one image to decode and one base frame to encode."""
        name = "three cuts"
        if self.name_filter not in name:
            return
        print_heading("One thread, ms per frame", "no cuts", "1080p", "ratio", "peak MB")
        workspace = replace(self.large_workspace, frame_count=600)
        baseline, run = (self.measure_render(workspace, scenes.make_cut_scene(workspace, cut_count, self.seed), "-j1")
                         for cut_count in (0, 3))
        print_row(name, f"{baseline.milliseconds:.2f}", f"{run.milliseconds:.2f}",
                  self.check_ratio(name, "time / no cuts", run.milliseconds / baseline.milliseconds),
                  f"{run.peak_megabytes:.0f}")

    def measure_scaling(self) -> None:
        print_heading("Plain sprite, ms per frame", "1 thread", "all", "speed-up", "peak MB")
        for name, width, height, frame_count in (
            ("64x64", 64, 64, 3000),
            ("64x64, 100,000 frames", 64, 64, 100_000),
            ("1080p", 1920, 1080, 250),
            ("4K", 3840, 2160, 60),
        ):
            if self.name_filter not in name:
                continue
            with tempfile.TemporaryDirectory(dir=self.directory) as directory:
                workspace = create_workspace(Path(directory), width, height, frame_count, self.seed)
                scene = workspace.make_scene(workspace.make_sprite())
                serial_run = self.measure_render(workspace, scene, "-j", "1")
                parallel_run = self.measure_render(workspace, scene)
            print_row(name, f"{serial_run.milliseconds:.3f}", f"{parallel_run.milliseconds:.3f}",
                      f"{serial_run.milliseconds / parallel_run.milliseconds:.2f}",
                      f"{parallel_run.peak_megabytes:.0f}")

    def prepare_commands(self, workspace: Workspace) -> dict[str, Command]:
        """Writes the inputs, 60 frames of a sprite on a transparent background and a recording; returns arguments."""
        workspace = replace(workspace, frame_count=60)
        output = self.output_directory
        golden_directory, frames_directory = workspace.directory / "golden", workspace.directory / "frames"
        background = {"background": scenes.TRANSPARENT}
        scene = workspace.write_json("skinning.json", scenes.make_skinning_scene(workspace) | background)
        golden_scene = workspace.write_json(
            "scenes/sprite.json", workspace.make_scene(workspace.make_sprite(sprite="../sprite.png"), **background))
        measure_run([self.kadr_path, "golden", "update", golden_scene.parent, golden_directory])
        measure_run([self.kadr_path, "render", golden_scene, "-o", frames_directory])
        audio_path = scenes.synthesize_speech(workspace, workspace.width / 64)
        return {
            "start-up": ["--version"],
            "render one frame": ["render", scene, "-o", output, "--frames=0"],
            "render to PNG": ["render", scene, "-o", output],
            "render to small PNG": ["render", scene, "-o", output, "--compression=small"],
            "render --resume, all done": ["render", golden_scene, "-o", frames_directory, "--resume"],
            "render to raw RGBA": ["render", scene, "-o", "-"],
            **{f"render to {extension}": ["render", scene, "-o", output / f"a{extension}"]
               for extension in (".apng", ".gif", ".mp4", ".webm", ".mov")},
            "sheet": ["sheet", scene, "-o", output / "sheet.png"],
            "diff, equal pixels": ["diff", golden_directory / "sprite", frames_directory],
            "golden check": ["golden", "check", golden_scene.parent, golden_directory],
            "golden update, all new": ["golden", "update", golden_scene.parent, output],
            "preview": ["preview", scene, "-o", output / "preview.png"],
            "inspect --json": ["inspect", scene, "--json"],
            "lipsync with transcript": ["lipsync", audio_path, "--transcript", audio_path.with_suffix(".txt")],
            "lipsync without": ["lipsync", audio_path],
        }

    def measure_commands(self) -> None:
        print_heading("All threads, total ms", "small", "large", "peak MB")
        command_sets = [self.prepare_commands(workspace) for workspace in (self.small_workspace, self.large_workspace)]
        for name in (name for name in command_sets[0] if self.name_filter in name):
            runs = [measure_fastest_run([self.kadr_path, *commands[name]], self.output_directory)
                    for commands in command_sets]
            print_row(name, *(f"{run.milliseconds:.0f}" for run in runs), f"{runs[1].peak_megabytes:.0f}")

    def measure_peers(self) -> None:
        if self.name_filter not in "peers":
            return
        print_heading("Eight sprites, all threads", "ms per frame", "x kadr", "peak MB")
        trajectories = peers.generate_trajectories(self.large_workspace, self.seed)
        kadr_run = self.measure_render(self.large_workspace, peers.make_kadr_scene(self.large_workspace, trajectories))
        print_row("kadr", f"{kadr_run.milliseconds:.2f}", "1", f"{kadr_run.peak_megabytes:.0f}")
        for name, make_command, frame_count in (
            ("ffmpeg overlay", peers.make_ffmpeg_command, 60),
            ("Synfig", peers.make_synfig_command, 12),
        ):
            workspace = replace(self.large_workspace, frame_count=frame_count)
            command = make_command(workspace, trajectories, self.output_directory)
            run = measure_fastest_run(command, self.output_directory)
            if (file_count := len(list(self.output_directory.glob("*.png")))) != frame_count:
                sys.exit(f"{name} wrote {file_count} frames, expected {frame_count}")
            frame_time = run.milliseconds / frame_count
            print_row(name, f"{frame_time:.0f}", f"{frame_time / kadr_run.milliseconds:.0f}",
                      f"{run.peak_megabytes:.0f}")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("kadr")
    parser.add_argument("--only", default="", help='run only the rows whose names contain this text, or "peers"')
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    # tmpfs excludes disk I/O from the measurements.
    with tempfile.TemporaryDirectory(prefix="kadr-bench-", dir="/dev/shm") as directory:
        suite = BenchmarkSuite(options.kadr, options.only, options.seed, Path(directory))
        suite.measure_features()
        suite.measure_cuts()
        suite.measure_scaling()
        suite.measure_commands()
        suite.measure_peers()
    print("", *suite.failures or ["All ratios are within their limits."], sep="\n")
    return 1 if suite.failures else 0


if __name__ == "__main__":
    sys.exit(main())
