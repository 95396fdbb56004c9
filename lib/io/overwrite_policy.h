#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <set>
#include <span>
#include <string_view>
#include <utility>

namespace kadr::io {

/// Returns whether a regular file is an unedited kadr output of the type that the caller writes.
using OutputRecognizer = std::function<bool(const std::filesystem::path& file)>;

/// Decides which existing files a command may replace or remove. Every writer must use it.
///
///   existing file                        replace           remove
///   an input, under any path or link     never             never
///   a directory, device or pipe          never             never
///   an unedited kadr output              yes               yes
///   any other file or symbolic link      only if `force`   never
class OverwritePolicy {
 public:
  OverwritePolicy() = default;
  explicit OverwritePolicy(bool force, std::span<const std::filesystem::path> inputs = {}) : force_(force) {
    add_inputs(inputs);
  }

  void add_inputs(std::span<const std::filesystem::path> inputs);
  void clear_inputs() { input_ids_.clear(); }
  bool is_input(const std::filesystem::path& file) const;

  /// Throws an error that names `file` unless it may be written. Has no side effects, so call it for every output
  /// before writing any. The parent directory need not exist.
  void require_writable(const std::filesystem::path& file, const OutputRecognizer& is_kadr_output) const;

  bool is_removable(const std::filesystem::path& file, const OutputRecognizer& is_kadr_output) const;
  /// Removes `file` if `is_removable`, and returns whether it did.
  bool remove_output(const std::filesystem::path& file, const OutputRecognizer& is_kadr_output) const;

 private:
  bool force_ = false;
  std::set<std::pair<std::uint64_t, std::uint64_t>> input_ids_;  ///< Device and inode numbers.
};

/// Whether `file` is a regular file and not a symbolic link, which is never kadr's output.
bool is_regular_file_nofollow(const std::filesystem::path& file);

/// Whether `file` contains exactly `content`, so that overwriting it with `content` loses no data.
bool has_content(const std::filesystem::path& file, std::string_view content);

/// Removes a temporary file, or one that `is_removable`. Returns false if another process removed it first.
bool remove_file_if_exists(const std::filesystem::path& file);

}  // namespace kadr::io
