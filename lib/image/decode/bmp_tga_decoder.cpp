#include <stb/stb_image.h>

#include <algorithm>
#include <cstdlib>
#include <new>
#include <utility>
#include <vector>

#include "core/c_handle.h"
#include "image/decode/decoders.h"
#include "image/decode/orientation.h"

namespace kadr::image {
namespace {

/// Input callbacks that detect reads past the end of the file, for which stb_image substitutes zeros.
struct CheckedInput {
  ByteSpan remaining_bytes;
  const char* read_ahead_buffer = nullptr;
  bool is_truncated = false;

  ByteSpan take_bytes(std::size_t byte_count) {
    byte_count = std::min(byte_count, remaining_bytes.size());
    return std::exchange(remaining_bytes, remaining_bytes.subspan(byte_count)).first(byte_count);
  }

  static int read_bytes(void* user_data, char* output, int byte_count) {
    auto& input = *static_cast<CheckedInput*>(user_data);
    if (input.read_ahead_buffer == nullptr) input.read_ahead_buffer = output;
    const ByteSpan bytes = input.take_bytes(byte_count);
    std::ranges::copy(bytes, output);
    // A read-ahead needs only one byte; any other read needs all `byte_count` bytes.
    const int required_count = output == input.read_ahead_buffer ? 1 : byte_count;
    if (std::ssize(bytes) < required_count) input.is_truncated = true;
    return static_cast<int>(bytes.size());
  }

  static void skip_bytes(void* user_data, int byte_count) {
    auto& input = *static_cast<CheckedInput*>(user_data);
    if (std::ssize(input.take_bytes(byte_count)) < byte_count) input.is_truncated = true;
  }

  static int is_at_end(void* user_data) {
    return static_cast<CheckedInput*>(user_data)->remaining_bytes.empty() ? 1 : 0;
  }
};

/// Whether the header declares more pixels than `content` can encode. Decoding would allocate up to 1 GiB first.
bool is_too_short_for_dimensions(ByteSpan content) {
  constexpr std::size_t kMaxPixelsPerByte = 1024;  // Far above the ratio of run-length encoding.
  const PixelSize size = read_size_with_stb(content).value_or(PixelSize{});
  return static_cast<std::size_t>(std::llabs(1LL * size.width * size.height)) > kMaxPixelsPerByte * content.size();
}

/// Throws if stb_image fails or reads past the end of `content`.
RgbaImage decode_with_stb(ByteSpan content, ImageFormat format, const std::filesystem::path& file) {
  static constexpr stbi_io_callbacks kCallbacks{CheckedInput::read_bytes, CheckedInput::skip_bytes,
                                                CheckedInput::is_at_end};
  if (is_too_short_for_dimensions(content)) throw make_truncation_error(file, format);
  CheckedInput input{content};
  PixelSize size;
  const CHandle<void, stbi_image_free> pixel_buffer(
      stbi_load_from_callbacks(&kCallbacks, &input, &size.width, &size.height, nullptr, STBI_rgb_alpha));

  if (input.is_truncated) throw make_truncation_error(file, format);
  if (!pixel_buffer) {
    const std::string_view reason = stbi_failure_reason() != nullptr ? stbi_failure_reason() : "";
    if (reason == "outofmem") throw std::bad_alloc();
    throw make_decode_error(file, format, escape_control_characters(reason));
  }
  if (size.width <= 0 || size.height <= 0) throw make_decode_error(file, format, "the width or height is 0");
  const auto* const pixels = static_cast<const Rgba*>(pixel_buffer.get());
  return RgbaImage::from_pixels(size, std::vector<Rgba>(pixels, pixels + size.get_area()));
}

struct BmpHeader {
  explicit BmpHeader(ByteSpan content)
      : pixel_offset(read_little_endian(content, 10, 4)),
        palette_offset(kBmpInfoHeaderOffset + read_little_endian(content, kBmpInfoHeaderOffset, 4)),
        is_os2(palette_offset == kBmpInfoHeaderOffset + 12),
        bit_depth(read_little_endian(content, is_os2 ? 24 : 28, 2)),
        compression(is_os2 ? 0 : read_little_endian(content, 30, 4)),
        used_color_count(is_os2 ? 0 : read_little_endian(content, 46, 4)) {}

  std::size_t get_entry_size() const { return is_os2 ? 3 : 4; }

  std::size_t get_palette_size() const {
    const std::size_t capacity = (std::max(pixel_offset, palette_offset) - palette_offset) / get_entry_size();
    return used_color_count == 0 ? capacity : std::min(capacity, used_color_count);
  }

