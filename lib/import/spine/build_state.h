#pragma once

#include <cstdint>
#include <vector>

#include "import/spine/atlas.h"
#include "import/spine/rig_builder.h"

namespace kadr::spine {

/// State shared by the stages of `build_rig`.
struct BuildState {
  const SpineDocument& document;
  ImportContext& context;
  scene::Rig rig;
  /// For each attachment, the linked meshes that inherit its timelines.
  std::vector<std::vector<std::uint32_t>> linked_mesh_indices;
  double generated_item_count = 0;

  /// Counts points and keyframes that the export implies but does not list. Throws past `kMaxGeneratedItemCount`.
  void count_generated_items(const SourceLocation& location, double count);
};

/// Creates the sprite of each textured attachment, with one cel per image.
void build_sprites(const Atlas& atlas, BuildState& state);
motion::Animation build_animation(const AnimationData& data, BuildState& state);

}  // namespace kadr::spine
