#include "encode/png/row_filter.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cassert>
#include <utility>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "encode/png/row_filter_simd.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace kadr::encode::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

constexpr hn::CappedTag<std::uint8_t, 4 * image::SegmentLayout::kAlignment> kBytes;
constexpr hn::Repartition<std::uint32_t, decltype(kBytes)> kPixels;
constexpr int kLanes = hn::MaxLanes(kPixels);
using ByteVector = hn::Vec<decltype(kBytes)>;

HWY_INLINE ByteVector load_pixels(const Rgba* pixels) { return hn::LoadU(kBytes, &pixels->r); }

/// The Paeth predictor in 8-bit arithmetic: `upper_left` if it lies in the middle third between `left` and `above`,
/// and otherwise whichever of those two is farther from it.
HWY_INLINE ByteVector predict_paeth(ByteVector left, ByteVector above, ByteVector upper_left) {
  const ByteVector low = hn::Min(left, above);
  const ByteVector high = hn::Max(left, above);
  const ByteVector high_distance = hn::SaturatedSub(high, upper_left);
  const ByteVector low_distance = hn::SaturatedSub(upper_left, low);
  const auto is_near_low = hn::Min(low_distance, hn::SaturatedSub(high_distance, low_distance)) == low_distance;
  const auto is_near_high = hn::Min(high_distance, hn::SaturatedSub(low_distance, high_distance)) == high_distance;
  return hn::IfThenElse(is_near_low, high, hn::IfThenElse(is_near_high, low, upper_left));
}

template <image::RowFilter kFilter>
HWY_INLINE ByteVector predict_pixels(const Rgba* row, const Rgba* above) {
  switch (kFilter) {
    case image::RowFilter::none: return hn::Zero(kBytes);
    case image::RowFilter::sub: return load_pixels(row - 1);
    case image::RowFilter::up: return load_pixels(above);
    case image::RowFilter::average:
      return hn::AverageRound(load_pixels(row - 1), load_pixels(above)) -
             ((load_pixels(row - 1) ^ load_pixels(above)) & hn::Set(kBytes, 1));
    case image::RowFilter::paeth: break;
  }
  return predict_paeth(load_pixels(row - 1), load_pixels(above), load_pixels(above - 1));
}

HWY_INLINE void store_without_alpha(ByteVector pixels, std::uint8_t* output) {
  alignas(16) static constexpr std::uint8_t kColorBytes[16] = {0, 1, 2, 4, 5, 6, 8, 9, 10, 12, 13, 14};
  static constexpr std::int32_t kColorLanes[16] = {0, 1, 2, 4, 5, 6, 8, 9, 10, 12, 13, 14};
  const ByteVector packed_blocks = hn::TableLookupBytes(pixels, hn::LoadDup128(kBytes, kColorBytes));
  if (kLanes == 8) {
    // With AVX2, a second store is faster than a permutation across 128-bit lanes.
    const hn::Half<decltype(kBytes)> half_tag;
    hn::StoreU(hn::LowerHalf(half_tag, packed_blocks), half_tag, output);
    return hn::StoreU(hn::UpperHalf(half_tag, packed_blocks), half_tag, output + 12);
  }
  const auto lanes = hn::BitCast(kPixels, packed_blocks);
  const auto packed_pixels =
      kLanes == 4 ? lanes : hn::TableLookupLanes(lanes, hn::SetTableIndices(kPixels, kColorLanes));
  hn::StoreU(hn::BitCast(kBytes, packed_pixels), kBytes, output);
}

template <image::RowFilter kFilter>
void apply_filter(const Rgba* row, const Rgba* above, int pixel_count, int channel_count, std::uint8_t* output) {
  for (int x = 0; x < pixel_count; x += kLanes, output += kLanes * channel_count) {
    const ByteVector residuals = load_pixels(row + x) - predict_pixels<kFilter>(row + x, above + x);
    if (channel_count == 3) {
      store_without_alpha(residuals, output);
    } else {
      hn::StoreU(residuals, kBytes, output);
    }
  }
}

}  // namespace

