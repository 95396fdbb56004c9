#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "load/json_kind.h"

namespace kadr::compare {

struct SceneFile {
  std::filesystem::path path;
  std::string name;  ///< The path within the scene directory, in NFC and without its extension: "enemies/vine".
  load::JsonKind kind = load::JsonKind::scene;
};

/// Both lists are sorted by name.
struct SceneSearchResult {
  std::vector<SceneFile> scene_files;    ///< Scenes and bake files.
  std::vector<SceneFile> skipped_files;  ///< All other JSON files.
};

/// Searches `scene_directory` and its subdirectories, except hidden entries and `golden_directory`. Throws if there are
/// no scenes, or if two have the same name.
SceneSearchResult find_scene_files(const std::filesystem::path& scene_directory,
                                   const std::filesystem::path& golden_directory);

/// The error for two files that each have a scene called `name`.
Error make_name_collision_error(const std::filesystem::path& file, const std::filesystem::path& other_file,
                                const std::string& name);

}  // namespace kadr::compare
