"""A scene for each drawing feature. Most draw one object of the plain sprite's size over a painting."""
import subprocess
from collections.abc import Callable
from pathlib import Path

import numpy as np

import images
from workspace import Json, Workspace, make_key_pair

SENTENCE = "Bob picked up my maps before we left, and Polly moved five of them. "
TRANSPARENT = "#00000000"
TILED_BACKGROUND = {"image": "tile.png", "tile": True}


def synthesize_speech(workspace: Workspace, seconds: float) -> Path:
    """Writes a recording of about `seconds` and its transcript (.txt), and returns the recording's path."""
    audio_path = workspace.directory / f"line-{seconds:.0f}.wav"
    audio_path.with_suffix(".txt").write_text(SENTENCE * max(1, round(seconds / 4)))
    subprocess.run(["espeak-ng", "-f", audio_path.with_suffix(".txt"), "-w", audio_path], check=True)
    return audio_path


def make_mouth_target(workspace: Workspace, offset_fraction: float) -> Json:
    size = workspace.sprite_size
    return {"handles": [{"at": [size / 2, size * 0.7], "move": [0, size * offset_fraction], "radius": size / 3}]}


def make_morph_scene(workspace: Workspace) -> Json:
    morph = {
        "targets": {"open": make_mouth_target(workspace, 0.1), "smile": make_mouth_target(workspace, -0.05)},
        "channels": [{"target": "open", "weight": make_key_pair(0, 0.6)},
                     {"target": "smile", "weight": make_key_pair(0.4, 0)}],
    }
    return workspace.make_scene(workspace.make_sprite(mesh={"grid": [12, 12]}, morph=morph))


def make_lip_sync_scene(workspace: Workspace) -> Json:
    visemes = "ABCDEFGHX"
    cues = "".join(f"{i * 0.15:.2f}\t{visemes[i * 4 % 9]}\n" for i in range(999))
    (workspace.directory / "cues.tsv").write_text(cues)
    morph = {
        "targets": {viseme: make_mouth_target(workspace, i * 0.015) for i, viseme in enumerate(visemes)},
        "channels": [{"target": {"speech": [{"cues": "cues.tsv"}]}}],
    }
    return workspace.make_scene(workspace.make_sprite(mesh={"grid": [12, 12]}, morph=morph))


def make_stick_figure_scene(workspace: Workspace) -> Json:
    size = workspace.sprite_size
    bones = [{"name": f"b{i}", "length": size / 2, "angle": make_key_pair(i * 30, i * 30 + 100)} for i in range(12)]
    skeleton = {"bones": bones, "width": size / 8}
    return workspace.make_scene({"position": workspace.make_position_track(), "skeleton": skeleton})


def make_skinning_scene(workspace: Workspace) -> Json:
    size = workspace.sprite_size
    root_placement: Json = {"offset": [-size / 2, 0]}
    bones = [{"name": f"b{i}", "length": size / 4, "turn": make_key_pair(0, 12.5)}
             | ({"parent": f"b{i - 1}"} if i else root_placement) for i in range(4)]
    part = {"sprite": "sprite.png", "anchor": [size / 2] * 2, "bones": [bone["name"] for bone in bones]}
    skeleton = {"bones": bones, "parts": [part]}
    return workspace.make_scene({"position": workspace.make_position_track(), "skeleton": skeleton})


def make_pixel_aligned_sprite(workspace: Workspace, **overrides: object) -> Json:
    return {"sprite": "sprite.png", "position": make_key_pair([0, 8], [workspace.frame_count - 1, 8])} | overrides


def make_particle_scene(workspace: Workspace, layer_count: int, moving_count: int) -> Json:
    canvas_size = [workspace.width, workspace.height]
    endpoints = (np.random.default_rng(layer_count).random((layer_count, 2, 2)) * canvas_size).round(2).tolist()
    stride = layer_count // moving_count
    return workspace.make_scene(*(
        {"sprite": "particle.png", "position": make_key_pair(start, end) if i % stride == 0 else start}
        for i, (start, end) in enumerate(endpoints)))


def make_cycle_scene(workspace: Workspace) -> Json:
    angle = {"keys": [{"frame": 0, "value": 5}, {"frame": 12, "value": 40}], "repeat": 12}
    center = [workspace.width / 2, workspace.height / 2]
    return workspace.make_scene(workspace.make_sprite(position=center, angle=angle))


