#pragma once

#include <array>
#include <string_view>

#include "load/load_scene.h"
#include "load/values.h"

namespace kadr::load {

inline constexpr std::array<std::string_view, 11> kSceneKeys{
    "$schema", "version", "size", "fps", "last_frame", "loop", "background", "camera", "layers", "audio", "golden"};

/// Reads a scene file. The caller sets the result's `name`, `input_paths` and `fingerprint`.
scene::Scene read_scene(const JsonField& root, const LoadOptions& options, AssetLoader& assets);

}  // namespace kadr::load
