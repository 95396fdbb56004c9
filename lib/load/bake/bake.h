#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "load/load_scene.h"
#include "load/values.h"
#include "scene/rig_summary.h"

namespace kadr::load {

/// Whether `root` is a Spine export or a bake file.
bool can_bake(const JsonField& root);

/// Returns one scene per selected animation. `Scene::name` is the animation's directory name, without the file stem.
std::vector<scene::Scene> bake_scenes(const JsonField& root, const LoadOptions& options, AssetLoader& assets);

/// Returns no value unless `file` is a Spine export.
std::optional<scene::RigSummary> summarize_rig(const std::filesystem::path& file, const LoadOptions& options);

/// Converts each of `names` to a single portable path component that is unique even if case is ignored.
/// A name that already meets both conditions is unchanged.
std::vector<std::string> make_directory_names(const std::vector<std::string>& names);

}  // namespace kadr::load
