"""A rig for each Spine feature. Each draws the image of the plain sprite."""
import math
from collections.abc import Callable

from workspace import Json, Workspace

GRID_SIZE = 10
DURATION_SECONDS = 7.3


def make_timeline(**final_values: object) -> list[Json]:
    return [{}, {"time": DURATION_SECONDS} | final_values]


def make_region(workspace: Workspace) -> Json:
    return {"path": "sprite", "width": workspace.sprite_size, "height": workspace.sprite_size}


def make_mesh(workspace: Workspace, is_weighted: bool) -> Json:
    stride = GRID_SIZE + 1
    uvs = [(x / GRID_SIZE, y / GRID_SIZE) for y in range(stride) for x in range(stride)]
    quad_indices = [y * stride + x for y in range(GRID_SIZE) for x in range(GRID_SIZE)]
    vertices: list[float] = []
    for u, v in uvs:
        x, y = (u - 0.5) * workspace.sprite_size, (0.5 - v) * workspace.sprite_size
        vertices += [2, 0, x, y, 1 - u, 1, x, y, u] if is_weighted else [x, y]
    return {
        "type": "mesh",
        "path": "sprite",
        "uvs": [coordinate for uv in uvs for coordinate in uv],
        "vertices": vertices,
        "triangles": [index + offset for index in quad_indices for offset in (0, 1, stride, 1, stride + 1, stride)],
    }


def make_rig(attachment: Json, timelines: Json | None = None, slot: Json | None = None, shape: Json | None = None,
             **constraints: object) -> Json:
    """Puts `attachment` on a rotating bone. `shape`, a clipping or path attachment, gets a slot before it."""
    shape_slots = {"shape": {"shape": shape}} if shape else {}
    bone_timelines = {"body": {"rotate": make_timeline(value=40)}, "target": {"translate": make_timeline(y=30)}}
    return {
        "skeleton": {"spine": "4.2.00"},
        "bones": [
            {"name": "root"},
            {"name": "body", "parent": "root", "length": 20},
            {"name": "target", "parent": "root", "x": 30},
        ],
        "slots": [{"name": name, "bone": "root", "attachment": name} for name in shape_slots]
        + [{"name": "image", "bone": "body", "attachment": "image"} | (slot or {})],
        "skins": [{"name": "default", "attachments": shape_slots | {"image": {"image": attachment}}}],
        "animations": {"rotate": {"bones": bone_timelines} | (timelines or {})},
    } | constraints


def make_attachment_timelines(**timelines: object) -> Json:
    return {"attachments": {"default": {"image": {"image": timelines}}}}


def make_clipping_rig(workspace: Workspace) -> Json:
    star_vertices = [workspace.sprite_size * (0.55 - 0.1 * (i % 2)) * function(i * math.pi / 8)
                     for i in range(16) for function in (math.cos, math.sin)]
    clipping = {"type": "clipping", "end": "image", "vertexCount": 16, "vertices": star_vertices}
    return make_rig(make_region(workspace), shape=clipping)


def make_path_rig(workspace: Workspace) -> Json:
    vertices = [-9, -9, 0, 0, 9, 9, 31, 9, 40, 0, 49, -9]
    return make_rig(make_region(workspace), {"path": {"follow": {"position": make_timeline(value=1)}}},
                    shape={"type": "path", "vertexCount": 6, "lengths": [45, 90], "vertices": vertices},
                    path=[{"name": "follow", "bones": ["body"], "target": "shape"}])


RIGS: dict[str, Callable[[Workspace], Json]] = {
    "region": lambda w: make_rig(make_region(w)),
    "weighted mesh": lambda w: make_rig(make_mesh(w, is_weighted=True)),
    "deform keys": lambda w: make_rig(
        make_mesh(w, is_weighted=False),
        make_attachment_timelines(deform=make_timeline(offset=100, vertices=[4] * 40))),
    "sequence": lambda w: make_rig(
        make_region(w) | {"sequence": {"count": 2}},
        make_attachment_timelines(sequence=[{"mode": "loop", "delay": 0.1}])),
    "clipping": make_clipping_rig,
    "two-colour tint": lambda w: make_rig(make_region(w), slot={"color": "ffc080ff", "dark": "203060"}),
    "IK": lambda w: make_rig(make_region(w), ik=[{"name": "aim", "bones": ["body"], "target": "target"}]),
    "transform constraint": lambda w: make_rig(
        make_region(w), transform=[{"name": "follow", "bones": ["body"], "target": "target", "mixRotate": 0.5}]),
    "path constraint": make_path_rig,
}


def make_rig_scene(workspace: Workspace, rig_factory: Callable[[Workspace], Json]) -> Json:
    """Writes the rig and its atlas, and returns a scene that plays it."""
    size = workspace.sprite_size
    regions = "".join(f"sprite{suffix}\nbounds: 0, 0, {size}, {size}\n" for suffix in ("", 1, 2))
    (workspace.directory / "rig.atlas").write_text(f"sprite.png\nsize: {size}, {size}\n{regions}")
    workspace.write_json("rig.json", rig_factory(workspace))
    return workspace.make_scene({"skeleton": "rig.json", "play": "rotate", "position": workspace.make_position_track()})
