#include "image/decode/png_file.h"

#include <libdeflate.h>
#include <spng.h>

#include <algorithm>
#include <cassert>
#include <format>
#include <new>
#include <type_traits>
#include <utility>

#include "core/c_handle.h"
#include "image/decode/formats.h"
#include "image/decode/unfilter.h"
#include "image/png_chunks.h"
#include "image/read_image.h"

namespace kadr::image {
namespace {

constexpr std::size_t kPngColorTypeOffset = 9;
constexpr int kAncillaryBit = 0x20;
constexpr int kPngGrey = 0;
constexpr int kPngIndexed = 3;
constexpr std::string_view kMalformedPixelData = "the pixel data is malformed or does not match its checksum";

/// Returns 0 if PNG does not allow the combination of `color_type` and `bit_depth`.
int get_png_channel_count(int color_type, int bit_depth) {
  const bool is_byte_aligned = bit_depth == 8 || bit_depth == 16;
  const bool is_sub_byte = bit_depth == 1 || bit_depth == 2 || bit_depth == 4;
  switch (color_type) {
    case kPngGrey: return is_sub_byte || is_byte_aligned ? 1 : 0;
    case 2: return is_byte_aligned ? 3 : 0;
    case kPngIndexed: return is_sub_byte || bit_depth == 8 ? 1 : 0;
    case 4: return is_byte_aligned ? 2 : 0;
    case 6: return is_byte_aligned ? 4 : 0;
    default: return 0;
  }
}

struct PngChunk {
  std::string_view type;
  ByteSpan data;
  ByteSpan raw_bytes;  ///< Length, type, data and CRC.
};

/// Removes the first chunk from `input`. Returns nullopt if that chunk is truncated.
std::optional<PngChunk> take_png_chunk(ByteSpan& input) {
  constexpr std::size_t kOverheadSize = 12;  // Length, type and CRC.
  if (input.size() < kOverheadSize) return std::nullopt;
  const std::size_t length = load_big_endian_32(input.data());
  if (length > input.size() - kOverheadSize) return std::nullopt;
  const ByteSpan raw_bytes = std::exchange(input, input.subspan(kOverheadSize + length)).first(kOverheadSize + length);
  return PngChunk{view_as_text(raw_bytes.subspan(4, 4)), raw_bytes.subspan(kPngChunkDataOffset, length), raw_bytes};
}

}  // namespace

int inflate_zlib_stream(ByteSpan stream, std::span<std::uint8_t> output, std::size_t* output_size) {
  const CHandle<libdeflate_decompressor, libdeflate_free_decompressor> decompressor(libdeflate_alloc_decompressor());
  if (!decompressor) throw std::bad_alloc();
  return libdeflate_zlib_decompress(decompressor.get(), stream.data(), stream.size(), output.data(), output.size(),
                                    output_size);
}

std::optional<ByteSpan> find_png_chunk(ByteSpan content, std::string_view type, std::string_view end_type) {
  ByteSpan input = content.subspan(kPngSignature.size());
  while (const auto chunk = take_png_chunk(input)) {
    if (chunk->type == type) return chunk->data;
    if (chunk->type == end_type) break;
  }
  return std::nullopt;
}

bool is_grey_png(ByteSpan content) {
  constexpr int kColorBit = 2;
  const auto header = find_png_chunk(content, "IHDR", "IDAT");
  return header && header->size() > kPngColorTypeOffset && ((*header)[kPngColorTypeOffset] & kColorBit) == 0;
}

PngFile::PngFile(ByteSpan content, std::filesystem::path file) : file_(std::move(file)) {
  ByteSpan input = content.subspan(kPngSignature.size());
  for (std::string_view type; type != "IEND";) {
    const auto chunk = take_png_chunk(input);
    if (!chunk) throw make_truncation_error(file_, ImageFormat::png);
    type = chunk->type;
    if (libdeflate_crc32(0, &chunk->raw_bytes[4], 4 + chunk->data.size()) !=
        load_big_endian_32(chunk->raw_bytes.last(4).data())) {
      throw_decode_error(
          std::format("the chunk at byte {} does not match its checksum", chunk->raw_bytes.data() - content.data()));
    }
    read_chunk(type, chunk->data);
    if ((type[0] & kAncillaryBit) == 0 || type == "tRNS") decoder_chunks_.push_back(chunk->raw_bytes);
  }
  // Rejects a false size in the header before any allocation.
  if (get_filtered_size() > compressed_size_ * kMaxDeflateRatio)
    throw_decode_error("too little pixel data for the image size");
}

void PngFile::read_chunk(std::string_view type, ByteSpan data) {
  if (channel_count_ == 0) {
    if (type == "CgBI") throw_decode_error("the file uses Apple's CgBI variant");
    if (type != "IHDR") throw_decode_error("the first chunk is not IHDR");
    read_header(data);
  } else if (type == "IDAT") {
    idat_chunks_.push_back(data);
    compressed_size_ += data.size();
  } else if (type == "PLTE") {
    palette_size_ = static_cast<int>(data.size() / 3);
  } else if (type == "tRNS") {
    has_color_key_ = channel_count_ % 2 == 1;  // Ignored if there is an alpha channel.
  } else if (type == "fdAT") {
    throw make_animation_error(file_, ImageFormat::png);
  } else if ((type[0] & kAncillaryBit) == 0 && type != "IEND") {
    throw_decode_error("unexpected chunk " + quote_text(type));
  }
}

void PngFile::read_header(ByteSpan fields) {
  if (fields.size() != 13) throw_decode_error(std::format("IHDR has {} bytes instead of 13", fields.size()));
  size_ = {static_cast<int>(load_big_endian_32(fields.data())), static_cast<int>(load_big_endian_32(&fields[4]))};
  bit_depth_ = fields[8];
  const int color_type = fields[kPngColorTypeOffset];
  channel_count_ = get_png_channel_count(color_type, bit_depth_);
  is_indexed_ = color_type == kPngIndexed;
  is_interlaced_ = fields[12] == 1;
  if (size_.get_area() == 0) throw_decode_error("the width or height is 0");
  if (channel_count_ == 0)
    throw_decode_error(std::format("colour type {} with bit depth {} is invalid", color_type, bit_depth_));
  if (fields[10] != 0 || fields[11] != 0 || fields[12] > 1)
    throw_decode_error("IHDR has an unknown compression, filter or interlace method");
}

std::size_t PngFile::get_filtered_size() const {
  return size_.height * (1 + (static_cast<std::size_t>(size_.width) * channel_count_ * bit_depth_ + 7) / 8);
}

void PngFile::inflate_pixel_data(std::span<std::uint8_t> filtered_rows) const {
  ByteSpan stream = idat_chunks_.front();
  Bytes joined_chunks;
  if (idat_chunks_.size() > 1) {
    joined_chunks.reserve(compressed_size_);
    for (const ByteSpan chunk : idat_chunks_) joined_chunks.append_range(chunk);
    stream = joined_chunks;
  }
  switch (inflate_zlib_stream(stream, filtered_rows)) {
    case LIBDEFLATE_SUCCESS: return;
    case LIBDEFLATE_SHORT_OUTPUT: throw_decode_error("too little pixel data for the image size");
    case LIBDEFLATE_INSUFFICIENT_SPACE: throw_decode_error("too much pixel data for the image size");
    default: throw_decode_error(kMalformedPixelData);
  }
}

template <typename Pixel>
Bitmap<Pixel> PngFile::decode_pixels() const {
  // Other chunks are omitted, since libspng would inflate and store all compressed text.
  Bytes png(std::from_range, kPngSignature);
  for (const ByteSpan chunk : decoder_chunks_) png.append_range(chunk);
  Bitmap<Pixel> image(size_);
  decode_with_spng(png, std::as_writable_bytes(image.get_pixels()),
                   std::is_same_v<Pixel, Rgba> ? SPNG_FMT_RGBA8 : SPNG_FMT_RGBA16);
  if (is_indexed_ && palette_size_ < 1 << bit_depth_) verify_palette_indices(png);
  return image;
}

template RgbaImage PngFile::decode_pixels() const;
template Rgba16Image PngFile::decode_pixels() const;

void PngFile::decode_with_spng(ByteSpan png, std::span<std::byte> output, int format) const {
  const CHandle<spng_ctx, spng_ctx_free> context(spng_ctx_new(0));
  if (!context) throw std::bad_alloc();
  spng_set_png_buffer(context.get(), png.data(), png.size());
  const int status = spng_decode_image(context.get(), output.data(), output.size(), format,
                                       format == SPNG_FMT_RAW ? 0 : SPNG_DECODE_TRNS);
  if (status == SPNG_EMEM) throw std::bad_alloc();
  if (status == SPNG_EIDAT_STREAM) throw_decode_error(kMalformedPixelData);
  if (status != SPNG_OK) throw_decode_error(spng_strerror(status));
  if (spng_trns transparency; has_color_key_ && spng_get_trns(context.get(), &transparency) != SPNG_OK) {
    throw_decode_error("the tRNS chunk has an invalid length or position");
  }
}

/// libspng decodes an out-of-range palette index as black.
void PngFile::verify_palette_indices(ByteSpan png) const {
  const std::size_t stride = (size_.width * bit_depth_ + 7) / 8;
  Bytes indices(stride * size_.height);
  decode_with_spng(png, std::as_writable_bytes(std::span(indices)), SPNG_FMT_RAW);
  for (std::size_t row_offset = 0; row_offset < indices.size(); row_offset += stride) {
    for (int bit_offset = 0; bit_offset < size_.width * bit_depth_; bit_offset += bit_depth_) {
      const int index = (indices[row_offset + bit_offset / 8] << bit_offset % 8 & 0xff) >> (8 - bit_depth_);
      if (index >= palette_size_) throw make_palette_index_error(file_, ImageFormat::png, index, palette_size_);
    }
  }
}

RgbaImage PngFile::decode_fast(RgbaImage reusable_image) const {
  assert(can_decode_fast());
  // Page faults cost as much as unfiltering, so one buffer holds both input and output. The filtered rows are at its
  // end, and the pixels, written from its start, never overwrite an unread row.
  const std::size_t size = get_filtered_size();
  std::vector<Rgba> buffer = reusable_image.release_pixels();
  const std::size_t buffer_size = std::max(size_.get_area(), size / sizeof(Rgba) + 1);
  reserve_pixels(buffer, buffer_size);
  buffer.resize(buffer_size);
  const std::span filtered_rows(reinterpret_cast<std::uint8_t*>(buffer.data() + buffer.size()) - size, size);
  inflate_pixel_data(filtered_rows);

  for (std::size_t row_offset = 0; row_offset < size; row_offset += size / size_.height) {
    if (filtered_rows[row_offset] > std::to_underlying(RowFilter::paeth))
      throw_decode_error(std::format("unknown filter type {}", filtered_rows[row_offset]));
  }
  unfilter_rows(filtered_rows.data(), size_, channel_count_, buffer.data());
  return RgbaImage::from_pixels(size_, std::move(buffer));
}

void PngFile::throw_decode_error(std::string_view detail) const {
  throw make_decode_error(file_, ImageFormat::png, detail);
}

}  // namespace kadr::image
