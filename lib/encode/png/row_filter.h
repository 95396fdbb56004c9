#pragma once

#include <algorithm>
#include <functional>
#include <span>
#include <vector>

#include "image/bitmap.h"
#include "image/damage.h"
#include "image/png_chunks.h"

namespace kadr::encode {

/// The layout of a PNG scanline: a filter type byte, then the filtered pixels.
struct ScanlineLayout {
  ScanlineLayout(PixelSize image_size, bool is_opaque)
      : size(image_size), channel_count(is_opaque ? 3 : 4), segments(size.width) {}

  std::size_t get_byte_offset(int x) const { return 1 + static_cast<std::size_t>(x) * channel_count; }
  std::size_t get_scanline_size() const { return get_byte_offset(size.width); }
  /// The segments that overlap bytes [`begin`, `end`). The filter type byte belongs to the first segment.
  image::SegmentMask get_segment_mask(std::size_t begin, std::size_t end) const {
    const auto get_pixel_x = [this](std::size_t offset) {
      return std::max(static_cast<int>(offset) - 1, 0) / channel_count;
    };
    return segments.get_range_mask(get_pixel_x(begin), get_pixel_x(end - 1) + 1);
  }

  PixelSize size;
  int channel_count;
  image::SegmentLayout segments;
};

/// Writes the filter type byte and `segments` of row `y` to their offsets in `scanline`.
/// Overwrites up to `kOverrunBytes` after each run of segments.
void filter_row(const image::DamagedBand& band, int y, image::SegmentMask segments, image::RowFilter filter,
                const ScanlineLayout& layout, std::uint8_t* scanline);

/// The subset of `segments` in which the rows differ, including the pixel left of each segment, which a filter reads.
/// Both rows must be padded like a DamagedBand's.
image::SegmentMask find_changed_segments(const Rgba* row, const Rgba* other_row, image::SegmentMask segments,
                                         const ScanlineLayout& layout);

/// The sum of the absolute values of `residuals` as signed bytes: the usual PNG filter selection heuristic.
std::uint64_t sum_absolute_residuals(std::span<const std::uint8_t> residuals);

/// Copies the rows of an image into padded, fully damaged bands.
class ImageBandReader {
 public:
  using RowGetter = std::function<const Rgba*(int y)>;

  ImageBandReader(PixelSize size, RowGetter get_row) : size_(size), get_row_(std::move(get_row)) {}
  explicit ImageBandReader(const image::RgbaImage& pixels)
      : ImageBandReader(pixels.get_size(), [&pixels](int y) { return pixels.get_row(y).data(); }) {}

  /// The band that starts at row `top`. Its pixels are valid until the next call.
  image::DamagedBand read_band(int top);

 private:
  PixelSize size_;
  RowGetter get_row_;
  std::vector<Rgba> padded_rows_;
};

}  // namespace kadr::encode
