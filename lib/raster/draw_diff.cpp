#include "raster/draw_diff.h"

#include <algorithm>
#include <cmath>

#include "core/overloaded.h"
#include "raster/draw_hash.h"
#include "raster/vector_shapes.h"

namespace kadr::raster {
namespace {

void add_clipped_damage(const PreparedDraw& draw, const PixelRect& clip_rect, int margin, image::Region& damage) {
  const PixelRect bounds = draw.bounds & clip_rect;
  if (bounds.is_empty()) return;
  const auto add_rect = [&](const PixelRect& rect) {
    if (!rect.is_empty()) damage.add_rect({rect.left, rect.top, rect.right + margin, rect.bottom + margin});
  };
  std::visit(Overloaded{[&](const PreparedSprite&) { add_rect(bounds); }, [&](const PolygonDraw*) { add_rect(bounds); },
                        [&](const PreparedMesh& mesh) {
                          for (const PixelRect& triangle : mesh.get_triangle_bounds()) add_rect(triangle & bounds);
                        },
                        [&](const StrokeDraw* stroke) {
                          for (const StrokeDraw::Line& line : stroke->lines)
                            add_rect(compute_pixel_bounds(compute_bounds(line), 0.5, bounds));
                        },
                        [&](const PreparedGroup& group) {
                          for (const PreparedDraw& child : group.draws)
                            add_clipped_damage(child, bounds, margin, damage);
                        }},
             draw.content);
}

}  // namespace

std::span<const Draw> skip_occluded_draws(std::span<const Draw> draws, PixelSize canvas_size) {
  for (std::size_t i = draws.size(); i-- > 1;) {
    const auto* sprite = std::get_if<SpriteDraw>(&draws[i].content);
    if (sprite == nullptr || !sprite->texture->is_opaque()) continue;
    const double area = std::abs(sprite->to_canvas.compute_determinant()) * sprite->texture->get_size().get_area();
    if (area >= canvas_size.get_area() &&
        DrawPreparer(canvas_size).prepare_draw(draws[i]).occludes_rect(PixelRect::from_size(canvas_size)))
      return draws.subspan(i);
  }
  return draws;
}

DrawMatcher::DrawMatcher(std::span<const Draw> reference) : reference_(reference) {
  for (std::size_t i = 0; i < reference.size(); ++i) indices_by_hash_[compute_quick_hash(reference[i])].push_back(i);
}

std::size_t DrawMatcher::find_match(const Draw& draw, std::size_t min_index) const {
  if (draw == reference_[min_index]) return min_index;
  const auto bucket = indices_by_hash_.find(compute_quick_hash(draw));
  if (bucket == indices_by_hash_.end()) return kNoMatch;
  // Compare at most kMaxCandidates draws per hash bucket. A missed match adds damage but changes no pixel.
  constexpr std::ptrdiff_t kMaxCandidates = 16;
  const auto first = std::ranges::upper_bound(bucket->second, min_index);
  const auto last = first + std::min(kMaxCandidates, bucket->second.end() - first);
  const auto match = std::find_if(first, last, [&](std::size_t index) { return draw == reference_[index]; });
  return match == last ? kNoMatch : *match;
}

std::vector<std::size_t> DrawMatcher::match_draws(std::span<const Draw> draws) const {
  std::vector<std::size_t> indices(draws.size(), kNoMatch);
  for (std::size_t i = 0, min_index = 0; i < draws.size() && min_index < reference_.size(); ++i) {
    indices[i] = find_match(draws[i], min_index);
    if (indices[i] != kNoMatch) min_index = indices[i] + 1;
  }
  return indices;
}

void add_draw_damage(const PreparedDraw& draw, int margin, image::Region& damage) {
  add_clipped_damage(draw, draw.bounds, margin, damage);
}

std::vector<const Draw*> diff_draws(std::span<const Draw> before, std::span<const Draw> after) {
  const std::vector<std::size_t> indices = DrawMatcher(before).match_draws(after);
  std::vector<const Draw*> difference;
  std::size_t next_index = 0;
  for (std::size_t i = 0; i < after.size(); ++i) {
    if (indices[i] == DrawMatcher::kNoMatch) {
      difference.push_back(&after[i]);
    } else {
      while (next_index < indices[i]) difference.push_back(&before[next_index++]);
      ++next_index;
    }
  }
  while (next_index < before.size()) difference.push_back(&before[next_index++]);
  return difference;
}

image::Region compute_footprint(std::span<const Draw* const> draws, PixelSize canvas_size) {
  image::Region footprint(canvas_size);
  DrawPreparer preparer(canvas_size);
  for (const Draw* draw : draws) add_draw_damage(preparer.prepare_draw(*draw), 0, footprint);
  return footprint;
}

image::Region compute_damage(const DrawList& previous_draws, const DrawList& draws, PixelSize canvas_size) {
  return compute_footprint(
      diff_draws(skip_occluded_draws(previous_draws, canvas_size), skip_occluded_draws(draws, canvas_size)),
      canvas_size);
}

}  // namespace kadr::raster
