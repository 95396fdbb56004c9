"""One workload, eight rotating sprites over a painting, for kadr, ffmpeg's overlay filter and Synfig."""
import math
from pathlib import Path

import numpy as np

from measure import Command
from workspace import Json, Workspace, make_key_pair

# For each sprite: [x, y, degrees] at the first frame and at the last.
Trajectories = list[list[list[float]]]


def generate_trajectories(workspace: Workspace, seed: int) -> Trajectories:
    maxima = [workspace.width, workspace.height, 720]
    trajectories: Trajectories = (np.random.default_rng(seed).random((8, 2, 3)) * maxima).round(2).tolist()
    return trajectories


def make_kadr_scene(workspace: Workspace, trajectories: Trajectories) -> Json:
    return workspace.make_scene(*(
        workspace.make_sprite(position=make_key_pair(first[:2], last[:2]), angle=make_key_pair(first[2], last[2]))
        for first, last in trajectories))


def make_ffmpeg_command(workspace: Workspace, trajectories: Trajectories, output_directory: Path) -> Command:
    sprite_count = len(trajectories)
    filters = [f"[0]loop=-1:1,format=rgb24[base0];[1]loop=-1:1,split={sprite_count}"
               + "".join(f"[sprite{i}]" for i in range(sprite_count))]
    for i, (first, last) in enumerate(trajectories):
        x, y, degrees = (f"({a}+{(b - a) / (workspace.frame_count - 1)}*n)" for a, b in zip(first, last))
        filters.append(f"[sprite{i}]rotate=-{degrees}*{math.pi / 180}:c=none[rotated{i}];"
                       f"[base{i}][rotated{i}]overlay={x}-w/2:{y}-h/2:format=rgb[base{i + 1}]")
    return [
        "ffmpeg", "-v", "error", "-i", workspace.directory / "painting.png", "-i", workspace.directory / "sprite.png",
        "-filter_complex", ";".join(filters), "-map", f"[base{sprite_count}]", "-frames:v", str(workspace.frame_count),
        "-pred", "up", "-compression_level", "1", output_directory / "%04d.png",
    ]


def make_synfig_command(workspace: Workspace, trajectories: Trajectories, output_directory: Path) -> Command:
    """Writes a .sif document whose unit is one pixel, with y up, and returns the command that renders it."""
    width, height, last_frame = workspace.width, workspace.height, workspace.frame_count - 1

    def format_vector(x: float, y: float) -> str:
        return f"<vector><x>{x}</x><y>{y}</y></vector>"

    def format_track(value_type: str, first: str, last: str) -> str:
        waypoints = (f'<waypoint time="{frame}f" before="linear" after="linear">{value}</waypoint>'
                     for frame, value in ((0, first), (last_frame, last)))
        return f'<animated type="{value_type}">{"".join(waypoints)}</animated>'

    def format_image_layer(file_name: str, top_left: str, bottom_right: str) -> str:
        return (f'<layer type="import"><param name="tl">{top_left}</param><param name="br">{bottom_right}</param>'
                f'<param name="filename"><string>{file_name}</string></param></layer>')

    radius = workspace.sprite_size / 2
    sprite = format_image_layer("sprite.png", format_vector(-radius, radius), format_vector(radius, -radius))
    layers = [format_image_layer("painting.png", format_vector(0, 0), format_vector(width, -height))]
    for first, last in trajectories:
        offset = format_track("vector", format_vector(first[0], -first[1]), format_vector(last[0], -last[1]))
        angle = format_track("angle", f'<angle value="{first[2]}"/>', f'<angle value="{last[2]}"/>')
        layers.append(
            '<layer type="group" version="0.3"><param name="transformation"><composite type="transformation">'
            f'<offset>{offset}</offset><angle>{angle}</angle><skew_angle><angle value="0"/></skew_angle>'
            f'<scale>{format_vector(1, 1)}</scale></composite></param>'
            f'<param name="canvas"><canvas>{sprite}</canvas></param></layer>')
    scene_path = workspace.directory / "sprites.sif"
    scene_path.write_text(f'<canvas version="1.2" width="{width}" height="{height}" fps="30" begin-time="0f" '
                          f'end-time="{last_frame}f" view-box="0 0 {width} {-height}">{"".join(layers)}</canvas>')
    return ["synfig", "--quiet", scene_path, "-o", output_directory / "frame.png"]
