#include "io/path_matching.h"

#include <algorithm>
#include <chrono>
#include <format>
#include <map>
#include <mutex>
#include <ranges>
#include <string>
#include <utility>
#include <vector>

#include "core/error.h"
#include "core/unicode.h"

namespace kadr::io {
namespace {

using NameNormalizer = std::string (*)(std::string_view);

/// The entries of one directory by normalized name.
struct DirectoryIndex {
  std::filesystem::file_time_type write_time = std::filesystem::file_time_type::min();
  std::multimap<std::string, std::string> names;
};

/// Returns the entries of `directory` whose normalized name equals that of `name`. The index is cached until
/// `directory` changes, so that n lookups cost one scan rather than n.
std::vector<std::string> find_equivalent_names(const std::filesystem::path& directory, std::string_view name,
                                               NameNormalizer normalize_name) {
  // A second change within one tick of the file system's clock leaves the timestamp unchanged.
  constexpr std::chrono::milliseconds kTimestampResolution(50);
  static std::mutex mutex;
  static std::map<NameNormalizer, std::map<std::filesystem::path, DirectoryIndex>> cache;
  const std::scoped_lock lock(mutex);
  std::error_code error;
  DirectoryIndex& index = cache[normalize_name][absolute(directory, error)];
  if (const auto write_time = last_write_time(directory, error); error || write_time != index.write_time) {
    index = {};
    if (!error && abs(std::filesystem::file_time_type::clock::now() - write_time) > kTimestampResolution) {
      index.write_time = write_time;
    }
    for (const std::filesystem::path& entry : std::filesystem::directory_iterator(directory, error)) {
      index.names.emplace(normalize_name(entry.filename().native()), entry.filename());
    }
  }
  const auto [first, last] = index.names.equal_range(normalize_name(name));
  return {std::from_range, std::ranges::subrange(first, last) | std::views::values};
}

/// Returns the existing paths whose components equal those of `path` after `normalize_name`, sorted.
std::vector<std::filesystem::path> find_equivalent_paths(const std::filesystem::path& path,
                                                         NameNormalizer normalize_name) {
  constexpr std::size_t kMaxMatchCount = 16;  // Symbolic links could otherwise double them at every component.
  std::error_code ignored_error;
  std::vector<std::filesystem::path> matches{{}};
  for (const std::filesystem::path& component : path) {
    for (const std::filesystem::path& parent : std::exchange(matches, {})) {
      const bool is_present = exists(parent / component, ignored_error);
      if (is_present) matches.push_back(parent / component);
      if (is_present && is_ascii(component.native())) continue;
      for (const std::string& name : find_equivalent_names(parent / ".", component.native(), normalize_name)) {
        if (name != component.native()) matches.push_back(parent / name);
      }
    }
    std::ranges::sort(matches);
    matches.resize(std::min(matches.size(), kMaxMatchCount));
  }
  return matches;
}

}  // namespace

std::filesystem::path match_normalization(const std::filesystem::path& path) {
  std::error_code ignored_error;
  if (is_ascii(path.native()) || exists(path, ignored_error)) return path;
  const std::vector<std::filesystem::path> matches = find_equivalent_paths(path, normalize_nfc);
  if (matches.size() > 1) {
    throw Error(
        {.file = path,
         .message = std::format("the path is ambiguous: {} and {} differ only in Unicode normalization (NFC, NFD)",
                                quote_text(matches[0].native()), quote_text(matches[1].native())),
         .fix = "rename or remove one of them"});
  }
  if (!matches.empty()) return matches.front();
  const std::vector<std::filesystem::path> directories = find_equivalent_paths(path.parent_path(), normalize_nfc);
  return directories.size() == 1 ? directories.front() / path.filename() : path;
}

std::optional<std::filesystem::path> find_case_insensitive_path(const std::filesystem::path& path) {
  const std::vector<std::filesystem::path> matches = find_equivalent_paths(path, fold_case);
  return matches.empty() ? std::nullopt : std::optional(matches.front());
}

}  // namespace kadr::io
