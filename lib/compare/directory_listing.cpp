#include "compare/directory_listing.h"

#include <algorithm>
#include <fstream>
#include <functional>
#include <ranges>
#include <set>

#include "compare/report/report_directory.h"
#include "core/error.h"
#include "core/unicode.h"
#include "io/atomic_file_writer.h"
#include "io/files.h"

namespace kadr::compare {
namespace {

bool has_frame_extension(const std::filesystem::path& file) {
  // Includes formats that kadr cannot decode, so that such frames are errors instead of being skipped.
  static constexpr std::string_view kExtensions[] = {
      ".apng", ".avif", ".bmp",  ".cin", ".dds", ".dpx", ".exr",  ".gif", ".hdr",  ".heic", ".heif",
      ".jfif", ".jp2",  ".jpeg", ".jpg", ".jxl", ".ktx", ".ktx2", ".pam", ".pbm",  ".pfm",  ".pgm",
      ".png",  ".pnm",  ".ppm",  ".psd", ".qoi", ".sgi", ".tga",  ".tif", ".tiff", ".webp"};
  return std::ranges::contains(kExtensions, io::get_lowercase_extension(file));
}

/// Appends the entries below `directory` to `listing`, each with `prefix`. `ancestors` detects link cycles.
void append_entries(const std::filesystem::path& directory, const std::string& prefix,
                    std::vector<std::filesystem::path>& ancestors, DirectoryListing& listing) {
  std::error_code ignored_error;
  if (std::ranges::any_of(ancestors, [&](const auto& path) { return equivalent(path, directory, ignored_error); }))
    return;

  ancestors.push_back(directory);
  const bool is_report_image_directory = !prefix.empty() && directory.filename() == kReportImageDirectory;
  for (const std::filesystem::directory_entry& entry : open_directory(directory)) {
    const std::string name = entry.path().filename();
    if (name == ".git" || (is_report_image_directory && is_report_image(entry))) continue;
    if (entry.is_directory(ignored_error)) {
      if (name != kReportImageDirectory) listing.directories.push_back(prefix + name);
      append_entries(entry, prefix + name + '/', ancestors, listing);
    } else if (has_frame_extension(entry) && !is_apple_double_name(name)) {
      listing.images.push_back(prefix + name);
    } else if (io::AtomicFileWriter::parse_final_path(entry)) {
      listing.temporary_files.push_back(prefix + name);
    } else if (!is_report_page(entry)) {
      listing.other_files.push_back(prefix + name);
    }
  }
  ancestors.pop_back();
}

}  // namespace

DirectoryListing list_directory_tree(const std::filesystem::path& root) {
  DirectoryListing listing;
  std::vector<std::filesystem::path> ancestors;
  append_entries(root, "", ancestors, listing);
  for (auto* names : {&listing.images, &listing.directories, &listing.other_files, &listing.temporary_files}) {
    std::set<std::string> non_ascii_names(std::from_range, *names | std::views::filter(std::not_fn(is_ascii)));
    for (std::string& name : *names) {
      if (!is_ascii(name) && non_ascii_names.insert(normalize_nfc(name)).second) name = normalize_nfc(name);
    }
    std::ranges::sort(*names);
  }
  return listing;
}

std::filesystem::directory_iterator open_directory(const std::filesystem::path& directory) {
  std::error_code error;
  std::filesystem::directory_iterator entries(directory, error);
  if (!error) return entries;
  throw Error({.file = directory, .message = "cannot list the directory: " + error.message(), .fix = "check the path"});
}

std::string read_file_prefix(const std::filesystem::path& file, std::size_t max_size) {
  if (std::error_code ignored_error; !is_regular_file(file, ignored_error)) return {};
  std::string prefix(max_size, '\0');
  prefix.resize(std::ifstream(file, std::ios::binary).read(prefix.data(), std::ssize(prefix)).gcount());
  return prefix;
}

}  // namespace kadr::compare
