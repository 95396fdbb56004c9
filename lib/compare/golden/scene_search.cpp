#include "compare/golden/scene_search.h"

#include <algorithm>
#include <format>
#include <set>
#include <tuple>
#include <utility>

#include "compare/directory_listing.h"
#include "compare/golden/references.h"
#include "core/error.h"
#include "core/parallel.h"
#include "core/unicode.h"
#include "io/files.h"
#include "io/path_matching.h"
#include "output/frame_name_pattern.h"

namespace kadr::compare {
namespace {

/// Visits each directory once, through the path with the fewest symbolic links.
std::vector<SceneFile> list_json_files(const std::filesystem::path& root,
                                       const std::filesystem::path& golden_directory) {
  std::error_code ignored_error;
  const std::filesystem::path canonical_root = canonical(root, ignored_error);
  // A link to an ancestor of `root` is a cycle too.
  std::set<std::filesystem::path> visited_directories;
  for (auto ancestor = canonical_root; ancestor.has_relative_path();)
    visited_directories.insert(ancestor = ancestor.parent_path());
  visited_directories.insert(canonical(golden_directory, ignored_error));
  visited_directories.erase(canonical_root);

  std::vector<SceneFile> files;
  std::set<std::pair<int, std::string>> queue{{0, ""}};  // Link count and path within `root`.
  while (!queue.empty()) {
    const auto [link_count, prefix] = std::move(queue.extract(queue.begin()).value());
    const std::filesystem::path directory = prefix.empty() ? root : root / prefix;
    if (!visited_directories.insert(canonical(directory, ignored_error)).second) continue;
    for (const std::filesystem::directory_entry& entry : open_directory(directory)) {
      const std::string name = entry.path().filename();
      if (name.starts_with('.')) continue;
      if (entry.is_directory(ignored_error)) {
        queue.emplace(link_count + (entry.is_symlink(ignored_error) ? 1 : 0), prefix + name + '/');
      } else if (io::get_lowercase_extension(entry) == ".json") {
        files.push_back({entry, normalize_nfc(prefix + entry.path().stem().native())});
      }
    }
  }
  std::ranges::sort(files, {}, [](const SceneFile& file) { return std::tie(file.name, file.path); });
  return files;
}

bool contains_frames(const std::filesystem::path& directory) {
  std::error_code ignored_error;
  return std::ranges::any_of(std::filesystem::directory_iterator(directory, ignored_error), [](const auto& entry) {
    return output::FrameNamePattern().parse_frame_number(entry.path().filename().native()).has_value();
  });
}

/// Returns the canonical paths of the files that any scene, layer, rig or sheet among `files` refers to.
std::set<std::filesystem::path> find_dependencies(const std::vector<SceneFile>& files) {
  std::vector<std::filesystem::path> roots;
  for (const SceneFile& file : files) {
    if (file.kind != load::JsonKind::unrelated) roots.push_back(file.path);
  }
  std::set<std::filesystem::path> dependencies;
  std::error_code ignored_error;
  for (const std::filesystem::path& file : find_referenced_files(roots))
    dependencies.insert(canonical(file, ignored_error));
  return dependencies;
}

}  // namespace

SceneSearchResult find_scene_files(const std::filesystem::path& scene_directory,
                                   const std::filesystem::path& golden_directory) {
  std::vector<SceneFile> files = list_json_files(scene_directory, golden_directory);
  parallel_for(files.size(),
               [&](std::size_t index) { files[index].kind = load::classify_json_file(files[index].path); });

  std::set<std::filesystem::path> dependencies;
  if (std::ranges::contains(files, load::JsonKind::ambiguous, &SceneFile::kind))
    dependencies = find_dependencies(files);
  const auto is_skipped = [&](const SceneFile& file) {
    if (file.kind == load::JsonKind::scene || file.kind == load::JsonKind::bake_file) return false;
    if (file.kind == load::JsonKind::other_format) return true;
    // A file that has goldens is a corrupt scene: loading it reports the error, and its goldens are retained.
    if (contains_frames(io::match_normalization(golden_directory / file.name))) return false;
    std::error_code ignored_error;
    return file.kind == load::JsonKind::unrelated || dependencies.contains(canonical(file.path, ignored_error));
  };
  std::vector<SceneFile> skipped_files;
  for (SceneFile& file : std::exchange(files, {}))
    (is_skipped(file) ? skipped_files : files).push_back(std::move(file));

  if (files.empty()) {
    throw Error({.file = scene_directory,
                 .message = "there are no scenes in this directory or its subdirectories",
                 .fix = "specify the directory that contains NAME.json"});
  }
  if (const auto duplicate = std::ranges::adjacent_find(files, {}, &SceneFile::name); duplicate != files.end())
    throw make_name_collision_error(duplicate[1].path, duplicate->path, duplicate->name);
  return {std::move(files), std::move(skipped_files)};
}

Error make_name_collision_error(const std::filesystem::path& file, const std::filesystem::path& other_file,
                                const std::string& name) {
  return Error({.file = file,
                .message = std::format("{} also has a scene named {}, and both would use the same goldens",
                                       quote_text(other_file.native()), quote_text(name)),
                .fix = "rename one of the files"});
}

}  // namespace kadr::compare
