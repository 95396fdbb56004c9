#include "encode/png/small_png.h"

#include <libdeflate.h>

#include <algorithm>
#include <memory>
#include <utility>

#include "core/c_handle.h"
#include "encode/png/bit_writer.h"
#include "encode/png/fast_png.h"
#include "encode/png/row_filter.h"

namespace kadr::encode {
namespace {

/// Filters each row with the filter that minimizes its residual.
Bytes filter_rows_adaptively(const image::RgbaImage& pixels, const ScanlineLayout& layout) {
  const std::size_t row_bytes = layout.get_scanline_size();
  Bytes rows(pixels.get_height() * row_bytes + kOverrunBytes);
  ImageBandReader bands(pixels);
  for (int top = 0; top < pixels.get_height(); top += image::kBandHeight) {
    const image::DamagedBand band = bands.read_band(top);
    for (int y = top; y < band.bottom; ++y) {
      std::uint8_t* const row = &rows[y * row_bytes];
      const auto apply_filter = [&](image::RowFilter filter) {
        filter_row(band, y, band.damage, filter, layout, row);
        return std::pair(sum_absolute_residuals({row + 1, row_bytes - 1}), filter);
      };
      const auto best = std::min({apply_filter(image::RowFilter::none), apply_filter(image::RowFilter::sub),
                                  apply_filter(image::RowFilter::up), apply_filter(image::RowFilter::average),
                                  apply_filter(image::RowFilter::paeth)});
      if (best.second != image::RowFilter::paeth) filter_row(band, y, band.damage, best.second, layout, row);
    }
  }
  rows.resize(rows.size() - kOverrunBytes);
  return rows;
}

Bytes deflate_rows(int level, const Bytes& rows) {
  const CHandle<libdeflate_compressor, libdeflate_free_compressor> compressor(libdeflate_alloc_compressor(level));
  if (!compressor) throw std::bad_alloc();
  const std::size_t capacity = libdeflate_zlib_compress_bound(compressor.get(), rows.size());
  const auto stream = std::make_unique_for_overwrite<std::uint8_t[]>(capacity);
  return {stream.get(),
          stream.get() + libdeflate_zlib_compress(compressor.get(), rows.data(), rows.size(), stream.get(), capacity)};
}

Bytes compress_with_libdeflate(const image::RgbaImage& pixels, bool is_opaque) {
  const Bytes rows = filter_rows_adaptively(pixels, ScanlineLayout(pixels.get_size(), is_opaque));
  // On highly repetitive data, a deeper search is fast and saves the most.
  constexpr std::size_t kRepetitiveRatio = 100;
  const Bytes stream = deflate_rows(7, rows);
  return stream.size() * kRepetitiveRatio < rows.size() ? deflate_rows(8, rows) : stream;
}

Bytes compress_with_frame_encoder(const image::RgbaImage& pixels, bool is_opaque) {
  const Bytes file = encode_fast_png(pixels, is_opaque, MatchStrategy::matches);
  return {std::from_range, image::find_first_image_data(file)};
}

/// In painted images, libdeflate spends most of its time on short matches that cost more bits than they save. Sample
/// strips of a large image detect that case, if they predict `frame_encoder_size`.
bool should_try_libdeflate(const image::RgbaImage& pixels, bool is_opaque, std::size_t frame_encoder_size) {
  constexpr int kStripHeight = 8;
  constexpr int kStripSpacing = 16 * kStripHeight;
  const int strip_count = pixels.get_height() / kStripSpacing;
  if (strip_count < 4) return true;
  const image::RgbaImage sample =
      image::RgbaImage::from_rows({pixels.get_width(), strip_count * kStripHeight}, [&](int y) {
        return pixels.get_row((2 * (y / kStripHeight) + 1) * pixels.get_height() / (2 * strip_count) + y % kStripHeight)
            .data();
      });
  const auto sample_size = static_cast<double>(compress_with_frame_encoder(sample, is_opaque).size());
  // Strips compress slightly worse than the image, because each starts at a discontinuity.
  const double prediction_ratio = sample_size * pixels.get_height() / sample.get_height() / frame_encoder_size;
  return prediction_ratio < 0.9 || prediction_ratio > 1.4 ||
         compress_with_libdeflate(sample, is_opaque).size() < 0.99 * sample_size;
}

}  // namespace

Bytes deflate_image(const image::RgbaImage& pixels, bool is_opaque) {
  Bytes frame_encoder_stream = compress_with_frame_encoder(pixels, is_opaque);
  if (!should_try_libdeflate(pixels, is_opaque, frame_encoder_stream.size())) return frame_encoder_stream;
  Bytes libdeflate_stream = compress_with_libdeflate(pixels, is_opaque);
  return std::move(libdeflate_stream.size() < frame_encoder_stream.size() ? libdeflate_stream : frame_encoder_stream);
}

Bytes encode_small_png(const image::RgbaImage& pixels, bool is_opaque, const std::optional<Fingerprint>& fingerprint) {
  Bytes file =
      image::encode_png_header({.size = pixels.get_size(), .is_opaque = is_opaque, .fingerprint = fingerprint});
  image::append_png_chunk(file, "IDAT", deflate_image(pixels, is_opaque));
  image::append_png_chunk(file, "IEND", {});
  return file;
}

}  // namespace kadr::encode
