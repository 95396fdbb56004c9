#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "import/spine/rig_builder.h"
#include "load/load_scene.h"
#include "load/values.h"
#include "scene/layer.h"

// The readers and checks that skeleton layers and bake files share.

namespace kadr::load {

/// Loads the JSON file whose path is in `field`. Throws an error that names the format if kadr cannot read it.
JsonField load_rig_file(const JsonField& field, AssetLoader& assets);

/// Reads "atlas", "premultiplied" and "no_physics".
spine::RigOptions read_rig_options(const MergedObject& fields, const LoadOptions& options, AssetLoader& assets);

/// Checks a rig for which no skin is selected. Throws an error that lists the skins if, in the setup pose, one skin
/// adds more than the default skin draws, measured as slot count times area. Otherwise returns an entry for
/// `Scene::notes` if the skins have images that the default skin lacks.
std::optional<std::string> check_default_skin(const scene::Rig& rig, const std::filesystem::path& file);

}  // namespace kadr::load
