"""A directory with the images for one canvas size, and builders for the scenes that use them."""
import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

Json = dict[str, Any]


def make_key_pair(first: object, last: object) -> Json:
    return {"from": first, "to": last}


@dataclass(frozen=True)
class Workspace:
    directory: Path
    width: int
    height: int
    frame_count: int

    @property
    def sprite_size(self) -> int:
        """The diameter in pixels of a disc that covers 9% of the canvas."""
        return int(round((self.width * self.height * 0.09 / 0.785) ** 0.5))

    def make_position_track(self) -> Json:
        return make_key_pair([self.width * 0.25, self.height * 0.45], [self.width * 0.75 + 0.3, self.height * 0.55])

    def make_sprite(self, **overrides: object) -> Json:
        """Returns the plain sprite layer, the baseline of all features. It rotates while it crosses the canvas."""
        return {
            "sprite": "sprite.png",
            "anchor": [self.sprite_size / 2] * 2,
            "position": self.make_position_track(),
            "angle": make_key_pair(5, 170),
        } | overrides

    def make_scene(self, *layers: Json, **overrides: object) -> Json:
        return {
            "size": [self.width, self.height],
            "fps": 30,
            "last_frame": self.frame_count - 1,
            "background": "painting.png",
            "layers": layers,
        } | overrides

    def write_json(self, relative_path: str, content: Json) -> Path:
        path = self.directory / relative_path
        path.parent.mkdir(exist_ok=True)
        path.write_text(json.dumps(content))
        return path
