#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "core/geometry.h"

namespace kadr::motion {

/// The bones and weights that skin an attachment's points.
struct SkinBinding {
  struct BoneBinding {
    std::uint32_t bone_index = 0;
    Affine to_bone;  ///< Inverse bind matrix: attachment space to bone space.
  };
  struct Influence {
    std::uint32_t point_index = 0;
    std::uint32_t binding_index = 0;
    double weight = 0;
  };

  /// A vertex whose bone rotations are blended about `joint`, because linear blend skinning would lose volume there.
  struct BendVertex {
    std::uint32_t vertex_index = 0;
    Vec2 joint;  ///< In attachment space.
  };

  std::vector<BoneBinding> bones;
  /// Grouped by vertex. The influences of a vertex may reference the same point or different points. If empty, each
  /// point is a vertex bound rigidly to `bones[0]`.
  std::vector<Influence> influences;
  std::vector<std::uint32_t> influence_end_offsets;  ///< By vertex: its end offset in `influences`.
  std::vector<BendVertex> bend_vertices;
};

/// Returns the vertices in skeleton space, by linear blend skinning except for `binding.bend_vertices`.
/// `point_transform` is applied to `points` first. Weights are not normalized.
std::vector<Vec2> skin_vertices(const SkinBinding& binding, std::span<const Vec2> points, const Affine& point_transform,
                                std::span<const Affine> bone_matrices);

}  // namespace kadr::motion
