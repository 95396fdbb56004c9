#pragma once

#include <array>
#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "import/spine/rig_builder.h"
#include "load/background.h"
#include "load/load_scene.h"

namespace kadr::load {

inline constexpr std::array<std::string_view, 13> kBakeFileKeys{
    "$schema", "rig", "atlas", "premultiplied", "no_physics", "animation", "all",
    "skin",    "fps", "scale", "size",          "origin",     "background"};

/// The name of a requested animation or skin.
struct SelectedName {
  std::string name;
  std::string location;  ///< A command-line option, or a JSON pointer into the bake file.
};

/// The keys of the bake file, if there is one, overridden by the command-line options.
struct BakeSettings {
  std::filesystem::path file;  ///< The bake file, or else the export.
  spine::SpineDocument document;
  spine::RigOptions rig_options;
  std::vector<SelectedName> animations;
  bool selects_all_animations = false;
  std::vector<SelectedName> skins;
  FrameRate authored_fps;  ///< The bake file's, or else the export's.
  FrameRate fps;           ///< `--fps`, or else `authored_fps`.
  scene::CanvasLayoutRequest layout_request;
  BackgroundSettings background;
};

/// Whether `root` is an object with the key "rig".
bool is_bake_file(const JsonField& root);

/// `root` is a Spine export or a bake file.
BakeSettings read_bake_settings(const JsonField& root, const LoadOptions& options, AssetLoader& assets);

}  // namespace kadr::load
