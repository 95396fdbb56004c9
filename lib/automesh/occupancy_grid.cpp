#include "automesh/occupancy_grid.h"

#include <algorithm>
#include <array>
#include <cassert>
#include <cmath>
#include <functional>
#include <mutex>
#include <utility>
#include <vector>

#include "core/parallel.h"

namespace kadr::automesh {
namespace {

/// In pixels. Covers the antialiasing of the mesh outline and the wider filter footprint of a minified texture.
constexpr int kMargin = 2;

/// The 8-neighbourhood in circular order.
constexpr std::array<std::pair<int, int>, 8> kNeighbourOffsets{
    {{1, 0}, {1, 1}, {0, 1}, {-1, 1}, {-1, 0}, {-1, -1}, {0, -1}, {1, -1}}};

/// Flood-fills the 4-connected component that contains (`x`, `y`) with 0.
void erase_component(image::Bitmap<std::uint8_t>& occupancy, int x, int y) {
  std::vector<std::pair<int, int>> stack{{x, y}};
  while (!stack.empty()) {
    const auto [column, row] = stack.back();
    stack.pop_back();
    if (column < 0 || row < 0 || column >= occupancy.get_width() || row >= occupancy.get_height()) continue;
    if (std::exchange(occupancy.get_pixel(column, row), 0) == 0) continue;
    stack.insert(stack.end(), {{column + 1, row}, {column, row + 1}, {column - 1, row}, {column, row - 1}});
  }
}

/// Returns the bounds of the non-transparent texels of `cel`, in sprite space.
PixelRect compute_cel_bounds(const scene::Cel& cel) {
  const PixelRect texel_bounds = cel.texture->get_content_bounds();
  const int left = texel_bounds.left + static_cast<int>(std::round(cel.to_sprite.origin.x));
  const int top = texel_bounds.top + static_cast<int>(std::round(cel.to_sprite.origin.y));
  return PixelRect::from_position_and_size(left, top, texel_bounds.get_size());
}

}  // namespace

PixelRect compute_content_bounds(std::span<const scene::Cel> cels) {
  // In parallel, because a deferred texture is decoded to find its content.
  std::vector<PixelRect> cel_bounds(cels.size());
  parallel_for(cels.size(), [&](std::size_t i) { cel_bounds[i] = compute_cel_bounds(cels[i]); });
  return std::ranges::fold_left(cel_bounds, PixelRect{}, std::bit_or{});
}

OccupancyGrid::OccupancyGrid(std::span<const scene::Cel> cels) {
  const PixelRect content_bounds = compute_content_bounds(cels);
  if (content_bounds.is_empty()) return;
  occupancy_ = image::Bitmap<std::uint8_t>(
      {content_bounds.get_width() + 1 + 2 * kMargin, content_bounds.get_height() + 1 + 2 * kMargin});
  origin_ = {content_bounds.left - 0.5 - kMargin, content_bounds.top - 0.5 - kMargin};
  std::mutex occupancy_mutex;
  parallel_for(cels.size(), [&](std::size_t i) {
    // Deferred textures are decoded in parallel, outside the lock.
    const scene::Cel resident_cel{cels[i].texture->pin_texels(), cels[i].to_sprite};
    const std::scoped_lock lock(occupancy_mutex);
    add_cel(resident_cel, content_bounds);
  });
  for (int step = 0; step < kMargin; ++step) dilate_components(static_cast<std::uint8_t>(step + 2));
  occupied_area_ = get_size().get_area() - std::ranges::count(occupancy_.get_pixels(), 0);
}

void OccupancyGrid::add_cel(const scene::Cel& cel, const PixelRect& content_bounds) {
  const PixelRect texel_bounds = cel.texture->get_content_bounds();
  const PixelRect cel_bounds = compute_cel_bounds(cel);
  const int left = cel_bounds.left - content_bounds.left + kMargin;
  const int top = cel_bounds.top - content_bounds.top + kMargin;
  for (int y = 0; y < texel_bounds.get_height(); ++y) {
    for (int x = 0; x < texel_bounds.get_width(); ++x) {
      if (cel.texture->get_texel(texel_bounds.left + x, texel_bounds.top + y).a == 0) continue;
      for (int i = 0; i < 4; ++i) occupancy_.get_pixel(left + x + i % 2, top + y + i / 2) = 1;
    }
  }
}

void OccupancyGrid::dilate_components(std::uint8_t generation) {
  const auto is_older = [&](int x, int y) { return is_occupied(x, y) && occupancy_.get_pixel(x, y) < generation; };
  for (int y = 0; y < occupancy_.get_height(); ++y) {
    for (int x = 0; x < occupancy_.get_width(); ++x) {
      if (is_occupied(x, y)) continue;
      const bool is_adjacent = is_older(x - 1, y) || is_older(x + 1, y) || is_older(x, y - 1) || is_older(x, y + 1);
      if (is_adjacent && preserves_topology(x, y)) occupancy_.get_pixel(x, y) = generation;
    }
  }
}

// True if the occupied neighbours form one arc. An arc of more than 5 is the end of a narrow gap, which must stay open.
bool OccupancyGrid::preserves_topology(int x, int y) const {
  int neighbour_count = 0;
  int arc_count = 0;
  bool is_previous_occupied = is_occupied(x + kNeighbourOffsets.back().first, y + kNeighbourOffsets.back().second);
  for (const auto& [dx, dy] : kNeighbourOffsets) {
    const bool is_current_occupied = is_occupied(x + dx, y + dy);
    neighbour_count += is_current_occupied ? 1 : 0;
    arc_count += is_current_occupied && !is_previous_occupied ? 1 : 0;
    is_previous_occupied = is_current_occupied;
  }
  return arc_count == 1 && neighbour_count <= 5;
}

int OccupancyGrid::count_components(const PixelRect& area) const {
  assert((area & PixelRect::from_size(get_size())) == area);
  image::Bitmap<std::uint8_t> unvisited_squares = occupancy_.copy_region(area);
  if (!std::ranges::contains(unvisited_squares.get_pixels(), 0)) return 1;
  int component_count = 0;
  for (int y = 0; y < unvisited_squares.get_height(); ++y) {
    for (int x = 0; x < unvisited_squares.get_width(); ++x) {
      if (unvisited_squares.get_pixel(x, y) == 0) continue;
      if (++component_count == 2) return component_count;
      erase_component(unvisited_squares, x, y);
    }
  }
  return component_count;
}

}  // namespace kadr::automesh
