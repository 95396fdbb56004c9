#include "scene/layer_draws.h"

namespace kadr::scene {
namespace {

bool is_static(const Layer& layer) {
  return layer.timelines.continuous.empty() && layer.timelines.discrete.empty() &&
         layer.timelines.blend_modes.empty() && !layer.cel_playback;
}

bool is_static(const std::optional<Camera>& camera) {
  return !camera || (camera->position.is_constant() && camera->zoom.is_constant() && camera->angle.is_constant());
}

void precompute_group(Composition& composition, const ViewTransforms& view, const Group& group,
                      const InheritedState& parent_state) {
  for (const std::uint32_t index : group.layer_indices) {
    Layer& layer = composition.layers[index];
    // `state.is_visible` is not used, since evaluation tests `active_range` before it copies a static draw.
    InheritedState state = parent_state.apply_layer(layer, layer.rest_pose, 0);
    if (!is_static(layer) || layer.rest_pose.visible == 0 || state.color.a == 0) continue;
    if (layer.get_group() != nullptr) {
      state.color.a = 1;  // The offscreen group applies the opacity.
      precompute_group(composition, view, *layer.get_group(), state);
    } else if (layer.get_sprite() != nullptr && std::holds_alternative<std::monostate>(layer.clip) &&
               (state.is_screen_space || is_static(composition.camera))) {
      layer.static_draw = std::make_shared<const raster::Draw>(
          make_sprite_draw(*layer.get_sprite(), layer.rest_pose, view.compute_canvas_transform(state), state.color));
    }
  }
}

}  // namespace

void precompute_static_draws(Composition& composition) {
  precompute_group(composition, ViewTransforms(composition, 0), composition.root_group, {});
}

}  // namespace kadr::scene
