#pragma once

#include <array>
#include <memory>
#include <string_view>

#include "load/rig/named_rig.h"

namespace kadr::load {

inline constexpr std::array<std::string_view, 9> kSkeletonLayerKeys{
    "skeleton", "play", "skin", "bones", "parts", "ik", "atlas", "premultiplied", "no_physics"};

/// A skeleton layer without its root motion, which depends on the scene's duration.
struct PendingSkeletonLayer {
  JsonField field;  ///< The location of root motion errors.
  std::shared_ptr<const scene::Rig> rig;
  std::shared_ptr<const motion::ResolvedSkin> skin;
  motion::Playlist playlist;

  scene::SkeletonLayer build_layer(Time last_frame) &&;
};

/// Reads `kSkeletonLayerKeys`.
PendingSkeletonLayer read_skeleton_layer(const MergedObject& fields, LoadContext& context);

}  // namespace kadr::load
