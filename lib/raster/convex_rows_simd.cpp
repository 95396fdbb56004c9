#include "raster/convex_rows.h"

#include <cassert>
#include <cstdint>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "raster/convex_rows_simd.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace kadr::raster::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

// One lane per row. Processing every row of a band is faster than branching on the clip rectangle.
constexpr hn::CappedTag<double, 8> kRowTag;
using RowValues = hn::Vec<decltype(kRowTag)>;

HWY_INLINE RowValues broadcast_value(double value) { return hn::Set(kRowTag, value); }

HWY_INLINE RowValues compute_row_centres(int first_row) {
  static constexpr double kCentres[] = {0.5, 1.5, 2.5, 3.5, 4.5, 5.5, 6.5, 7.5};
  return broadcast_value(first_row) + hn::LoadU(kRowTag, kCentres);
}

/// `find_first_pixel` in every lane.
HWY_INLINE void store_first_pixels(RowValues edges, const PixelRect& clip_rect, int* output) {
  const hn::Rebind<std::int32_t, decltype(kRowTag)> integer_tag;
  const RowValues positions =
      hn::Clamp(edges - broadcast_value(0.5), broadcast_value(clip_rect.left), broadcast_value(clip_rect.right));
  hn::StoreU(hn::DemoteTo(integer_tag, hn::Ceil(positions)), integer_tag, output);
}

}  // namespace

void scan_polygon(std::span<const Vec2> vertices, const PixelRect& clip_rect, ConvexRows& rows) {
  constexpr int kVectorCount = image::kBandHeight / hn::MaxLanes(kRowTag);
  RowValues left[kVectorCount];
  RowValues right[kVectorCount];
  for (int i = 0; i < kVectorCount; ++i) {
    left[i] = broadcast_value(clip_rect.right);
    right[i] = broadcast_value(clip_rect.left);
  }
  const Vec2* from = &vertices.back();
  for (const Vec2& to : vertices) {
    // Interpolate from the upper vertex and divide last, so that the two polygons at an edge compute the same x.
    const Vec2* endpoints[] = {from, &to};
    const Vec2 upper = *endpoints[to.y < from->y];
    const Vec2 lower = *endpoints[to.y >= from->y];
    from = &to;
    for (int i = 0; i < kVectorCount; ++i) {
      const RowValues y = compute_row_centres(clip_rect.top + i * hn::Lanes(kRowTag));
      const RowValues x = broadcast_value(upper.x) + (y - broadcast_value(upper.y)) *
                                                         broadcast_value(lower.x - upper.x) /
                                                         broadcast_value(lower.y - upper.y);
      const auto is_crossed = hn::And(y >= broadcast_value(upper.y), y < broadcast_value(lower.y));
      left[i] = hn::IfThenElse(is_crossed, hn::Min(left[i], x), left[i]);
      right[i] = hn::IfThenElse(is_crossed, hn::Max(right[i], x), right[i]);
    }
  }
  for (int i = 0; i < kVectorCount; ++i) {
    store_first_pixels(left[i], clip_rect, &rows.left[i * hn::Lanes(kRowTag)]);
    store_first_pixels(right[i], clip_rect, &rows.right[i * hn::Lanes(kRowTag)]);
  }
}

void scan_strips(std::span<const ConvexRows::Strip> strips, const PixelRect& clip_rect, ConvexRows& rows) {
  for (int row = 0; row < image::kBandHeight; row += hn::Lanes(kRowTag)) {
    const RowValues y = compute_row_centres(clip_rect.top + row);
    RowValues left = broadcast_value(clip_rect.left);
    RowValues right = broadcast_value(clip_rect.right);
    for (const ConvexRows::Strip& strip : strips) {
      left = hn::Max(left, broadcast_value(strip.left) + broadcast_value(strip.slope) * y);
      right = hn::Min(right, broadcast_value(strip.right) + broadcast_value(strip.slope) * y);
    }
    store_first_pixels(left, clip_rect, &rows.left[row]);
    store_first_pixels(right, clip_rect, &rows.right[row]);
  }
}

}  // namespace kadr::raster::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace kadr::raster {

HWY_EXPORT(scan_polygon);
HWY_EXPORT(scan_strips);

ConvexRows ConvexRows::from_polygon(std::span<const Vec2> vertices, const PixelRect& clip_rect) {
  assert(clip_rect.get_height() <= image::kBandHeight);
  ConvexRows rows;
  rows.top = clip_rect.top;
  HWY_DYNAMIC_DISPATCH(scan_polygon)(vertices, clip_rect, rows);
  return rows;
}

ConvexRows ConvexRows::from_strips(std::span<const Strip> strips, const PixelRect& clip_rect) {
  assert(clip_rect.get_height() <= image::kBandHeight);
  ConvexRows rows;
  rows.top = clip_rect.top;
  HWY_DYNAMIC_DISPATCH(scan_strips)(strips, clip_rect, rows);
  return rows;
}

}  // namespace kadr::raster
#endif
