#pragma once

#include <span>
#include <stdexcept>
#include <string>
#include <string_view>

namespace kadr {

/// A file that `kadr_embed` in cmake/Embed.cmake compiled into the program.
struct EmbeddedFile {
  std::string_view name;  ///< Relative to the embedded directory.
  std::string_view content;
};

inline std::string_view get_embedded_content(std::span<const EmbeddedFile> files, std::string_view name) {
  for (const EmbeddedFile& file : files) {
    if (file.name == name) return file.content;
  }
  throw std::logic_error("no embedded file is named " + std::string(name));
}

}  // namespace kadr
