#include "load/load_scene.h"

#include <utility>

#include "import/spine/json_parser.h"
#include "load/bake/bake.h"
#include "load/json_kind.h"
#include "load/read_scene.h"

namespace kadr::load {
namespace {

/// `assets` is owned by this call, so its references into the cache are released on return.
std::vector<scene::Scene> read_scenes(const std::filesystem::path& file, const LoadOptions& options,
                                      AssetLoader assets) {
  spine::reject_binary_export(file);
  const JsonField root = assets.load_json(file);
  std::vector<scene::Scene> scenes;
  if (can_bake(root)) {
    scenes = bake_scenes(root, options, assets);
  } else if (const auto diagnostic = identify_other_format(root)) {
    throw Error(*diagnostic);
  } else {
    scenes.push_back(read_scene(root, options, assets));
  }

  std::string stem = file.stem().string();
  if (stem.find_first_not_of('.') == std::string::npos) stem = file.filename().string();
  const Fingerprint input_fingerprint = assets.compute_fingerprint();
  for (scene::Scene& scene : scenes) {
    scene.name = scene.is_baked() ? stem + '/' + scene.name : stem;
    scene.input_paths = assets.get_input_paths();
    scene.fingerprint = input_fingerprint.combine_with(scene.fingerprint);
  }
  return scenes;
}

}  // namespace

std::vector<scene::Scene> load_scenes(const std::filesystem::path& file, const LoadOptions& options,
                                      assets::AssetCache& cache, std::vector<std::filesystem::path>* accessed_paths) {
  std::vector<scene::Scene> scenes = read_scenes(file, options, AssetLoader(cache, accessed_paths));
  cache.evict_unused();
  return scenes;
}

scene::Scene load_scene(const std::filesystem::path& file) {
  assets::AssetCache cache;
  return std::move(load_scenes(file, {}, cache).front());
}

}  // namespace kadr::load
