#include "scene/layer_draws.h"

#include <algorithm>
#include <cassert>
#include <cmath>

namespace kadr::scene {
namespace {

Affine compute_world_to_screen(const Camera& camera, Time time) {
  const double zoom = camera.zoom.evaluate_at(time);
  const motion::LayerPose world_pose{.position = camera.screen_center,
                                     .anchor = camera.position.evaluate_at(time),
                                     .angle = -camera.angle.evaluate_at(time),
                                     .scale = {zoom, zoom}};
  return world_pose.compute_transform();
}

}  // namespace

InheritedState InheritedState::apply_layer(const Layer& layer, const motion::LayerPose& pose, Time time) const {
  return {.to_world = to_world * pose.compute_transform(),
          .color = color * compute_pose_color(pose),
          .group_color = group_color,
          .is_screen_space = is_screen_space || layer.is_screen_space,
          .is_visible = is_visible && pose.visible != 0 && layer.active_range.contains_time(time),
          .is_matte = is_matte};
}

ViewTransforms::ViewTransforms(const Composition& composition, Time time, const Affine& composition_to_canvas)
    : screen_to_canvas(composition_to_canvas * composition.screen_to_canvas),
      world_to_canvas(composition.camera ? screen_to_canvas * compute_world_to_screen(*composition.camera, time)
                                         : screen_to_canvas) {}

Color compute_pose_color(const motion::LayerPose& pose) {
  const auto clamp_channel = [](double channel) { return std::clamp(channel, 0.0, 1.0); };
  return {clamp_channel(pose.tint.r), clamp_channel(pose.tint.g), clamp_channel(pose.tint.b),
          clamp_channel(pose.tint.a) * clamp_channel(pose.opacity)};
}

Affine snap_transform(const Affine& transform) {
  const auto snap_vector = [](Vec2 v) {
    // Adding and subtracting 1.5 * 2^52 rounds a double to the nearest integer.
    constexpr Vec2 kRoundingOffset{0x1.8p52, 0x1.8p52};
    const Vec2 nearest = v + kRoundingOffset - kRoundingOffset;
    return Vec2{std::abs(v.x - nearest.x) < 1e-9 ? nearest.x : v.x, std::abs(v.y - nearest.y) < 1e-9 ? nearest.y : v.y};
  };
  return {snap_vector(transform.x_axis), snap_vector(transform.y_axis), snap_vector(transform.origin)};
}

raster::Draw make_sprite_draw(const SpriteLayer& layer, const motion::LayerPose& pose, const Affine& to_canvas,
                              const Color& color) {
  assert(pose.cel >= 0 && pose.cel < std::ssize(layer.sprite.cels));
  const Cel& cel = layer.sprite.cels[pose.cel];
  const raster::CompositeOptions composite{color * layer.sprite.color, pose.dark_tint, pose.blend, layer.sprite.filter};
  if (!cel.mesh) return {raster::SpriteDraw{cel.texture.get(), snap_transform(to_canvas * cel.to_sprite)}, composite};
  std::vector<Vec2> vertices = layer.vertices;
  motion::apply_morph(layer.morph, pose.channels, vertices);
  return {raster::MeshDraw{cel.mesh.get(), to_canvas.map_points(std::move(vertices))}, composite};
}

SharedMask make_mask(raster::DrawList source, const SharedMask& outer_mask) {
  if (outer_mask) {
    if (std::ranges::any_of(source, [](const raster::Draw& draw) { return draw.mask != nullptr; })) {
      source = {raster::Draw{raster::GroupDraw{std::move(source)}}};
    }
    for (raster::Draw& draw : source) draw.mask = outer_mask;
  }
  return std::make_shared<const raster::Mask>(raster::Mask{std::move(source)});
}

SharedMask make_polygon_mask(std::vector<Vec2> canvas_points, const SharedMask& outer_mask) {
  return make_mask({raster::Draw{raster::PolygonDraw{std::move(canvas_points)}}}, outer_mask);
}

}  // namespace kadr::scene
