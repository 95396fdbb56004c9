#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <string_view>

#include "image/bitmap.h"
#include "support/image_matchers.h"

namespace kadr {

/// A new empty directory, which the destructor removes recursively.
class TemporaryDirectory {
 public:
  TemporaryDirectory();
  TemporaryDirectory(const TemporaryDirectory&) = delete;
  TemporaryDirectory& operator=(const TemporaryDirectory&) = delete;
  ~TemporaryDirectory();

  const std::filesystem::path& get_path() const { return path_; }
  std::filesystem::path operator/(const std::filesystem::path& name) const { return path_ / name; }

  /// Both overloads create missing parent directories and return the file's path. `pixels` is written as a PNG.
  std::filesystem::path write_file(const std::filesystem::path& name, std::string_view content) const;
  std::filesystem::path write_file(const std::filesystem::path& name, const image::RgbaImage& pixels) const;

 private:
  std::filesystem::path path_;
};

/// The message of the `Error` that `action` throws, or "no error".
std::string capture_error_message(const std::function<void()>& action);

}  // namespace kadr
