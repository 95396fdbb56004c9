#include "load/bake/clip_scene.h"

#include <algorithm>
#include <cmath>
#include <mutex>
#include <utility>
#include <variant>
#include <vector>

#include "core/parallel.h"

namespace kadr::load {
namespace {

// Keyframe values are rounded and often approximate, and a long bone chain amplifies the error.
constexpr double kPositionTolerance = 0.5;
constexpr double kColorTolerance = 0.5 / 255;

struct DrawGeometry {
  const void* source = nullptr;  ///< The texture or mesh. Null for a clipping polygon.
  std::vector<Vec2> points;
};

/// A Spine rig draws only meshes, sprites and clipping polygons.
DrawGeometry get_draw_geometry(const raster::Draw& draw) {
  if (const auto* mesh = std::get_if<raster::MeshDraw>(&draw.content)) return {mesh->mesh, mesh->vertices};
  if (const auto* polygon = std::get_if<raster::PolygonDraw>(&draw.content)) return {nullptr, polygon->points};
  const auto& [texture, to_canvas] = std::get<raster::SpriteDraw>(draw.content);
  const double right = texture->get_size().width;
  const double bottom = texture->get_size().height;
  return {texture, {to_canvas.origin, to_canvas.map_point({right, 0}), to_canvas.map_point({0, bottom})}};
}

bool are_colors_near(const Color& a, const Color& b) {
  const Color difference = a - b;
  return std::max({std::abs(difference.r), std::abs(difference.g), std::abs(difference.b), std::abs(difference.a)}) <=
         kColorTolerance;
}

bool are_draws_near(const raster::Draw& a, const raster::Draw& b) {
  const auto [source, points] = get_draw_geometry(a);
  const auto [other_source, other_points] = get_draw_geometry(b);
  const auto are_points_near = [](Vec2 p, Vec2 q) { return compute_length(p - q) <= kPositionTolerance; };
  return source == other_source && std::ranges::equal(points, other_points, are_points_near) &&
         are_colors_near(a.composite.color, b.composite.color) &&
         are_colors_near(a.composite.dark_tint, b.composite.dark_tint) && a.composite.blend == b.composite.blend &&
         (a.mask && b.mask ? are_draws_near(a.mask->source[0], b.mask->source[0]) : a.mask == b.mask);
}

bool is_last_frame_near_first(const scene::Scene& scene) {
  return std::ranges::equal(scene::build_draw_list(scene, 0), scene::build_draw_list(scene, scene.last_frame),
                            are_draws_near);
}

}  // namespace

scene::Scene build_clip_scene(const std::shared_ptr<const scene::Rig>& rig,
                              const std::shared_ptr<const motion::ResolvedSkin>& skin, const motion::Animation* clip,
                              FrameRate fps, int last_frame, double speed) {
  scene::Scene scene;
  scene.fps = fps;
  scene.last_frame = last_frame;
  scene.root_group = {{0}};
  motion::Playlist playlist;
  if (clip != nullptr) playlist.playbacks.push_back({.clip = clip, .speed = speed, .cycle_count = 1});
  const std::shared_ptr<const motion::Skeleton> skeleton(rig, &rig->skeleton);
  const auto instance =
      std::make_shared<const motion::SkeletonInstance>(skeleton, skin, std::move(playlist), scene.last_frame);
  scene.layers.push_back({.name = "rig", .content = scene::SkeletonLayer{rig, instance}});
  scene.is_looping = scene.last_frame > 0 && is_last_frame_near_first(scene);
  return scene;
}

Bounds compute_scene_extent(const scene::Scene& scene) {
  Bounds extent;
  std::mutex mutex;
  parallel_for(scene.get_frame_count(), [&](std::size_t frame) {
    const Bounds bounds = raster::compute_bounds(scene::build_draw_list(scene, static_cast<int>(frame)));
    const std::scoped_lock lock(mutex);
    extent.expand_to_include(bounds);
  });
  return extent;
}

}  // namespace kadr::load
