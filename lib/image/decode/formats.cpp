#include "image/decode/formats.h"

#include <algorithm>
#include <array>
#include <cstdlib>
#include <format>
#include <optional>
#include <utility>

#include "core/limits.h"
#include "core/text.h"
#include "image/decode/decoders.h"
#include "image/png_chunks.h"

namespace kadr::image {
namespace {

using namespace std::string_view_literals;

constexpr const char* kCorruptFileFix = "save or copy the file again";

std::string_view get_format_name(ImageFormat format) {
  constexpr std::array kNames{"PNG"sv, "JPEG"sv, "BMP"sv, "GIF"sv, "PSD"sv, "TGA"sv};
  return kNames[std::to_underlying(format)];
}

/// An unsupported format that error messages can name.
struct UnsupportedFormat {
  std::string_view name;
  std::string_view signature;
  std::size_t offset = 0;
};

constexpr UnsupportedFormat kUnsupportedFormats[] = {
    {"WebP", "WEBP", 8},     {"TIFF", "II*\0"sv},      {"TIFF", "MM\0*"sv},
    {"TIFF", "II+\0"sv},     {"TIFF", "MM\0+"sv},      {"AVIF", "ftypavi", 4},
    {"HEIC", "ftyphei", 4},  {"JPEG XL", "\xff\x0a"},  {"JPEG XL", "JXL ", 4},
    {"OpenEXR", "v/1\x01"},  {"QOI", "qoif"},          {"SVG", "<svg"},
    {"SVG or XML", "<?xml"}, {"GIMP XCF", "gimp xcf"}, {"Aseprite", "\xe0\xa5", 4},
    {"PDF", "%PDF"}};

std::optional<std::string_view> find_unsupported_format(std::string_view header) {
  for (const auto& [name, signature, offset] : kUnsupportedFormats) {
    if (header.size() > offset && header.substr(offset).starts_with(signature)) return name;
  }
  return std::nullopt;
}

/// The bytes of the PNG signature that a line ending conversion preserves.
constexpr std::string_view kPngSignaturePrefix = kPngSignature.substr(0, 4);

Error make_unsupported_format_error(std::string_view header, const std::filesystem::path& file) {
  if (header.empty()) return Error({.file = file, .message = "the file is empty", .fix = kCorruptFileFix});
  if (header.starts_with("version https://git-lfs")) {
    return Error({.file = file, .message = "this is a Git LFS pointer, not the image", .fix = "run git lfs pull"});
  }
  if (kPngSignature.starts_with(header)) return make_truncation_error(file, ImageFormat::png);
  if (header.starts_with(kPngSignaturePrefix)) {
    return Error({.file = file,
                  .message = "corrupt PNG: a text-mode transfer converted its line endings",
                  .fix = "copy it in binary mode; for Git, put \"*.png binary\" in .gitattributes"});
  }
  if (const auto name = find_unsupported_format(header))
    return Error({.file = file, .message = std::format("kadr does not read {} files", *name), .fix = "save it as PNG"});
  return Error({.file = file, .message = "not a PNG, JPEG, BMP, GIF, PSD or TGA image", .fix = "save it as PNG"});
}

std::optional<ImageFormat> detect_format(ByteSpan content) {
  const std::string_view header = view_as_text(content);
  if (header.starts_with(kPngSignature)) return ImageFormat::png;
  if (header.starts_with("\xff\xd8")) return ImageFormat::jpeg;
  if (header.starts_with("BM")) return ImageFormat::bmp;
  if (header.starts_with("GIF8")) return ImageFormat::gif;
  if (header.starts_with(kPsdSignature)) return ImageFormat::psd;
  if (read_size_with_stb(content)) return ImageFormat::tga;  // TGA has no signature, only a plausible header.
  return std::nullopt;
}

void check_image_size(long long width, long long height, const std::filesystem::path& file) {
  if (width <= limits::kMaxImageDimension && height <= limits::kMaxImageDimension) return;
  throw Error({.file = file,
               .message = std::format("the image size {}x{} exceeds the limit of {} pixels per side", width, height,
                                      format_thousands(limits::kMaxImageDimension)),
               .fix = "reduce its dimensions or split it"});
}

}  // namespace

std::uint32_t read_little_endian(ByteSpan content, std::size_t offset, std::size_t byte_count) {
  std::uint32_t value = 0;
  for (std::size_t i = 0; i < byte_count && offset + i < content.size(); ++i) {
    value |= std::uint32_t{content[offset + i]} << 8 * i;
  }
  return value;
}

bool has_image_signature(ByteSpan content) {
  const std::string_view header = view_as_text(content);
  return detect_format(content) || header.starts_with(kPngSignaturePrefix) || find_unsupported_format(header);
}

ImageFormat inspect_image_header(ByteSpan content, const std::filesystem::path& file) {
  const std::optional<ImageFormat> format = detect_format(content);
  if (!format) throw make_unsupported_format_error(view_as_text(content), file);
  if (format == ImageFormat::png) {
    if (content.size() >= 24 && view_as_text(content.subspan(12, 4)) == "IHDR") {
      check_image_size(load_big_endian_32(&content[16]), load_big_endian_32(&content[20]), file);
    }
  } else if (format == ImageFormat::gif) {
    check_image_size(read_little_endian(content, 6, 2), read_little_endian(content, 8, 2), file);
  } else if (const auto size = format == ImageFormat::jpeg ? read_jpeg_size(content) : read_size_with_stb(content)) {
    // A top-down BMP has a negative height.
    check_image_size(std::llabs(size->width), std::llabs(size->height), file);
  }
  return *format;
}

Error make_decode_error(const std::filesystem::path& file, ImageFormat format, std::string_view detail) {
  return Error({.file = file,
                .message = std::format("corrupt or unsupported {}: {}", get_format_name(format), detail),
                .fix = format == ImageFormat::png ? kCorruptFileFix : "save it again, or as PNG"});
}

Error make_palette_index_error(const std::filesystem::path& file, ImageFormat format, std::size_t index,
                               std::size_t color_count) {
  return make_decode_error(file, format,
                           std::format("palette index {} is out of range for {} colours", index, color_count));
}

Error make_truncation_error(const std::filesystem::path& file, ImageFormat format) {
  return Error({.file = file,
                .message = std::format("truncated {}: unexpected end of file", get_format_name(format)),
                .fix = kCorruptFileFix});
}

Error make_animation_error(const std::filesystem::path& file, ImageFormat format) {
  return Error({.file = file,
                .message = std::format("an animated {} is not supported as an input image", get_format_name(format)),
                .fix = "export the frames as separate files or as a sprite sheet"});
}

}  // namespace kadr::image
