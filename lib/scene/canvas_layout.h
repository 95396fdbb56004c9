#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "core/geometry.h"

namespace kadr::scene {

/// The canvas size of a baked rig, and the position and scale of the rig on it.
struct CanvasLayout {
  PixelSize size;
  Vec2 origin;
  double scale = 1;

  /// From rig units, with y down, to canvas pixels.
  Affine get_canvas_transform() const {
    return Affine::make_translation(origin) * Affine::make_scaling({scale, scale});
  }
  /// Whether `extent`, in rig units, maps entirely inside the canvas.
  bool contains_bounds(const Bounds& extent) const;

  /// "WIDTH HEIGHT X Y SCALE". `parse_layout` restores the exact values, and returns nullopt for invalid `text`.
  std::string format_layout() const;
  static std::optional<CanvasLayout> parse_layout(std::string_view text);

  friend bool operator==(const CanvasLayout&, const CanvasLayout&) = default;
};

/// The members of a layout that the user specified. `origin` requires `size`.
struct CanvasLayoutRequest {
  std::optional<PixelSize> size;
  std::optional<Vec2> origin;
  std::optional<double> scale;

  /// Chooses the unspecified members so that `extent` fits, if possible. A computed origin has integer coordinates.
  /// A computed dimension above `kMaxImageDimension` is returned as that limit plus 1.
  CanvasLayout compute_layout(Bounds extent) const;

  /// Whether `compute_layout` could return `layout` for some extent.
  bool is_satisfied_by(const CanvasLayout& layout) const;
};

/// The arguments from which the layout of a baked animation was computed.
struct BakeInfo {
  CanvasLayoutRequest request;
  Bounds extent;  ///< The bounds that were fitted, in rig units.
};

}  // namespace kadr::scene
