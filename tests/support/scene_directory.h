#pragma once

#include <stdexcept>
#include <string>
#include <vector>

#include <gmock/gmock.h>

#include "inspect/inspection.h"
#include "load/load_scene.h"
#include "support/temporary_directory.h"

namespace kadr {

/// A temporary directory to load scenes from. It initially contains "dot.png": 8x4 pixels of opaque white.
class SceneDirectory : public TemporaryDirectory {
 public:
  SceneDirectory() { write_file("dot.png", image::RgbaImage({8, 4}, {255, 255, 255, 255})); }

  scene::Scene load_json(std::string_view json, const load::LoadOptions& options = {}) const {
    assets::AssetCache cache;
    return std::move(load::load_scenes(write_file("scene.json", json), options, cache).front());
  }

  /// Loads a transparent 64x64 scene with `layers`. `keys` holds further JSON members, each followed by a comma.
  scene::Scene load_layers(const std::string& layers, const std::string& keys = "") const {
    return load_json(R"({"size": [64, 64], )" + keys + R"("layers": [)" + layers + "]}");
  }

  std::string capture_layers_error(const std::string& layers, const std::string& keys = "") const {
    return capture_error_message([&] { load_layers(layers, keys); });
  }
};

/// The bone `name` of the first layer.
inline inspect::InspectedBone inspect_bone(const scene::Scene& scene, int frame, std::string_view name) {
  const std::vector<inspect::InspectedLayer> layers = inspect::inspect_frame(scene, frame);
  for (const inspect::InspectedBone& bone : layers.at(0).bones) {
    if (bone.name == name) return bone;
  }
  throw std::out_of_range("the first layer has no bone named " + std::string(name));
}

/// Draw `index` of the first layer.
inline inspect::InspectedDraw inspect_draw(const scene::Scene& scene, int frame, std::size_t index = 0) {
  return inspect::inspect_frame(scene, frame).at(0).draws.at(index);
}

}  // namespace kadr
