// Each pixel occupies one 32-bit lane, which every target supports, including the scalar one.
#include <limits>

#include "compare/row_kernels.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "compare/row_kernels_simd.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace kadr::compare::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

/// Calls `body(lanes, x)` for each full vector, then with one lane for each remaining pixel.
template <typename Body>
HWY_INLINE void for_each_vector(std::size_t width, const Body& body) {
  const hn::ScalableTag<std::int32_t> lanes;
  std::size_t x = 0;
  for (; x + hn::Lanes(lanes) <= width; x += hn::Lanes(lanes)) body(lanes, x);
  for (; x < width; ++x) body(hn::CappedTag<std::int32_t, 1>(), x);
}

template <typename Lanes>
HWY_INLINE auto load_lanes(Lanes lanes, const Rgba* pixels) {
  return hn::LoadU(lanes, reinterpret_cast<const std::int32_t*>(pixels));
}

template <typename Lanes>
HWY_INLINE auto load_lanes(Lanes lanes, const std::uint8_t* bytes) {
  return hn::PromoteTo(lanes, hn::LoadU(hn::Rebind<std::uint8_t, Lanes>(), bytes));
}

template <int kChannel, typename Pixels>
HWY_INLINE Pixels get_channel(Pixels pixels) {
  return hn::And(hn::ShiftRight<8 * kChannel>(pixels), hn::Set(hn::DFromV<Pixels>(), 255));
}

template <int kChannel, typename Pixels>
HWY_INLINE Pixels compute_channel_distance(Pixels p, Pixels q) {
  return hn::Abs(hn::Sub(get_channel<kChannel>(p), get_channel<kChannel>(q)));
}

constexpr std::int32_t pack_opaque_pixel(std::uint32_t r, std::uint32_t g, std::uint32_t b) {
  return static_cast<std::int32_t>(r | g << 8 | b << 16 | 0xff000000);
}

}  // namespace

void compute_distances(std::span<const Rgba> expected_row, const Rgba* actual_row, std::uint8_t* distances) {
  for_each_vector(expected_row.size(), [&](auto lanes, std::size_t x) HWY_ATTR {
    const auto p = load_lanes(lanes, &expected_row[x]);
    const auto q = load_lanes(lanes, actual_row + x);
    const auto color_distance = hn::Max(hn::Max(compute_channel_distance<0>(p, q), compute_channel_distance<1>(p, q)),
                                        compute_channel_distance<2>(p, q));
    const auto is_transparent = hn::Eq(hn::Min(get_channel<3>(p), get_channel<3>(q)), hn::Zero(lanes));
    const auto distance =
        hn::Max(hn::IfThenZeroElse(is_transparent, color_distance), compute_channel_distance<3>(p, q));
    const hn::Rebind<std::uint8_t, decltype(lanes)> byte_lanes;
    hn::StoreU(hn::DemoteTo(byte_lanes, distance), byte_lanes, distances + x);
  });
}

RowStatistics compute_row_statistics(std::span<const std::uint8_t> distances, int tolerance) {
  const hn::CappedTag<std::int32_t, kDistancePadding> lanes;
  const auto one = hn::Set(lanes, 1);
  auto pixel_count = hn::Zero(lanes);
  auto left = hn::Set(lanes, std::numeric_limits<std::int32_t>::max());
  auto right = hn::Zero(lanes);
  auto max_distance = hn::Zero(lanes);
  auto column = hn::Iota(lanes, 0);
  for (std::size_t x = 0; x < distances.size(); x += hn::Lanes(lanes)) {
    const auto distance = load_lanes(lanes, &distances[x]);
    const auto exceeds_tolerance = hn::Gt(distance, hn::Set(lanes, tolerance));
    pixel_count = hn::Add(pixel_count, hn::IfThenElseZero(exceeds_tolerance, one));
    left = hn::Min(left, hn::IfThenElse(exceeds_tolerance, column, left));
    right = hn::IfThenElse(exceeds_tolerance, hn::Add(column, one), right);
    max_distance = hn::Max(max_distance, distance);
    column = hn::Add(column, hn::Set(lanes, static_cast<std::int32_t>(hn::Lanes(lanes))));
  }
  return {hn::GetLane(hn::SumOfLanes(lanes, pixel_count)), hn::GetLane(hn::MinOfLanes(lanes, left)),
          hn::GetLane(hn::MaxOfLanes(lanes, right)), hn::GetLane(hn::MaxOfLanes(lanes, max_distance))};
}

void draw_diff_row(std::span<Rgba> row, const std::uint8_t* distances, const std::uint8_t* ignore_flags,
                   int tolerance) {
  for_each_vector(row.size(), [&](auto lanes, std::size_t x) HWY_ATTR {
    const auto pixel = load_lanes(lanes, &row[x]);
    const auto luma = hn::ShiftRight<2>(
        hn::Add(hn::Add(get_channel<0>(pixel), get_channel<2>(pixel)), hn::ShiftLeft<1>(get_channel<1>(pixel))));
    // The offset of 64 distinguishes opaque black from transparent pixels.
    const auto gray_level = hn::ShiftRight<10>(hn::Mul(hn::Add(luma, hn::Set(lanes, 64)), get_channel<3>(pixel)));
    const auto background =
        hn::IfThenElse(hn::Eq(load_lanes(lanes, ignore_flags + x), hn::Zero(lanes)),
                       hn::Set(lanes, pack_opaque_pixel(16, 17, 22)), hn::Set(lanes, pack_opaque_pixel(16, 44, 96)));
    const auto unchanged_color = hn::Add(background, hn::Mul(gray_level, hn::Set(lanes, 0x010101)));

    const auto distance = load_lanes(lanes, distances + x);
    const auto changed_color = hn::Add(hn::Set(lanes, pack_opaque_pixel(255, 45, 120)),
                                       hn::ShiftLeft<8>(hn::Min(distance, hn::Set(lanes, 190))));
    hn::StoreU(hn::IfThenElse(hn::Gt(distance, hn::Set(lanes, tolerance)), changed_color, unchanged_color), lanes,
               reinterpret_cast<std::int32_t*>(&row[x]));
  });
}

}  // namespace kadr::compare::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace kadr::compare {

HWY_EXPORT(compute_distances);
HWY_EXPORT(compute_row_statistics);
HWY_EXPORT(draw_diff_row);

void compute_distances(std::span<const Rgba> expected_row, const Rgba* actual_row, std::uint8_t* distances) {
  HWY_DYNAMIC_DISPATCH(compute_distances)(expected_row, actual_row, distances);
}

RowStatistics compute_row_statistics(std::span<const std::uint8_t> distances, int tolerance) {
  return HWY_DYNAMIC_DISPATCH(compute_row_statistics)(distances, tolerance);
}

void draw_diff_row(std::span<Rgba> row, const std::uint8_t* distances, const std::uint8_t* ignore_flags,
                   int tolerance) {
  HWY_DYNAMIC_DISPATCH(draw_diff_row)(row, distances, ignore_flags, tolerance);
}

}  // namespace kadr::compare
#endif
