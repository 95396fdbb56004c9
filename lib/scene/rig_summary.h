#pragma once

#include <string>
#include <vector>

#include "core/geometry.h"
#include "core/time.h"

namespace kadr::scene {

/// The contents of a rig. Bounds are in rig units with y down, and use the selected skins.
struct RigSummary {
  struct Clip {
    std::string name;
    double duration_seconds = 0;
    int frame_count = 0;
    bool is_looping = false;
    Bounds bounds;
  };

  std::string version;
  FrameRate fps;
  std::vector<std::string> bones;
  std::vector<std::string> slots;
  std::vector<std::string> skins;
  Bounds setup_bounds;
  std::vector<Clip> animations;
};

}  // namespace kadr::scene
