#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

namespace kadr::compare {

/// The entries of a directory tree, as sorted paths relative to its root.
struct DirectoryListing {
  std::vector<std::string> images;  ///< Identified by extension.
  std::vector<std::string> directories;
  std::vector<std::string> other_files;
  std::vector<std::string> temporary_files;  ///< Left by the `AtomicFileWriter` of a killed process.
};

/// Follows symbolic links. Omits .git and the files of kadr's reports. Names are converted to NFC, unless two would
/// then be equal, so open them through `io::match_normalization`.
DirectoryListing list_directory_tree(const std::filesystem::path& root);

/// Throws an `Error` that names `directory` if it cannot be listed.
std::filesystem::directory_iterator open_directory(const std::filesystem::path& directory);

/// Returns the first `max_size` bytes of `file`, or an empty string unless it is a readable regular file.
std::string read_file_prefix(const std::filesystem::path& file, std::size_t max_size);

/// Whether `name` is that of an AppleDouble file, in which macOS stores the metadata of a sibling file.
inline bool is_apple_double_name(std::string_view name) { return name.starts_with("._"); }

}  // namespace kadr::compare
