#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace kadr::speech {

/// The alternative verbalizations of one token, each as space-separated lower-case words.
using Readings = std::vector<std::string>;

/// Tokenizes `unicode_text`, removes diacritics and punctuation, and verbalizes numbers and symbols.
std::vector<Readings> normalize_text(std::wstring_view unicode_text);

}  // namespace kadr::speech
