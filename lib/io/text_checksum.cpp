#include "io/text_checksum.h"

#include <format>
#include <string>

#include "core/error.h"
#include "core/fingerprint.h"
#include "core/text.h"
#include "io/files.h"

namespace kadr::io {
namespace {

constexpr std::string_view kTokenPrefix = "kadr:";
constexpr std::size_t kTokenSize = kTokenPrefix.size() + 16;

std::string make_checksum_token(std::string_view prefix, std::string_view suffix) {
  constexpr std::string_view kByteOrderMark = "\xef\xbb\xbf";
  if (prefix.starts_with(kByteOrderMark)) prefix.remove_prefix(kByteOrderMark.size());
  std::string content = std::format("{}{}{}", prefix, kTokenPrefix, suffix);
  std::erase(content, '\r');
  const Fingerprint hash = Fingerprint{}.combine_with(trim_whitespace(content));
  return std::format("{}{:08x}{:08x}", kTokenPrefix, load_big_endian_32(hash.bytes.data()),
                     load_big_endian_32(&hash.bytes[4]));
}

}  // namespace

std::string join_with_checksum(std::string_view prefix, std::string_view suffix) {
  return std::format("{}{}{}", prefix, make_checksum_token(prefix, suffix), suffix);
}

bool has_valid_checksum(const std::filesystem::path& file) {
  Bytes content;
  try {
    content = read_file(file);
  } catch (const Error&) {
    return false;
  }
  const std::string_view text = view_as_text(content);
  const auto is_valid_token_at = [&](std::size_t offset) {
    if (offset == std::string_view::npos || text.size() - offset < kTokenSize) return false;
    return text.substr(offset).starts_with(
        make_checksum_token(text.substr(0, offset), text.substr(offset + kTokenSize)));
  };
  return is_valid_token_at(text.rfind(kTokenPrefix)) || is_valid_token_at(text.find(kTokenPrefix));
}

}  // namespace kadr::io
