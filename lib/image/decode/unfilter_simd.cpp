// Each pixel depends on its left neighbour, so a row cannot be split across lanes. Instead, each lane processes one
// row, one pixel behind the row above, as a diagonal wavefront of four pixels.
#include <algorithm>
#include <array>
#include <cassert>
#include <cstdlib>
#include <cstring>
#include <vector>

#include "image/decode/unfilter.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "image/decode/unfilter_simd.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace kadr::image::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

constexpr int kBandRowCount = 4;
constexpr int kPixelBytes = sizeof(Rgba);

/// kBandRowCount rows of 4-byte pixels, below the reconstructed row -1. Margins let the wavefront pass both ends.
class Band {
 public:
  explicit Band(int width) : stride_((width + 2 * kMargin) * kPixelBytes), bytes_(stride_ * (1 + kBandRowCount)) {}

  std::uint8_t* get_row(int y) { return &bytes_[(y + 1) * stride_ + kMargin * kPixelBytes]; }

  std::array<RowFilter, kBandRowCount> filters{};

 private:
  static constexpr int kMargin = 2 * kBandRowCount;

  std::size_t stride_;
  std::vector<std::uint8_t> bytes_;
};

#if HWY_TARGET == HWY_SCALAR

int predict_sample(RowFilter filter, int left, int up, int upper_left) {
  if (filter == RowFilter::none) return 0;
  if (filter == RowFilter::left) return left;
  if (filter == RowFilter::up) return up;
  if (filter == RowFilter::average) return (left + up) / 2;
  const int estimate = left + up - upper_left;
  return std::min({left, up, upper_left},
                  [=](int p, int q) { return std::abs(estimate - p) < std::abs(estimate - q); });
}

void unfilter_band(Band& band, int width, bool is_opaque) {
  for (int y = 0; y < kBandRowCount; ++y) {
    std::uint8_t* const row = band.get_row(y);
    const std::uint8_t* const above = band.get_row(y - 1);
    for (int i = 0; i < width * kPixelBytes; ++i) {
      row[i] += predict_sample(band.filters[y], row[i - kPixelBytes], above[i], above[i - kPixelBytes]);
      if (is_opaque && i % kPixelBytes == 3) row[i] = 255;
    }
  }
}

#else

using ByteTag = hn::FixedTag<std::uint8_t, 16>;
using PixelQuad = hn::Vec<ByteTag>;  ///< Four pixels.

/// Returns a mask of the lanes whose row uses `first_filter` or `second_filter`.
PixelQuad make_filter_mask(const Band& band, RowFilter first_filter, RowFilter second_filter) {
  std::array<std::uint32_t, kBandRowCount> lanes{};
  for (int y = 0; y < kBandRowCount; ++y)
    lanes[y] = band.filters[y] == first_filter || band.filters[y] == second_filter ? ~0U : 0;
  return hn::LoadU(ByteTag(), reinterpret_cast<const std::uint8_t*>(lanes.data()));
}

template <typename Lane>
HWY_INLINE void interleave_lanes(PixelQuad& first, PixelQuad& second) {
  const hn::Repartition<Lane, ByteTag> lanes;
  const auto p = hn::BitCast(lanes, first);
  const auto q = hn::BitCast(lanes, second);
  first = hn::BitCast(ByteTag(), hn::InterleaveLower(lanes, p, q));
  second = hn::BitCast(ByteTag(), hn::InterleaveUpper(lanes, p, q));
}

HWY_INLINE void transpose_pixels(PixelQuad& p, PixelQuad& q, PixelQuad& r, PixelQuad& s) {
  interleave_lanes<std::uint32_t>(p, q);
  interleave_lanes<std::uint32_t>(r, s);
  interleave_lanes<std::uint64_t>(p, r);
  interleave_lanes<std::uint64_t>(q, s);
  const PixelQuad previous_q = q;
  q = r;
  r = previous_q;
}

/// The Paeth predictor in 8 bits: `upper_left` is selected only in the middle third between `left` and `up`.
HWY_INLINE PixelQuad predict_paeth(PixelQuad left, PixelQuad up, PixelQuad upper_left) {
  const PixelQuad low = hn::Min(left, up);
  const PixelQuad high = hn::Max(left, up);
  const PixelQuad low_distance = hn::SaturatedSub(upper_left, low);
  const PixelQuad high_distance = hn::SaturatedSub(high, upper_left);
  const PixelQuad zero = hn::Zero(ByteTag());
  const auto is_near_low = hn::Eq(hn::SaturatedSub(low_distance, hn::SaturatedSub(high_distance, low_distance)), zero);
  const auto is_near_high =
      hn::Eq(hn::SaturatedSub(high_distance, hn::SaturatedSub(low_distance, high_distance)), zero);
  return hn::IfThenElse(is_near_low, high, hn::IfThenElse(is_near_high, low, upper_left));
}

