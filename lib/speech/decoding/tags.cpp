#include <algorithm>

#include "core/text.h"
#include "speech/decoding/decoders.h"

namespace kadr::speech {
namespace {

/// The size of the whole tag with the given 10-byte header or footer.
std::int64_t parse_id3v2_size(std::string_view header) {
  if (header.size() < 10) return 0;
  std::int64_t body_size = 0;
  for (const char byte : header.substr(6)) body_size = body_size << 7 | (byte & 0x7f);
  const bool has_footer = (header[5] & 0x10) != 0;
  return body_size + (has_footer ? 20 : 10);
}

std::int64_t get_leading_tag_size(const FileRange& range) {
  const std::string header = range.read_bytes(0, 10);
  return header.starts_with("ID3") ? parse_id3v2_size(header) : 0;
}

std::int64_t get_trailing_tag_size(const FileRange& range) {
  const auto read_suffix = [&](std::int64_t size) { return range.read_bytes(range.get_size() - size, size); };
  if (const std::string footer = read_suffix(32); footer.starts_with("APETAGEX")) {
    const bool has_header = (parse_little_endian(footer.substr(20, 4)) >> 31) != 0;
    return parse_little_endian(footer.substr(12, 4)) + (has_header ? 32 : 0);
  }
  if (const std::string footer = read_suffix(15); footer.ends_with("LYRICS200")) {
    return parse_number<std::uint32_t>(footer.substr(0, 6)).value_or(0) + std::ssize(footer);
  }
  if (read_suffix(9) == "LYRICSEND") {
    constexpr std::int64_t kMaxLyrics3v1Size = 5120;
    return range.get_size() -
           range.find_bytes("LYRICSBEGIN", std::max<std::int64_t>(range.get_size() - kMaxLyrics3v1Size, 0));
  }
  if (const std::string footer = read_suffix(10); footer.starts_with("3DI\4")) return parse_id3v2_size(footer);
  if (!read_suffix(128).starts_with("TAG")) return 0;
  return read_suffix(355).starts_with("TAG+") ? 355 : 128;
}

}  // namespace

FileRange strip_tags(FileRange range) {
  while (const std::int64_t size = get_leading_tag_size(range)) range = range.get_subrange(size);
  while (const std::int64_t size = get_trailing_tag_size(range)) {
    if (size > range.get_size()) break;
    range = range.get_subrange(0, range.get_size() - size);
  }
  return range;
}

}  // namespace kadr::speech
