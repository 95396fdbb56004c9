#include "render/shot_detector.h"

#include <algorithm>
#include <cassert>
#include <cmath>
#include <iterator>
#include <numbers>
#include <numeric>
#include <optional>
#include <span>
#include <utility>
#include <variant>
#include <vector>

#include "core/overloaded.h"
#include "raster/draw_diff.h"
#include "raster/scan_conversion.h"
#include "raster/vector_shapes.h"

namespace kadr::render {
namespace {

using DrawPointers = std::vector<const raster::Draw*>;

/// A draw is static if it is unchanged after this many frames, enough to amortize a base frame.
constexpr int kStaticFrameCount = 8;

/// Adds conservative bounds of `draw` to `region` without reading texels, which could decode an image.
void add_estimated_footprint(const raster::Draw& draw, const PixelRect& canvas, image::Region& region) {
  const auto add_bounds = [&](const Bounds& bounds) {
    region.add_rect(raster::compute_pixel_bounds(bounds, 1, canvas));
  };
  std::visit(Overloaded{
                 [&](const raster::SpriteDraw& sprite) {
                   const double width = sprite.texture->get_size().width;
                   const double height = sprite.texture->get_size().height;
                   add_bounds(raster::compute_bounds(
                       sprite.to_canvas.map_points({{0, 0}, {width, 0}, {0, height}, {width, height}})));
                 },
                 [&](const raster::MeshDraw& mesh) { add_bounds(raster::compute_bounds(mesh.vertices)); },
                 [&](const raster::PolygonDraw& polygon) { add_bounds(raster::compute_bounds(polygon.points)); },
                 [&](const raster::StrokeDraw& stroke) {
                   for (const raster::StrokeDraw::Line& line : stroke.lines) add_bounds(raster::compute_bounds(line));
                 },
                 [&](const raster::GroupDraw& group) {
                   for (const raster::Draw& child : group.children) add_estimated_footprint(child, canvas, region);
                 },
             },
             draw.content);
}

image::Region estimate_footprint(const DrawPointers& draws, PixelSize canvas_size) {
  image::Region region(canvas_size);
  for (const raster::Draw* draw : draws) add_estimated_footprint(*draw, PixelRect::from_size(canvas_size), region);
  return region;
}

/// The elements of `draws` that `neighbor` has and `other` lacks.
DrawPointers find_removed_static_draws(std::span<const raster::Draw> draws, std::span<const raster::Draw> neighbor,
                                       std::span<const raster::Draw> other) {
  const std::vector<std::size_t> neighbor_indices = raster::DrawMatcher(neighbor).match_draws(draws);
  const std::vector<std::size_t> other_indices = raster::DrawMatcher(other).match_draws(draws);
  constexpr std::size_t kNoMatch = raster::DrawMatcher::kNoMatch;
  DrawPointers removed_draws;
  for (std::size_t i = 0; i < draws.size(); ++i) {
    if (neighbor_indices[i] != kNoMatch && other_indices[i] == kNoMatch) removed_draws.push_back(&draws[i]);
  }
  return removed_draws;
}

/// Searches one frame range for a cut, by comparing adjacent probe frames and bisecting between them.
class CutSearch {
 public:
  CutSearch(const scene::Scene& scene, FrameRange frames) : scene_(scene), size_(scene.size), frames_(frames) {}

  /// The first frame after a cut. The search starts in the middle of the range, which keeps the tree balanced.
  std::optional<int> find_cut() const {
    if (frames_.get_frame_count() < 2 * kStaticFrameCount) return {};
    const Probe middle = evaluate_probe(std::midpoint(frames_.first, frames_.last));
    // A shot shorter than the probe spacing can be missed. Scenes with many draws get fewer probes.
    constexpr int kMinProbeSpacing = 12;
    constexpr int kDrawBudget = 8192;
    const int max_probes_per_side = std::clamp(kDrawBudget / static_cast<int>(middle.draws.size() + 1), 4, 32);
    const int probes_per_side = std::clamp(frames_.get_frame_count() / (2 * kMinProbeSpacing), 1, max_probes_per_side);
    for (const int end_frame : {frames_.last, frames_.first}) {
      Probe previous = middle;
      for (int i = 1; i <= probes_per_side; ++i) {
        // Golden-ratio jitter prevents aliasing with periodic cuts.
        const double position = i == probes_per_side ? i : i + std::fmod(i * std::numbers::phi, 1.0) - 0.5;
        Probe probe =
            evaluate_probe(middle.frame + static_cast<int>((end_frame - middle.frame) * position / probes_per_side));
        if (const std::optional<int> cut = find_cut_between(previous, probe)) return cut;
        previous = std::move(probe);
      }
    }
    return {};
  }