def make_cut_scene(workspace: Workspace, cut_count: int, seed: int) -> Json:
    """Returns the plain sprite over a background layer that switches to another painting `cut_count` times."""
    shot_count = cut_count + 1
    cels = [f"shot-{i}.png" for i in range(shot_count)]
    for i, file_name in enumerate(cels):
        pixels = images.generate_painting(workspace.width, workspace.height, seed + i)
        images.write_png(workspace.directory / file_name, pixels)
    keyframes = [{"frame": i * workspace.frame_count // shot_count, "value": i} for i in range(shot_count)]
    return workspace.make_scene({"cels": cels, "cel": keyframes}, workspace.make_sprite(), background="#000000")


SPRITE_SCENES: dict[str, Callable[[Workspace], Json]] = {
    "plain sprite": lambda w: w.make_scene(w.make_sprite()),
    "integer position": lambda w: w.make_scene(make_pixel_aligned_sprite(w)),
    "transparent background": lambda w: w.make_scene(w.make_sprite(), background=TRANSPARENT),
    "mask": lambda w: w.make_scene(w.make_sprite(sprite="opaque-sprite.png", mask="mask.png")),
    "hard edges": lambda w: w.make_scene(w.make_sprite(sprite="opaque-sprite.png", scale=0.886)),
    "clip by polygon": lambda w: w.make_scene(
        w.make_sprite(clip=[[0, 0], [w.width, w.height * 0.3], [w.width / 2, w.height]])),
    "clip by layer": lambda w: w.make_scene(
        w.make_sprite(name="matte", visible=False), w.make_sprite(sprite="opaque-sprite.png", clip="matte")),
    "add": lambda w: w.make_scene(w.make_sprite(blend="add")),
    "multiply": lambda w: w.make_scene(w.make_sprite(blend="multiply")),
    "screen": lambda w: w.make_scene(w.make_sprite(blend="screen")),
    "tint": lambda w: w.make_scene(w.make_sprite(tint="#ffa060", opacity=0.8)),
    "group opacity": lambda w: w.make_scene({"layers": [w.make_sprite(), w.make_sprite(scale=0.3)], "opacity": 0.5}),
    "minification": lambda w: w.make_scene(
        w.make_sprite(sprite="large-sprite.png", anchor=[w.sprite_size * 1.5] * 2, scale=make_key_pair(0.28, 0.38))),
    "nearest filter": lambda w: w.make_scene(w.make_sprite(filter="nearest")),
    "stick figure": make_stick_figure_scene,
    "skinning": make_skinning_scene,
    "morphs": make_morph_scene,
    "lip sync": make_lip_sync_scene,
    "cycle of 12, in place": make_cycle_scene,
    "flat colours": lambda w: w.make_scene(w.make_sprite(sprite="flat-sprite.png"), background="flat-background.png"),
    "tiled background": lambda w: w.make_scene(w.make_sprite(), background=TILED_BACKGROUND),
    "pixel art": lambda w: w.make_scene(
        make_pixel_aligned_sprite(w, sprite="pixel-sprite.png", scale=8, filter="nearest"),
        background=TILED_BACKGROUND),
}

# These redraw or evaluate much more than one sprite, so their time has no limit relative to the plain sprite.
FULL_FRAME_SCENES: dict[str, Callable[[Workspace], Json]] = {
    "camera pan": lambda w: w.make_scene(
        {"sprite": "large-painting.png"},
        camera={"position": make_key_pair([w.width * 0.51, w.height * 0.51], [w.width * 0.8, w.height * 0.8])}),
    "camera zoom": lambda w: w.make_scene(
        {"sprite": "large-painting.png"},
        camera={"position": [w.width * 2 / 3, w.height * 2 / 3], "zoom": make_key_pair(0.8, 1.6)}),
    "scrolling pixel art": lambda w: w.make_scene(
        {"sprite": "tile-map.png", "scale": 3, "filter": "nearest", "position": make_key_pair([0, 0], [-300, 0])},
        background="#000000"),
    "10,000 layers, all moving": lambda w: make_particle_scene(w, 10_000, 10_000),
    "10,000 layers, 10 moving": lambda w: make_particle_scene(w, 10_000, 10),
}
