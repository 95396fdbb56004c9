#include "encode/video_fingerprint.h"

#include <algorithm>
#include <format>
#include <fstream>
#include <string>

#include "core/error.h"
#include "io/files.h"
#include "io/overwrite_policy.h"

namespace kadr::encode {
namespace {

/// A tag is this prefix, ':', 24 hexadecimal digits of the hash and 8 of the tag's file offset. In files of kadr
/// 0.2.0, it is the prefix, a space and 32 digits of the hash.
constexpr std::string_view kTagPrefix = "kadr mark";
constexpr std::size_t kTagHashByteCount = 12;
constexpr std::size_t kTagOffsetPosition = kTagPrefix.size() + 1 + 2 * kTagHashByteCount;
constexpr std::uint8_t kTagSize = kTagOffsetPosition + 8;
constexpr std::size_t kMaxTrailerSize = 48;  ///< The tag and the container's bytes after it.

std::string format_tag_offset(std::uintmax_t offset) { return std::format("{:08x}", offset & 0xffff'ffff); }

/// The tag at `offset`, which hashes `fingerprint` and the first `offset` bytes of `file`.
std::string compute_tag(Fingerprint fingerprint, const std::filesystem::path& file, std::uintmax_t offset) {
  std::ifstream stream(file, std::ios::binary);
  std::string block;
  for (std::uintmax_t position = 0; position < offset; position += block.size()) {
    block.resize(std::min<std::uintmax_t>(offset - position, 1 << 18));
    if (!stream.read(block.data(), std::ssize(block))) throw make_system_error(file, "read");
    fingerprint = fingerprint.combine_with(std::string_view(block));
  }
  std::string tag = std::format("{}:", kTagPrefix);
  for (const std::uint8_t byte : std::span(fingerprint.bytes).first(kTagHashByteCount))
    tag += std::format("{:02x}", byte);
  return tag + format_tag_offset(offset);
}

/// The bytes from the start of the tag to the end of `file`. Empty if it has no tag.
std::string read_trailer(const std::filesystem::path& file) {
  if (!io::is_regular_file_nofollow(file)) return {};
  const std::string suffix(view_as_text(io::read_file_suffix(file, kMaxTrailerSize)));
  return suffix.substr(std::min(suffix.find(kTagPrefix), suffix.size()));
}

}  // namespace

void append_video_fingerprint(io::AtomicFileWriter& file, VideoContainer container, const Fingerprint& fingerprint) {
  const std::filesystem::path& path = file.get_temporary_path();
  switch (container) {
    case VideoContainer::iso_media: file.write_bytes(Bytes{0, 0, 0, 8 + kTagSize, 'f', 'r', 'e', 'e'}); break;
    case VideoContainer::matroska: file.write_bytes(Bytes{0xec, 0x80 | kTagSize}); break;  // An EBML Void element.
    case VideoContainer::gif:  // A comment extension replaces the GIF trailer byte, which is then written again.
      resize_file(path, file_size(path) - 1);
      file.write_bytes(Bytes{0x21, 0xfe, kTagSize});
  }
  file.write_bytes(view_as_bytes(compute_tag(fingerprint, path, file_size(path))));
  if (container == VideoContainer::gif) file.write_bytes(Bytes{0x00, 0x3b});
}

bool has_video_fingerprint(const std::filesystem::path& file) {
  const std::string trailer = read_trailer(file);
  if (trailer.size() < kTagSize) return false;
  // A metadata editor preserves the tag but changes its offset.
  return trailer[kTagPrefix.size()] == ' ' ||
         trailer.substr(kTagOffsetPosition).starts_with(format_tag_offset(file_size(file) - trailer.size()));
}

bool is_video_up_to_date(const std::filesystem::path& file, const Fingerprint& fingerprint) {
  const std::string trailer = read_trailer(file);
  return !trailer.empty() && trailer.starts_with(compute_tag(fingerprint, file, file_size(file) - trailer.size()));
}

}  // namespace kadr::encode
