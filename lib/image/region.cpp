#include "image/region.h"

#include <cassert>
#include <functional>

namespace kadr::image {

Region::Region(PixelSize canvas_size)
    : canvas_(PixelRect::from_size(canvas_size)),
      segments_(canvas_size.width),
      masks_((canvas_size.height + kBandHeight - 1) / kBandHeight) {}

void Region::add_rect(const PixelRect& rect) {
  const PixelRect clipped = rect & canvas_;
  if (clipped.is_empty()) return;
  const SegmentMask mask = segments_.get_range_mask(clipped.left, clipped.right);
  for (int index = clipped.top / kBandHeight; index * kBandHeight < clipped.bottom; ++index) masks_[index] |= mask;
}

Region& Region::operator|=(const Region& other) {
  assert(canvas_ == other.canvas_);
  std::ranges::transform(masks_, other.masks_, masks_.begin(), std::bit_or());
  return *this;
}

Region& Region::operator&=(const Region& other) {
  assert(canvas_ == other.canvas_);
  std::ranges::transform(masks_, other.masks_, masks_.begin(), std::bit_and());
  return *this;
}

Region& Region::operator-=(const Region& other) {
  assert(canvas_ == other.canvas_);
  std::ranges::transform(masks_, other.masks_, masks_.begin(), [](SegmentMask a, SegmentMask b) { return a & ~b; });
  return *this;
}

bool Region::is_empty() const {
  return std::ranges::all_of(masks_, [](SegmentMask mask) { return mask == 0; });
}

std::size_t Region::compute_area() const {
  std::size_t area = 0;
  for_each_rect([&](const PixelRect& rect) { area += rect.get_size().get_area(); });
  return area;
}

PixelRect Region::compute_bounds() const {
  PixelRect bounds;
  for_each_rect([&](const PixelRect& rect) { bounds = bounds | rect; });
  return bounds;
}

}  // namespace kadr::image