  std::size_t pixel_offset;
  std::size_t palette_offset;
  bool is_os2;
  std::size_t bit_depth;
  std::size_t compression;
  std::size_t used_color_count;  ///< 0 means that all entries are used.
};

/// stb_image accepts an out-of-range palette index, and drops the last four palette entries of an OS/2 BMP.
RgbaImage decode_indexed_bmp(ByteSpan content, const BmpHeader& header, const std::filesystem::path& file) {
  if (content.size() < header.pixel_offset) throw make_truncation_error(file, ImageFormat::bmp);
  const PixelSize header_size = read_size_with_stb(content).value_or(PixelSize{});
  const bool is_top_down = header_size.height < 0;
  const PixelSize size{header_size.width, std::abs(header_size.height)};
  if (size.width <= 0 || size.height == 0) throw make_decode_error(file, ImageFormat::bmp, "the header is malformed");
  const std::size_t stride = (size.width * header.bit_depth + 31) / 32 * 4;
  if (content.size() < header.pixel_offset + stride * size.height) throw make_truncation_error(file, ImageFormat::bmp);

  const std::size_t color_count = header.get_palette_size();
  RgbaImage image(size);
  for (int y = 0; y < size.height; ++y) {
    const ByteSpan row = content.subspan(header.pixel_offset + stride * (is_top_down ? y : size.height - 1 - y));
    std::size_t bit_offset = 0;
    for (Rgba& pixel : image.get_row(y)) {
      const std::size_t index = (row[bit_offset / 8] << bit_offset % 8 & 0xff) >> (8 - header.bit_depth);
      if (index >= color_count) throw make_palette_index_error(file, ImageFormat::bmp, index, color_count);
      const ByteSpan bgr = content.subspan(header.palette_offset + index * header.get_entry_size());
      pixel = {bgr[2], bgr[1], bgr[0], 255};
      bit_offset += header.bit_depth;
    }
  }
  return image;
}

/// Throws for an out-of-range palette index. Decoding the pixels as greyscale without the palette yields the indices.
void verify_tga_indices(ByteSpan content, const std::filesystem::path& file) {
  constexpr std::size_t kHeaderBytes = 18;
  constexpr int kIndexedToGrey = 2;
  if (content.size() < kHeaderBytes || content[1] == 0) return;
  if (read_little_endian(content, 3, 2) != 0)
    throw make_decode_error(file, ImageFormat::tga, "the palette does not start at index 0");
  const std::size_t color_count = read_little_endian(content, 5, 2);
  const std::size_t pixel_offset = kHeaderBytes + content[0] + color_count * ((content[7] + 7) / 8);
  if (content.size() < pixel_offset) throw make_truncation_error(file, ImageFormat::tga);

  Bytes grey_file(content.begin() + pixel_offset - kHeaderBytes, content.end());
  std::copy_n(content.begin(), kHeaderBytes, grey_file.begin());
  grey_file[0] = grey_file[1] = 0;
  grey_file[2] += kIndexedToGrey;
  const bool has_high_byte = content[16] == 16;
  const RgbaImage index_image = decode_with_stb(grey_file, ImageFormat::tga, file);
  for (const Rgba pixel : index_image.get_pixels()) {
    const std::size_t index = has_high_byte ? pixel.a << 8 | pixel.r : pixel.r;
    if (index >= color_count) throw make_palette_index_error(file, ImageFormat::tga, index, color_count);
  }
}

}  // namespace

std::optional<PixelSize> read_size_with_stb(ByteSpan content) {
  PixelSize size;
  const bool is_recognized =
      !content.empty() && stbi_info_from_memory(content.data(), content.size(), &size.width, &size.height, nullptr);
  return is_recognized ? std::optional(size) : std::nullopt;
}

RgbaImage decode_bmp(ByteSpan content, const std::filesystem::path& file) {
  const BmpHeader header(content);
  const bool is_indexed =
      header.compression == 0 && (header.bit_depth == 1 || header.bit_depth == 4 || header.bit_depth == 8);
  return is_indexed ? decode_indexed_bmp(content, header, file) : decode_with_stb(content, ImageFormat::bmp, file);
}

RgbaImage decode_tga(ByteSpan content, const std::filesystem::path& file) {
  constexpr std::size_t kDescriptorOffset = 17;
  constexpr int kRightToLeft = 0x10;  // stb_image ignores this flag.
  verify_tga_indices(content, file);
  const bool is_flipped = (read_little_endian(content, kDescriptorOffset, 1) & kRightToLeft) != 0;
  return apply_orientation(decode_with_stb(content, ImageFormat::tga, file), {.flip_horizontally = is_flipped});
}

}  // namespace kadr::image
