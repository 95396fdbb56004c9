#pragma once

#include <memory>
#include <utility>
#include <vector>

#include "scene/composition.h"

// The conversion of layer poses to draws and masks, shared by evaluation and `precompute_static_draws`.

namespace kadr::scene {

using SharedMask = std::shared_ptr<const raster::Mask>;

/// The state that a layer inherits from its ancestors.
struct InheritedState {
  Affine to_world;             ///< To screen space instead if `is_screen_space` is set.
  Color color = kWhite;        ///< The tint and opacity that draws apply themselves.
  Color group_color = kWhite;  ///< The tint and opacity that enclosing offscreen groups apply.
  bool is_screen_space = false;
  bool is_visible = true;  ///< False if the layer or an ancestor is hidden or inactive.
  bool is_matte = false;   ///< Set while a layer is evaluated as a mask.

  /// Returns the state of the content of `layer`.
  InheritedState apply_layer(const Layer& layer, const motion::LayerPose& pose, Time time) const;
};

/// The transforms from the spaces of one composition to the output canvas, at one time.
struct ViewTransforms {
  ViewTransforms(const Composition& composition, Time time, const Affine& composition_to_canvas = {});

  Affine compute_canvas_transform(const InheritedState& state) const {
    return (state.is_screen_space ? screen_to_canvas : world_to_canvas) * state.to_world;
  }

  Affine screen_to_canvas;
  Affine world_to_canvas;
};

/// The tint, with the opacity multiplied into its alpha. Each is clamped to [0, 1], since an easing may overshoot.
Color compute_pose_color(const motion::LayerPose& pose);

/// Rounds elements within 1e-9 of an integer, so that rounding errors do not resample a pixel-aligned sprite.
Affine snap_transform(const Affine& transform);

/// `color` is the layer's accumulated tint and opacity.
raster::Draw make_sprite_draw(const SpriteLayer& layer, const motion::LayerPose& pose, const Affine& to_canvas,
                              const Color& color);

/// The intersection of the alpha of `source` with `outer_mask`, which may be null.
SharedMask make_mask(raster::DrawList source, const SharedMask& outer_mask);
SharedMask make_polygon_mask(std::vector<Vec2> canvas_points, const SharedMask& outer_mask);

/// Appends `draw` to `output` with `mask`, unless its opacity is 0.
inline void append_draw(raster::Draw&& draw, const SharedMask& mask, raster::DrawList& output) {
  if (draw.composite.color.a != 0) output.emplace_back(std::move(draw)).mask = mask;
}

}  // namespace kadr::scene
