#pragma once

#include <filesystem>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "core/bytes.h"
#include "image/bitmap.h"

namespace kadr::image {

inline constexpr std::size_t kMaxDeflateRatio = 1032;

/// Returns a `libdeflate_result`. If `output_size` is null, the stream must fill `output` exactly.
int inflate_zlib_stream(ByteSpan stream, std::span<std::uint8_t> output, std::size_t* output_size = nullptr);

/// Returns the data of the first chunk of `type` that precedes every chunk of `end_type`. Verifies no CRC.
std::optional<ByteSpan> find_png_chunk(ByteSpan content, std::string_view type, std::string_view end_type);

bool is_grey_png(ByteSpan content);

/// A non-animated PNG whose chunks are complete and match their CRCs. `content` must outlive it.
class PngFile {
 public:
  /// `content` has passed `inspect_image_header`.
  PngFile(ByteSpan content, std::filesystem::path file);

  PixelSize get_size() const { return size_; }

  /// Whether this is 8-bit RGB or RGBA without interlacing or a colour key, which is what renderers write.
  bool can_decode_fast() const { return bit_depth_ == 8 && channel_count_ >= 3 && !is_interlaced_ && !has_color_key_; }

  /// Requires `can_decode_fast()`. Reuses the memory of `reusable_image`.
  RgbaImage decode_fast(RgbaImage reusable_image) const;

  /// Decodes any PNG to `Rgba` or `Rgba16` with libspng.
  template <typename Pixel>
  Bitmap<Pixel> decode_pixels() const;

 private:
  void read_chunk(std::string_view type, ByteSpan data);
  void read_header(ByteSpan fields);
  /// Returns the size of the inflated pixel data, or a lower bound if the file is interlaced.
  std::size_t get_filtered_size() const;
  void inflate_pixel_data(std::span<std::uint8_t> filtered_rows) const;
  void decode_with_spng(ByteSpan png, std::span<std::byte> output, int format) const;
  void verify_palette_indices(ByteSpan png) const;
  [[noreturn]] void throw_decode_error(std::string_view detail) const;

  std::filesystem::path file_;
  PixelSize size_;
  int bit_depth_ = 0;
  int channel_count_ = 0;
  bool is_interlaced_ = false;
  bool has_color_key_ = false;
  bool is_indexed_ = false;
  int palette_size_ = 0;
  std::vector<ByteSpan> decoder_chunks_;  ///< The critical chunks and tRNS, with length, type and CRC.
  std::vector<ByteSpan> idat_chunks_;
  std::size_t compressed_size_ = 0;
};

}  // namespace kadr::image
