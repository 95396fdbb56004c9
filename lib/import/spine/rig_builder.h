#pragma once

#include <filesystem>
#include <optional>

#include "assets/asset_loader.h"
#include "core/time.h"
#include "import/spine/document.h"
#include "scene/layer.h"

namespace kadr::spine {

using assets::AssetLoader;
using assets::SharedTexture;

struct RigOptions {
  std::optional<std::filesystem::path> atlas;  ///< Default: the result of `find_atlas`.
  std::optional<bool> premultiplied;           ///< Default: as the atlas declares, or detected from the pixels.
  bool no_physics = false;                     ///< Ignore physics constraints, which are otherwise an error.
};

struct ImportContext {
  AssetLoader& assets;
  FrameRate authored_fps;  ///< The rate whose frames keyframe times are snapped to first.
  FrameRate fps;           ///< The rendered rate. The rig's tracks are timed in its frames.
  RigOptions options;
};

/// Validates `document`, loads its atlas and converts it to a rig. Errors name the location in the export or atlas.
scene::Rig build_rig(const SpineDocument& document, ImportContext& context);

}  // namespace kadr::spine
