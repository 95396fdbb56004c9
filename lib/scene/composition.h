#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "scene/layer.h"

namespace kadr::scene {

struct Camera {
  motion::Track<Vec2> position;  ///< The world-space point that maps to `screen_center`.
  motion::Track<double> zoom;
  motion::Track<double> angle;
  Vec2 screen_center;
};

/// Drawn behind every layer, and not transformed by the camera.
struct Background {
  Color color = kTransparent;
  std::shared_ptr<const raster::Texture> image;  ///< Drawn over `color`. Null, or of the composition's size.
};

/// A layer tree on a canvas of `size` pixels. It is immutable once built, so threads and precompositions share it.
/// Layers are positioned in world space, which `camera` maps to screen space.
struct Composition {
  PixelSize size;
  Background background;
  std::optional<Camera> camera;
  Affine screen_to_canvas;    ///< Applies --scale and --size, or the canvas layout of a baked rig.
  std::vector<Layer> layers;  ///< The flattened tree; parents precede their children.
  Group root_group;           ///< The layers without a parent.
};

/// Sets the `static_draw` of each sprite layer whose draw does not depend on time, for evaluation to copy.
/// The layers, camera and `screen_to_canvas` of `composition` must not change afterwards. The sources of
/// precompositions are not visited: call this on each before sharing it.
void precompute_static_draws(Composition& composition);

}  // namespace kadr::scene