 private:
  struct Probe {
    int frame;
    raster::DrawList draws;
  };

  Probe evaluate_probe(int frame) const { return {frame, scene::build_draw_list(scene_, frame)}; }
  bool is_large(const image::Region& region) const { return 4 * region.compute_area() >= size_.get_area(); }
  image::Region estimate_damage(const Probe& a, const Probe& b) const {
    return estimate_footprint(raster::diff_draws(a.draws, b.draws), size_);
  }

  std::optional<int> find_cut_between(const Probe& a, const Probe& b) const {
    if (!is_large(estimate_damage(a, b))) return {};
    return find_shot_boundary(a, b).or_else([&] { return find_shot_boundary(b, a); });
  }

  /// The cut at which the static draws of `inside` end, in the direction of `outside`.
  std::optional<int> find_shot_boundary(const Probe& inside, const Probe& outside) const {
    const int direction = outside.frame > inside.frame ? 1 : -1;
    const int neighbor_frame = inside.frame - direction * kStaticFrameCount;
    if (neighbor_frame < frames_.first || neighbor_frame > frames_.last) return {};
    const Probe neighbor = evaluate_probe(neighbor_frame);
    // A still image needs no base frame, because a repeated frame is not rendered again.
    if (neighbor.draws == inside.draws || !removes_static_draws(inside, neighbor, outside)) return {};
    // The draws of a short cycle recur at `neighbor`, but are not static.
    for (int frame = neighbor_frame + direction; frame != inside.frame; frame += direction) {
      if (removes_static_draws(inside, neighbor, evaluate_probe(frame))) return {};
    }

    int inside_frame = inside.frame;
    int outside_frame = outside.frame;
    while (std::abs(outside_frame - inside_frame) > 1) {
      const Probe probe = evaluate_probe(std::midpoint(inside_frame, outside_frame));
      (removes_static_draws(inside, neighbor, probe) ? outside_frame : inside_frame) = probe.frame;
    }
    return std::max(inside_frame, outside_frame);
  }

  /// Whether `other` lacks or occludes a large area of the draws that `probe` shares with `neighbor`.
  bool removes_static_draws(const Probe& probe, const Probe& neighbor, const Probe& other) const {
    // This estimate rejects pans and image sequences without decoding an image.
    image::Region estimate = estimate_damage(probe, other);
    estimate -= estimate_damage(probe, neighbor);
    estimate |= estimate_footprint(find_removed_static_draws(probe.draws, neighbor.draws, other.draws), size_);
    if (!is_large(estimate)) return false;
    const auto get_visible_draws = [&](const Probe& frame) { return raster::skip_occluded_draws(frame.draws, size_); };
    return is_large(raster::compute_footprint(
        find_removed_static_draws(get_visible_draws(probe), get_visible_draws(neighbor), get_visible_draws(other)),
        size_));
  }

  const scene::Scene& scene_;
  PixelSize size_;
  FrameRange frames_;
};

}  // namespace

FrameRange ShotDetector::find_shot_range(int frame) {
  assert(frame >= 0 && frame < scene_.get_frame_count());
  const std::scoped_lock lock(mutex_);
  while (true) {
    auto& [first_frame, node] = *std::prev(nodes_.upper_bound(frame));
    const FrameRange frames{first_frame, node.last_frame};
    if (node.is_shot) return frames;
    if (const std::optional<int> cut = CutSearch(scene_, frames).find_cut()) {
      nodes_.emplace(*cut, node);
      node.last_frame = *cut - 1;
    } else {
      node.is_shot = true;
    }
  }
}

}  // namespace kadr::render
