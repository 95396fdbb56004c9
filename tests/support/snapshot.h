#pragma once

#include <filesystem>
#include <map>
#include <string>

#include "core/fingerprint.h"
#include "io/files.h"

namespace kadr {

/// Maps the relative path of each file and subdirectory, including hidden ones, to a hash of its content.
using DirectorySnapshot = std::map<std::string, Fingerprint>;

inline DirectorySnapshot take_snapshot(const std::filesystem::path& directory) {
  DirectorySnapshot snapshot;
  for (const std::filesystem::path& entry : std::filesystem::recursive_directory_iterator(directory)) {
    snapshot[entry.lexically_relative(directory)] =
        is_directory(entry) ? Fingerprint() : Fingerprint().combine_with(io::read_file(entry));
  }
  return snapshot;
}

}  // namespace kadr
