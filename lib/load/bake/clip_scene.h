#pragma once

#include <memory>

#include "scene/scene.h"

namespace kadr::load {

/// A scene of frames 0 to `last_frame` in which `rig` plays `clip` once at `speed`, or holds its setup pose if `clip`
/// is null. The scene loops if those two frames match. It has no canvas layout, so one pixel is one rig unit.
scene::Scene build_clip_scene(const std::shared_ptr<const scene::Rig>& rig,
                              const std::shared_ptr<const motion::ResolvedSkin>& skin, const motion::Animation* clip,
                              FrameRate fps, int last_frame, double speed = 1);

/// The union of the draw bounds of all frames of `scene`.
Bounds compute_scene_extent(const scene::Scene& scene);

}  // namespace kadr::load
