#include "compare/golden/references.h"

#include <algorithm>
#include <array>
#include <format>
#include <optional>
#include <ranges>
#include <set>
#include <string>
#include <string_view>
#include <utility>

#include "core/text.h"
#include "import/spine/atlas.h"
#include "import/spine/json_parser.h"
#include "io/files.h"
#include "io/json.h"
#include "output/frame_name_pattern.h"

namespace kadr::compare {
namespace {

enum class ReferenceType : std::uint8_t { leaf, json, atlas };

/// Returns how to scan the file `path`, which is the value of `key`.
ReferenceType get_reference_type(std::string_view key, const std::filesystem::path& path) {
  constexpr std::array<std::string_view, 3> kJsonKeys{"include", "skeleton", "rig"};
  const std::string name = convert_to_lowercase(path.filename().native());
  if (key == "atlas" || name.ends_with(".atlas") || name.ends_with(".atlas.txt")) return ReferenceType::atlas;
  if (name.ends_with(".json") || std::ranges::contains(kJsonKeys, key)) return ReferenceType::json;
  return ReferenceType::leaf;
}

class ReferenceScanner {
 public:
  std::vector<std::filesystem::path> scan_files(std::span<const std::filesystem::path> roots) && {
    for (const std::filesystem::path& root : roots) enqueue_file(root, ReferenceType::json);
    while (!queue_.empty()) {
      const auto [file, type] = std::move(queue_.back());
      queue_.pop_back();
      try {
        if (type == ReferenceType::json) scan_json(file);
        if (type == ReferenceType::atlas) scan_lines(file);
      } catch (const Error&) {
        // The file is unreadable or its atlas is missing. Loading the scene reports that.
      }
    }
    return std::move(referenced_files_);
  }

 private:
  void enqueue_file(const std::filesystem::path& file, ReferenceType type) {
    // Relative paths in `file` start from its directory, so only the directory is canonicalized.
    std::error_code ignored_error;
    const std::filesystem::path directory = canonical(file.parent_path() / ".", ignored_error);
    if (visited_files_.emplace(directory / file.filename(), type).second) queue_.emplace_back(file, type);
  }

  void add_file(const std::filesystem::path& file, std::string_view key = {}) {
    const ReferenceType type = get_reference_type(key, file);
    std::error_code ignored_error;
    if (!checked_paths_.emplace(file.native(), type).second || !is_regular_file(file, ignored_error)) return;
    referenced_files_.push_back(file);
    if (type != ReferenceType::leaf) enqueue_file(file, type);
  }

  void add_sequence(const std::filesystem::path& pattern) {
    const auto name_pattern = output::FrameNamePattern::parse_pattern(pattern.filename().native());
    if (!name_pattern || !checked_patterns_.insert(pattern.native()).second) return;
    std::error_code ignored_error;
    for (const auto& entry : std::filesystem::directory_iterator(pattern.parent_path() / ".", ignored_error)) {
      if (name_pattern->parse_frame_number(entry.path().filename().native())) add_file(entry);
    }
  }

  void scan_json(const std::filesystem::path& file) {
    std::optional<io::JsonDocument> document;
    try {
      document = io::JsonDocument::read_from_file(file);
    } catch (const Error&) {
      return scan_lines(file);
    }
    scan_field(document->get_root());
    if (spine::is_skeleton_export(document->get_root())) add_file(spine::find_atlas(file));
  }

  void scan_field(const io::JsonField& field) {
    for (const io::JsonField& child : field.get_children()) scan_field(child);
    if (!field.is_string()) return;
    const std::filesystem::path path = io::resolve_path(field.get_file(), field.get_string());
    add_file(path, field.get_key());
    if (field.get_key() == "sequence") add_sequence(path);
    if (field.get_key() != "image") return;
    // The fallback locations of a sheet's page.
    add_file(field.get_file().parent_path() / path.filename());
    add_file(std::filesystem::path(field.get_file()).replace_extension(path.extension()));
  }

  /// For an atlas or invalid JSON: any text between quotes or line ends can be a path.
  void scan_lines(const std::filesystem::path& file) {
    const std::string text = io::read_text_file(file);
    for (const std::string_view line : split_lines(text)) {
      for (const auto token : std::views::split(line, '"')) {
        const std::filesystem::path path =
            io::resolve_path(file, unescape_string(trim_whitespace(std::string_view(token))));
        if (!path.has_extension()) continue;
        add_file(path);
        add_sequence(path);
      }
    }
  }

  /// Decodes JSON escapes. Returns `token` unchanged if it has an invalid one, as a Windows path does.
  static std::string unescape_string(std::string_view token) {
    if (!token.contains('\\')) return std::string(token);
    try {
      return io::JsonDocument(std::format("\"{}\"", token), {}).get_root().get_string();
    } catch (const Error&) {
      return std::string(token);
    }
  }

  std::vector<std::pair<std::filesystem::path, ReferenceType>> queue_;
  std::set<std::pair<std::filesystem::path, ReferenceType>> visited_files_;
  std::set<std::pair<std::string, ReferenceType>> checked_paths_;
  std::set<std::string> checked_patterns_;
  std::vector<std::filesystem::path> referenced_files_;
};

}  // namespace

std::vector<std::filesystem::path> find_referenced_files(std::span<const std::filesystem::path> roots) {
  return ReferenceScanner().scan_files(roots);
}

}  // namespace kadr::compare
