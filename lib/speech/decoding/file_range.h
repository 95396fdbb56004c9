#pragma once

#include <cstdint>
#include <filesystem>
#include <fstream>
#include <memory>
#include <string>
#include <string_view>

namespace kadr::speech {

/// A contiguous range of a file's bytes, read on demand. Offsets are relative to the start of the range.
/// Subranges share one stream, so they belong to one thread.
class FileRange {
 public:
  /// Covers the entire `file`.
  explicit FileRange(std::filesystem::path file);

  const std::filesystem::path& get_path() const { return path_; }
  std::int64_t get_size() const { return size_; }

  /// The bytes from `begin` to `end` - 1, clamped to this range.
  FileRange get_subrange(std::int64_t begin, std::int64_t end = INT64_MAX) const;
  /// Up to `count` bytes. Empty if `offset` is outside the range.
  std::string read_bytes(std::int64_t offset, std::int64_t count) const;
  /// The offset of the first `pattern` at or after `offset`, or the size of the range.
  std::int64_t find_bytes(std::string_view pattern, std::int64_t offset) const;

 private:
  std::filesystem::path path_;
  std::shared_ptr<std::ifstream> stream_;
  std::int64_t begin_ = 0;
  std::int64_t size_ = 0;
};

/// The unsigned little-endian integer in `bytes`, of which there are at most 4.
std::int64_t parse_little_endian(std::string_view bytes);

}  // namespace kadr::speech
