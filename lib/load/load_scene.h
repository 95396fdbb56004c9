#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "assets/asset_cache.h"
#include "scene/scene.h"

namespace kadr::load {

struct LoadOptions {
  std::optional<double> scale;
  std::optional<PixelSize> size;
  std::optional<FrameRate> fps;
  std::optional<std::string> background;  ///< "#rrggbb", "#rrggbbaa" or an image path.
  std::optional<std::filesystem::path> speech_model_directory;
  bool no_physics = false;

  // The options below apply to a rig or a bake file. With a scene they are errors.
  std::optional<std::string> animation;
  bool selects_all_animations = false;
  bool defaults_to_all_animations = false;  ///< Instead of throwing without `animation`. Ignored by a scene.
  std::vector<std::string> skins;
  std::optional<std::filesystem::path> atlas;
  std::optional<bool> premultiplied;
};

/// Returns one scene for a scene file, and one per selected animation for a rig or a bake file.
/// If `accessed_paths` is not null, it receives every path that is opened or looked up, even when loading fails.
std::vector<scene::Scene> load_scenes(const std::filesystem::path& file, const LoadOptions& options,
                                      assets::AssetCache& cache,
                                      std::vector<std::filesystem::path>* accessed_paths = nullptr);

/// Returns the first scene of `file`, with default options and a temporary cache.
scene::Scene load_scene(const std::filesystem::path& file);

}  // namespace kadr::load
