#pragma once

#include <string>
#include <string_view>

namespace kadr {

bool is_ascii(std::string_view text);

/// Each invalid sequence in `text` becomes U+FFFD.
std::u32string decode_utf8(std::string_view text);
std::string encode_utf8(char32_t code_point);

/// Returns `text` in Unicode Normalization Form C, or unchanged if it is not valid UTF-8.
std::string normalize_nfc(std::string_view text);

/// `normalize_nfc` with Unicode case folding, for case-insensitive comparison.
std::string fold_case(std::string_view text);

}  // namespace kadr
