#include "sheet/page_layout.h"

#include <algorithm>
#include <cassert>
#include <cmath>

#include <stb/stb_rect_pack.h>

namespace kadr::sheet {
namespace {

/// Pads each rectangle on the right and bottom. The page edges need no padding, so `max_size` is padded too.
PageLayout pack_rects(std::span<const PixelSize> sizes, int padding, PixelSize max_size) {
  std::vector<stbrp_rect> rects;
  rects.reserve(sizes.size());
  for (const PixelSize size : sizes) rects.push_back({.w = size.width + padding, .h = size.height + padding});
  const int padded_width = max_size.width + padding;
  std::vector<stbrp_node> nodes(padded_width);
  stbrp_context context;
  stbrp_init_target(&context, padded_width, max_size.height + padding, nodes.data(), padded_width);
  stbrp_pack_rects(&context, rects.data(), static_cast<int>(rects.size()));

  PageLayout layout;
  layout.rects.resize(sizes.size());
  for (std::size_t i = 0; i < sizes.size(); ++i) {
    if (rects[i].was_packed == 0) continue;
    const PixelRect rect = layout.rects[i].emplace(PixelRect::from_position_and_size(rects[i].x, rects[i].y, sizes[i]));
    layout.size = {std::max(layout.size.width, rect.right), std::max(layout.size.height, rect.bottom)};
  }
  return layout;
}

bool is_fully_packed(const PageLayout& layout) {
  return std::ranges::all_of(layout.rects, &std::optional<PixelRect>::has_value);
}

/// The area, plus a penalty for an extreme aspect ratio.
double compute_page_cost(PixelSize size) {
  const double max_dimension = std::max(size.width, size.height);
  return static_cast<double>(size.get_area()) + 0.1 * max_dimension * max_dimension;
}

}  // namespace

PageLayout compute_page_layout(std::span<const PixelSize> sizes, int padding, int max_page_size) {
  assert(padding >= 0 && max_page_size > 0);
  PageLayout best_layout = pack_rects(sizes, padding, {max_page_size, max_page_size});
  if (!is_fully_packed(best_layout)) return best_layout;

  double total_area = 0;
  for (const PixelSize size : sizes) total_area += static_cast<double>(size.width + padding) * (size.height + padding);
  for (const double width_factor : {0.8, 0.9, 1.0, 1.1, 1.25, 1.5}) {
    const int width = std::clamp(static_cast<int>(std::sqrt(total_area) * width_factor), 1, max_page_size);
    PageLayout layout = pack_rects(sizes, padding, {width, max_page_size});
    if (is_fully_packed(layout) && compute_page_cost(layout.size) < compute_page_cost(best_layout.size))
      best_layout = std::move(layout);
  }
  return best_layout;
}

}  // namespace kadr::sheet