void filter_pixels(const Rgba* row, const Rgba* above, int pixel_count, image::RowFilter filter, int channel_count,
                   std::uint8_t* output) {
  static constexpr std::array kFilters{apply_filter<image::RowFilter::none>, apply_filter<image::RowFilter::sub>,
                                       apply_filter<image::RowFilter::up>, apply_filter<image::RowFilter::average>,
                                       apply_filter<image::RowFilter::paeth>};
  kFilters[std::to_underlying(filter)](row, above, pixel_count, channel_count, output);
}

image::SegmentMask find_changed_segments(const Rgba* row, const Rgba* other_row, image::SegmentMask segments,
                                         const ScanlineLayout& layout) {
  const auto load_difference = [=](int x) HWY_ATTR {
    return hn::BitCast(kPixels, load_pixels(row + x) ^ load_pixels(other_row + x));
  };
  const int segment_width = layout.segments.get_segment_width();
  image::SegmentMask changed_mask = 0;
  for (; segments != 0; segments &= segments - 1) {
    const int segment = std::countr_zero(segments);
    const int right = std::min(segment * segment_width + segment_width, layout.size.width);
    int x = segment * segment_width - 1;
    auto difference = hn::Zero(kPixels);
    for (; x + kLanes <= right; x += kLanes) difference |= load_difference(x);
    difference |= hn::IfThenElseZero(hn::FirstN(kPixels, right - x), load_difference(x));
    changed_mask |= image::SegmentMask{!hn::AllTrue(kPixels, difference == hn::Zero(kPixels))} << segment;
  }
  return changed_mask;
}

std::uint64_t sum_absolute_residuals(std::span<const std::uint8_t> residuals) {
  const hn::Repartition<std::uint64_t, decltype(kBytes)> word_tag;
  auto sums = hn::Zero(word_tag);
  for (std::size_t i = 0; i < residuals.size(); i += hn::Lanes(kBytes)) {
    const auto is_in_range = hn::FirstN(kBytes, std::min(residuals.size() - i, hn::Lanes(kBytes)));
    const ByteVector values = hn::IfThenElseZero(is_in_range, hn::LoadU(kBytes, &residuals[i]));
    sums += hn::SumsOf8(hn::Min(values, hn::Zero(kBytes) - values));
  }
  return hn::GetLane(hn::SumOfLanes(word_tag, sums));
}

}  // namespace kadr::encode::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace kadr::encode {

HWY_EXPORT(filter_pixels);
HWY_EXPORT(find_changed_segments);
HWY_EXPORT(sum_absolute_residuals);

void filter_row(const image::DamagedBand& band, int y, image::SegmentMask segments, image::RowFilter filter,
                const ScanlineLayout& layout, std::uint8_t* scanline) {
  assert(segments == 0 || (y >= band.top && y < band.bottom && (segments & ~band.damage) == 0));
  scanline[0] = static_cast<std::uint8_t>(filter);
  const auto kernel = HWY_DYNAMIC_DISPATCH(filter_pixels);
  layout.segments.for_each_run(segments, [&](int left, int right) {
    kernel(band.get_row(y) + left, band.get_row(y - 1) + left, right - left, filter, layout.channel_count,
           scanline + layout.get_byte_offset(left));
  });
}

image::SegmentMask find_changed_segments(const Rgba* row, const Rgba* other_row, image::SegmentMask segments,
                                         const ScanlineLayout& layout) {
  return HWY_DYNAMIC_DISPATCH(find_changed_segments)(row, other_row, segments, layout);
}

std::uint64_t sum_absolute_residuals(std::span<const std::uint8_t> residuals) {
  return HWY_DYNAMIC_DISPATCH(sum_absolute_residuals)(residuals);
}

image::DamagedBand ImageBandReader::read_band(int top) {
  assert(top >= 0 && top < size_.height);
  const int bottom = std::min(top + image::kBandHeight, size_.height);
  const std::ptrdiff_t stride = size_.width + image::SegmentLayout::kAlignment;
  padded_rows_.resize(stride * (image::kBandHeight + 1) + 1);
  Rgba* const top_left = &padded_rows_[stride + 1];
  if (top == 0) std::fill_n(padded_rows_.begin(), stride, Rgba{});
  for (int y = std::max(top - 1, 0); y < bottom; ++y) {
    std::copy_n(get_row_(y), size_.width, top_left + (y - top) * stride);
  }
  return {top, bottom, image::SegmentLayout(size_.width).get_full_mask(), true, top_left, stride};
}

}  // namespace kadr::encode
#endif
