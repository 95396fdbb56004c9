#pragma once

#include <filesystem>
#include <string>
#include <string_view>

// A text output embeds a checksum of its content, which identifies it as kadr's and unedited.

namespace kadr::io {

/// Concatenates `prefix`, a token such as `kadr:0123456789abcdef` that is the checksum of both arguments, and `suffix`.
/// The token needs no escaping in a JSON string, an XML comment or attribute, or a TSV field. At most one argument may
/// contain user text, which could imitate a token.
std::string join_with_checksum(std::string_view prefix, std::string_view suffix);

/// Whether `file` contains an unedited result of `join_with_checksum`. Carriage returns, a byte-order mark
/// and leading or trailing white space, which version control may change, are not edits. An
/// `OutputRecognizer`.
bool has_valid_checksum(const std::filesystem::path& file);

}  // namespace kadr::io
