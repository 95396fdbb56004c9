#include "compare/diff.h"

#include <algorithm>
#include <format>
#include <fstream>
#include <iterator>
#include <map>
#include <optional>

#include "compare/directory_listing.h"
#include "core/error.h"
#include "image/decode/formats.h"
#include "image/png_chunks.h"
#include "io/files.h"
#include "io/path_matching.h"

namespace kadr::compare {
namespace {

/// Paths relative to the two directories. One is empty if its directory lacks the frame.
struct NamePair {
  std::string expected;
  std::string actual;
};

/// Pairs equal names first, then names that differ only in their extension. Both lists are sorted.
std::vector<NamePair> pair_names(const std::vector<std::string>& expected_names,
                                 const std::vector<std::string>& actual_names) {
  const auto remove_extension = [](std::string_view name) { return name.substr(0, name.rfind('.')); };
  std::multimap<std::string_view, std::string_view> unpaired_names_by_stem;
  for (const std::string& name : actual_names) {
    if (!std::ranges::binary_search(expected_names, name)) unpaired_names_by_stem.emplace(remove_extension(name), name);
  }

  std::vector<NamePair> pairs;
  for (const std::string& name : expected_names) {
    if (std::ranges::binary_search(actual_names, name)) {
      pairs.push_back({name, name});
    } else {
      const auto match = unpaired_names_by_stem.extract(remove_extension(name));
      pairs.push_back({name, std::string(match ? match.mapped() : "")});
    }
  }
  for (const auto& [stem, name] : unpaired_names_by_stem) pairs.push_back({"", std::string(name)});
  return pairs;
}

/// Whether `file` has the extension of an image format that is not used for frames.
bool has_other_image_extension(const std::filesystem::path& file) {
  static constexpr std::string_view kExtensions[] = {
      ".ase", ".aseprite", ".astc", ".basis", ".cur", ".dng", ".emf",  ".eps", ".icns", ".ico", ".j2k", ".jxr", ".kra",
      ".mng", ".ora",      ".pcx",  ".psb",   ".pvr", ".rgb", ".rgba", ".svg", ".svgz", ".wmf", ".xbm", ".xcf", ".xpm"};
  return std::ranges::contains(kExtensions, io::get_lowercase_extension(file));
}

/// Whether `file` has the signature of a raster image format, including those that kadr cannot decode.
bool has_image_header(const std::filesystem::path& file) {
  const std::string prefix = read_file_prefix(file, 4096);
  // Requires a NUL byte, because text can start with a short signature such as "BM".
  return prefix.contains('\0') && !prefix.starts_with("%PDF") && image::has_image_signature(view_as_bytes(prefix));
}

/// Returns nothing if both files have the same bytes.
std::optional<UncomparedStatus> compare_file_bytes(const std::filesystem::path& expected,
                                                   const std::filesystem::path& actual) {
  std::error_code ignored_error;
  if (!exists(symlink_status(actual, ignored_error))) return UncomparedStatus::missing;
  if (!exists(symlink_status(expected, ignored_error))) return UncomparedStatus::extra;
  if (!is_regular_file(expected, ignored_error) || !is_regular_file(actual, ignored_error))
    return UncomparedStatus::unreadable;
  if (file_size(expected, ignored_error) != file_size(actual, ignored_error)) return UncomparedStatus::different;

  std::ifstream expected_stream(expected, std::ios::binary);
  std::ifstream actual_stream(actual, std::ios::binary);
  std::string expected_block(1 << 16, '\0');
  std::string actual_block = expected_block;
  while (expected_stream && actual_stream && expected_block == actual_block) {
    expected_stream.read(expected_block.data(), std::ssize(expected_block));
    actual_stream.read(actual_block.data(), std::ssize(actual_block));
  }
  if (expected_block != actual_block) return UncomparedStatus::different;
  if (!expected_stream.eof() || !actual_stream.eof()) return UncomparedStatus::unreadable;
  return std::nullopt;
}

/// Classifies the file `name`, which has no frame extension. Returns true if it has image content and is to be compared
/// as a frame. Otherwise, if its bytes differ, appends it to `result.uncompared_files`.
bool classify_other_file(const std::string& name, ComparisonResult& result) {
  const std::filesystem::path expected = io::match_normalization(std::filesystem::path(result.expected_path) / name);
  const std::filesystem::path actual = io::match_normalization(std::filesystem::path(result.actual_path) / name);
  const std::optional<UncomparedStatus> status = compare_file_bytes(expected, actual);
  if (!status) return read_file_prefix(expected, image::kPngSignature.size()) == image::kPngSignature;
  if (has_image_header(expected) || has_image_header(actual)) return true;
  if (is_apple_double_name(expected.filename().native())) return false;
  if (has_other_image_extension(name)) return true;
  result.uncompared_files.push_back({name, *status});
  return false;
}

ComparisonResult run_diff(ComparisonResult result, std::size_t pair_count, const FramePairSource& get_pair,
                          const CompareOptions& options) {
  std::vector<std::filesystem::path> inputs;
  for (int index = 0; options.has_outputs() && index < static_cast<int>(pair_count); ++index) {
    const FramePair pair = get_pair(index);
    inputs.insert(inputs.end(), {pair.expected_file, pair.actual_file});
  }
  Comparison comparison(options, inputs);
  comparison.compare_frames("diff", pair_count, get_pair);
  return comparison.finish_run(std::move(result));
}

}  // namespace

ComparisonResult diff_frames(const std::filesystem::path& expected_path, const std::filesystem::path& actual_path,
                             const CompareOptions& options) {
  ComparisonResult result{.expected_path = expected_path, .actual_path = actual_path};
  std::error_code ignored_error;
  const bool is_expected_directory = is_directory(expected_path, ignored_error);
  const std::filesystem::path& other_path = is_expected_directory ? actual_path : expected_path;
  if (is_expected_directory != is_directory(actual_path, ignored_error) && exists(other_path, ignored_error)) {
    throw Error({.file = is_expected_directory ? expected_path : actual_path,
                 .message = std::format("cannot compare a directory with the file {}", quote_text(other_path.native())),
                 .fix = "specify two files or two directories"});
  }
  if (!is_expected_directory) {
    io::require_file(expected_path);
    io::require_file(actual_path);
    const auto get_pair = [&](int) { return FramePair{actual_path.filename(), expected_path, actual_path}; };
    return run_diff(result, 1, get_pair, options);
  }

  const DirectoryListing expected_listing = list_directory_tree(expected_path);
  const DirectoryListing actual_listing = list_directory_tree(actual_path);
  std::vector<NamePair> name_pairs = pair_names(expected_listing.images, actual_listing.images);
  std::vector<std::string> other_names;
  std::ranges::set_union(expected_listing.other_files, actual_listing.other_files, std::back_inserter(other_names));
  for (const std::string& name : other_names) {
    if (!classify_other_file(name, result)) continue;
    name_pairs.push_back({std::ranges::binary_search(expected_listing.other_files, name) ? name : "",
                          std::ranges::binary_search(actual_listing.other_files, name) ? name : ""});
  }
  if (name_pairs.empty()) {
    throw Error({.message = std::format("nothing to compare: there are no images in {} or {}",
                                        quote_text(expected_path.native()), quote_text(actual_path.native())),
                 .fix = "check the paths, and that the frames were rendered"});
  }
  const auto get_pair = [&](int index) {
    const auto& [expected_name, actual_name] = name_pairs[index];
    return FramePair{expected_name.empty() ? actual_name : expected_name,
                     expected_name.empty() ? "" : io::match_normalization(expected_path / expected_name),
                     actual_name.empty() ? "" : io::match_normalization(actual_path / actual_name)};
  };
  return run_diff(std::move(result), name_pairs.size(), get_pair, options);
}

}  // namespace kadr::compare
