#include "core/unicode.h"

#include <utf8proc.h>

#include <algorithm>
#include <array>
#include <cstdlib>

#include "core/bytes.h"
#include "core/c_handle.h"

namespace kadr {
namespace {

std::string map_unicode(std::string_view text, int options) {
  utf8proc_uint8_t* output = nullptr;
  const auto size = utf8proc_map(view_as_bytes(text).data(), std::ssize(text), &output,
                                 static_cast<utf8proc_option_t>(UTF8PROC_STABLE | UTF8PROC_COMPOSE | options));
  const CHandle<void, std::free> owner(output);
  return size < 0 ? std::string(text) : std::string(output, output + size);
}

}  // namespace

bool is_ascii(std::string_view text) {
  return std::ranges::all_of(text, [](unsigned char byte) { return byte < 0x80; });
}

std::u32string decode_utf8(std::string_view text) {
  const auto is_continuation = [](unsigned char byte) { return (byte & 0xc0) == 0x80; };
  std::u32string code_points;
  while (!text.empty()) {
    utf8proc_int32_t code_point = 0;
    const auto size = utf8proc_iterate(view_as_bytes(text).data(), std::ssize(text), &code_point);
    code_points += size > 0 ? static_cast<char32_t>(code_point) : U'\ufffd';
    text.remove_prefix(size > 0 ? size
                                : std::find_if_not(text.begin() + 1, text.end(), is_continuation) - text.begin());
  }
  return code_points;
}

std::string encode_utf8(char32_t code_point) {
  std::array<utf8proc_uint8_t, 4> bytes{};
  const auto size = utf8proc_encode_char(static_cast<utf8proc_int32_t>(code_point), bytes.data());
  return {bytes.begin(), bytes.begin() + size};
}

std::string normalize_nfc(std::string_view text) { return is_ascii(text) ? std::string(text) : map_unicode(text, 0); }

std::string fold_case(std::string_view text) { return map_unicode(text, UTF8PROC_CASEFOLD); }

}  // namespace kadr
