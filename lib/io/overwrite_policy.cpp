#include "io/overwrite_policy.h"

#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>

#include "core/error.h"
#include "io/files.h"

namespace kadr::io {
namespace {

/// Returns the path that `file` will denote once its directories exist: "new/../scene.json" is "scene.json".
std::filesystem::path resolve_missing_directories(const std::filesystem::path& file) {
  if (!file.native().contains("..")) return file;
  std::filesystem::path resolved_path = ".";
  std::error_code error;
  for (const std::filesystem::path& component : file.parent_path()) {
    resolved_path = weakly_canonical(resolved_path / component, error);
    if (error) return file;
  }
  return resolved_path / file.filename();
}

}  // namespace

void OverwritePolicy::add_inputs(std::span<const std::filesystem::path> inputs) {
  for (const std::filesystem::path& input : inputs) {
    struct stat metadata{};
    if (::stat(input.c_str(), &metadata) == 0) input_ids_.emplace(metadata.st_dev, metadata.st_ino);
  }
}

bool OverwritePolicy::is_input(const std::filesystem::path& file) const {
  struct stat metadata{};
  return ::stat(file.c_str(), &metadata) == 0 && input_ids_.contains({metadata.st_dev, metadata.st_ino});
}

void OverwritePolicy::require_writable(const std::filesystem::path& file,
                                       const OutputRecognizer& is_kadr_output) const {
  const std::filesystem::path resolved_path = resolve_missing_directories(file);
  std::error_code ignored_error;
  const std::filesystem::file_status link_status = symlink_status(resolved_path, ignored_error);
  if (!exists(link_status)) return;
  const auto make_error = [&](const char* message, const char* fix = "choose another output path") {
    return Error({.file = file, .message = message, .fix = fix});
  };
  if (is_input(resolved_path)) throw make_error("this is one of the inputs, and the output would overwrite it");
  const std::filesystem::file_status target_status =
      is_symlink(link_status) ? status(resolved_path, ignored_error) : link_status;
  if (is_directory(target_status)) throw make_error("cannot write: this is a directory");
  if (is_other(target_status)) throw make_error("cannot write: not a regular file");
  if (force_ || (is_regular_file(link_status) && is_kadr_output(resolved_path))) return;
  if (!exists(symlink_status(resolved_path, ignored_error))) return;  // Another shard removed it concurrently.
  throw make_error(
      "kadr did not write this file, or it is another kind of output, has been edited, or is a text "
      "file of kadr 0.2.0, which has no checksum",
      "choose another output path, or pass --force to overwrite it");
}

bool OverwritePolicy::is_removable(const std::filesystem::path& file, const OutputRecognizer& is_kadr_output) const {
  return is_regular_file_nofollow(file) && !is_input(file) && is_kadr_output(file);
}

bool OverwritePolicy::remove_output(const std::filesystem::path& file, const OutputRecognizer& is_kadr_output) const {
  return is_removable(file, is_kadr_output) && remove_file_if_exists(file);
}

bool is_regular_file_nofollow(const std::filesystem::path& file) {
  std::error_code ignored_error;
  return is_regular_file(symlink_status(file, ignored_error));
}

bool has_content(const std::filesystem::path& file, std::string_view content) {
  std::error_code ignored_error;
  return file_size(file, ignored_error) == content.size() &&
         view_as_text(read_file_suffix(file, content.size())) == content;
}

bool remove_file_if_exists(const std::filesystem::path& file) {
  if (::unlink(file.c_str()) == 0) return true;
  if (errno != ENOENT) throw make_system_error(file, "remove");
  return false;
}

}  // namespace kadr::io