/// `kHasMixedFilters` is false if every row uses the Paeth filter.
template <bool kHasMixedFilters>
void unfilter_wavefront(Band& band, int width, bool is_opaque) {
  const ByteTag byte_tag;
  const hn::Repartition<std::uint32_t, ByteTag> pixel_tag;
  const PixelQuad left_mask = make_filter_mask(band, RowFilter::sub, RowFilter::paeth);
  const PixelQuad up_mask = make_filter_mask(band, RowFilter::up, RowFilter::paeth);
  const PixelQuad average_mask = make_filter_mask(band, RowFilter::average, RowFilter::average);
  const PixelQuad alpha = hn::BitCast(byte_tag, hn::Set(pixel_tag, is_opaque ? 0xff000000 : 0));

  PixelQuad left = hn::Zero(byte_tag);
  PixelQuad upper_left = hn::Zero(byte_tag);
  const auto advance_wavefront = [&](PixelQuad& diagonal, const std::uint8_t* pixel_above) HWY_ATTR {
    std::uint32_t above = 0;
    std::memcpy(&above, pixel_above, sizeof above);
    const PixelQuad up =
        hn::CombineShiftRightBytes<12>(byte_tag, left, hn::BitCast(byte_tag, hn::Set(pixel_tag, above)));
    if constexpr (kHasMixedFilters) {
      // The None, Sub and Up filters equal Paeth with the unused neighbours set to 0.
      const PixelQuad rounding_bit = hn::And(hn::Xor(left, up), hn::Set(byte_tag, 1));
      const PixelQuad average = hn::And(hn::Sub(hn::AverageRound(left, up), rounding_bit), average_mask);
      const PixelQuad masked_upper_left = hn::And(upper_left, hn::And(left_mask, up_mask));
      left = hn::Add(hn::Add(diagonal, average),
                     predict_paeth(hn::And(left, left_mask), hn::And(up, up_mask), masked_upper_left));
    } else {
      left = hn::Add(diagonal, predict_paeth(left, up, upper_left));
    }
    upper_left = up;
    diagonal = hn::Or(left, alpha);
  };

  const std::uint8_t* const above = band.get_row(-1);
  std::array<std::uint8_t*, kBandRowCount> rows{};
  for (int y = 0; y < kBandRowCount; ++y) rows[y] = band.get_row(y) - y * kPixelBytes;
  for (int offset = 0; offset < (width + kBandRowCount - 1) * kPixelBytes; offset += 4 * kPixelBytes) {
    PixelQuad p = hn::LoadU(byte_tag, rows[0] + offset);
    PixelQuad q = hn::LoadU(byte_tag, rows[1] + offset);
    PixelQuad r = hn::LoadU(byte_tag, rows[2] + offset);
    PixelQuad s = hn::LoadU(byte_tag, rows[3] + offset);
    transpose_pixels(p, q, r, s);
    advance_wavefront(p, above + offset);
    advance_wavefront(q, above + offset + kPixelBytes);
    advance_wavefront(r, above + offset + 2 * kPixelBytes);
    advance_wavefront(s, above + offset + 3 * kPixelBytes);
    transpose_pixels(p, q, r, s);
    hn::StoreU(p, byte_tag, rows[0] + offset);
    hn::StoreU(q, byte_tag, rows[1] + offset);
    hn::StoreU(r, byte_tag, rows[2] + offset);
    hn::StoreU(s, byte_tag, rows[3] + offset);
  }
}

void unfilter_band(Band& band, int width, bool is_opaque) {
  if (std::ranges::count(band.filters, RowFilter::paeth) == kBandRowCount) {
    unfilter_wavefront<false>(band, width, is_opaque);
  } else {
    unfilter_wavefront<true>(band, width, is_opaque);
  }
}

#endif

/// Expands RGB samples to 4 bytes per pixel. The fourth byte is unspecified.
void expand_rgb_row(const std::uint8_t* samples, int width, std::uint8_t* row) {
  int x = 0;
#if HWY_TARGET != HWY_SCALAR
  static constexpr std::uint8_t kShuffleIndices[16] = {0, 1, 2, 0, 3, 4, 5, 0, 6, 7, 8, 0, 9, 10, 11, 0};
  const PixelQuad shuffle_indices = hn::LoadU(ByteTag(), kShuffleIndices);
  for (; 3 * x + 16 <= 3 * width; x += 4) {
    hn::StoreU(hn::TableLookupBytes(hn::LoadU(ByteTag(), samples + 3 * x), shuffle_indices), ByteTag(), row + 4 * x);
  }
#endif
  for (; x < width; ++x) std::memcpy(row + 4 * x, samples + 3 * x, 3);
}

}  // namespace

void unfilter_by_bands(const std::uint8_t* filtered_rows, PixelSize size, int channel_count, Rgba* pixels) {
  const std::size_t row_bytes = size.width * sizeof(Rgba);
  const bool is_opaque = channel_count == 3;
  Band band(size.width);
  for (int top = 0; top < size.height; top += kBandRowCount) {
    const int row_count = std::min(kBandRowCount, size.height - top);
    for (int y = 0; y < row_count; ++y, filtered_rows += 1 + size.width * channel_count) {
      band.filters[y] = static_cast<RowFilter>(filtered_rows[0]);
      if (is_opaque) {
        expand_rgb_row(filtered_rows + 1, size.width, band.get_row(y));
      } else {
        std::memcpy(band.get_row(y), filtered_rows + 1, row_bytes);
      }
    }
    unfilter_band(band, size.width, is_opaque);
    for (int y = 0; y < row_count; ++y, pixels += size.width) std::memcpy(pixels, band.get_row(y), row_bytes);
    std::memcpy(band.get_row(-1), band.get_row(kBandRowCount - 1), row_bytes);
  }
}

}  // namespace kadr::image::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace kadr::image {

HWY_EXPORT(unfilter_by_bands);

void unfilter_rows(const std::uint8_t* filtered_rows, PixelSize size, int channel_count, Rgba* pixels) {
  assert(channel_count == 3 || channel_count == 4);
  HWY_DYNAMIC_DISPATCH(unfilter_by_bands)(filtered_rows, size, channel_count, pixels);
}

}  // namespace kadr::image
#endif
