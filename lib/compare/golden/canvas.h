#pragma once

#include <algorithm>
#include <filesystem>
#include <optional>
#include <vector>

#include "core/bytes.h"
#include "scene/scene.h"

// The canvas of a baked rig is derived from its bounds, so changing one pose would resize every frame. Its goldens
// therefore have a margin and store their canvas layout, which is reused while it contains the bounds.

namespace kadr::compare {

/// The canvas layouts for the goldens of a baked scene.
struct GoldenCanvas {
  scene::CanvasLayout new_layout;                    ///< For new goldens.
  std::optional<scene::CanvasLayout> stored_layout;  ///< Of the existing goldens, if it satisfies the bake settings.
  std::vector<bool> exceeds_canvas;                  ///< For each frame, whether it draws outside `stored_layout`.

  bool is_exceeded() const { return std::ranges::contains(exceeds_canvas, true); }
};

/// Sets the layout of the baked `scene` to the `stored_layout` of the goldens in `directory`, or else to `new_layout`.
GoldenCanvas apply_golden_canvas(scene::Scene& scene, const std::filesystem::path& directory);

/// Returns a copy of `png` that stores `layout`.
Bytes add_layout_chunk(ByteSpan png, const scene::CanvasLayout& layout);

}  // namespace kadr::compare
