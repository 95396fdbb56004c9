#pragma once

#include <filesystem>
#include <format>
#include <string>
#include <string_view>

#include "compare/directory_listing.h"
#include "io/text_checksum.h"

namespace kadr::compare {

/// A type of XML or HTML output that stores its checksum in a comment on its second line.
struct ChecksummedMarkup {
  std::string_view label;          ///< The start of the comment, which identifies the type.
  std::string_view legacy_prefix;  ///< The start of a file from kadr 0.2.0, which has no checksum.

  std::string add_checksum(std::string_view markup) const {
    const std::size_t line_end = markup.find('\n');
    return io::join_with_checksum(std::format("{}\n<!-- {} ", markup.substr(0, line_end), label),
                                  std::format(" -->{}", markup.substr(line_end)));
  }

  /// Whether `file` is kadr's unedited output of this type. An `OutputRecognizer`.
  bool operator()(const std::filesystem::path& file) const {
    std::string prefix = read_file_prefix(file, 256);
    std::erase(prefix, '\r');
    return prefix.starts_with(legacy_prefix) ||
           (prefix.contains(std::format("\n<!-- {} ", label)) && io::has_valid_checksum(file));
  }
};

}  // namespace kadr::compare
