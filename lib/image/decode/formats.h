#pragma once

#include <cstdint>
#include <filesystem>
#include <string_view>

#include "core/bytes.h"
#include "core/error.h"

namespace kadr::image {

enum class ImageFormat : std::uint8_t { png, jpeg, bmp, gif, psd, tga };

inline constexpr std::string_view kPsdSignature = "8BPS";
inline constexpr std::size_t kBmpInfoHeaderOffset = 14;

/// Bytes past the end of `content` are read as 0.
std::uint32_t read_little_endian(ByteSpan content, std::size_t offset, std::size_t byte_count);

/// Whether `content`, the start of a file, has the signature of a format that kadr decodes or can name in an error
/// (such as WebP, SVG or PDF), or a plausible TGA header. Text can match a short signature such as "BM".
bool has_image_signature(ByteSpan content);

/// Detects the format from the start of a file. Throws for an unsupported format or oversized dimensions.
ImageFormat inspect_image_header(ByteSpan content, const std::filesystem::path& file);

Error make_decode_error(const std::filesystem::path& file, ImageFormat format, std::string_view detail);
Error make_palette_index_error(const std::filesystem::path& file, ImageFormat format, std::size_t index,
                               std::size_t color_count);
Error make_truncation_error(const std::filesystem::path& file, ImageFormat format);
Error make_animation_error(const std::filesystem::path& file, ImageFormat format);

}  // namespace kadr::image
