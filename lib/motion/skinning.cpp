#include "motion/skinning.h"

#include <algorithm>
#include <cassert>

namespace kadr::motion {
namespace {

constexpr Vec2 kIdentityRotation{1, 0};

/// A matrix factored as rotation * `residual`.
struct RotationDecomposition {
  Vec2 half_rotation;  ///< The unit vector at half the rotation angle, up to sign.
  Affine residual;     ///< Scale, shear and reflection.
};

RotationDecomposition decompose_rotation(const Affine& matrix) {
  const Vec2 rotation = normalize_vector(matrix.x_axis, kIdentityRotation);
  const Vec2 bisector = rotation.x >= 0 ? Vec2{1 + rotation.x, rotation.y} : Vec2{rotation.y, 1 - rotation.x};
  return {normalize_vector(bisector, kIdentityRotation), Affine::make_rotation({rotation.x, -rotation.y}) * matrix};
}

/// Overwrites the bend vertices. The mean of two rotation matrices scales down, by 0.5 at 120 degrees. The mean of
/// their half rotations, as in dual quaternion skinning, preserves the distance to the joint and distributes the
/// rotation evenly along the outside of the bend.
void skin_bend_vertices(const SkinBinding& binding, std::span<const Vec2> points,
                        std::span<const Affine> skinning_matrices, std::span<Vec2> vertices) {
  if (binding.bend_vertices.empty()) return;
  std::vector<RotationDecomposition> decompositions(skinning_matrices.size());
  std::ranges::transform(skinning_matrices, decompositions.begin(), decompose_rotation);

  for (const auto& [vertex_index, joint] : binding.bend_vertices) {
    Vec2 centre;
    Vec2 centre_offset;
    Vec2 rotation_sum;
    for (std::uint32_t i = vertex_index == 0 ? 0 : binding.influence_end_offsets[vertex_index - 1];
         i < binding.influence_end_offsets[vertex_index]; ++i) {
      const auto& [point_index, binding_index, weight] = binding.influences[i];
      const auto& [half_rotation, residual] = decompositions[binding_index];
      centre += skinning_matrices[binding_index].map_point(joint) * weight;
      centre_offset += residual.map_vector(points[point_index] - joint) * weight;
      rotation_sum += half_rotation * (dot(rotation_sum, half_rotation) < 0 ? -weight : weight);
    }
    const Affine half_matrix = Affine::make_rotation(normalize_vector(rotation_sum, kIdentityRotation));
    vertices[vertex_index] = centre + half_matrix.map_vector(half_matrix.map_vector(centre_offset));
  }
}

}  // namespace

std::vector<Vec2> skin_vertices(const SkinBinding& binding, std::span<const Vec2> points, const Affine& point_transform,
                                std::span<const Affine> bone_matrices) {
  assert(points.empty() || !binding.bones.empty());
  std::vector<Affine> skinning_matrices;
  skinning_matrices.reserve(binding.bones.size());
  for (const auto& [bone_index, to_bone] : binding.bones)
    skinning_matrices.push_back(bone_matrices[bone_index] * to_bone * point_transform);

  if (binding.influences.empty()) {
    return points.empty() ? std::vector<Vec2>{} : skinning_matrices[0].map_points({points.begin(), points.end()});
  }

  std::vector<Vec2> vertices(binding.influence_end_offsets.size());
  std::uint32_t offset = 0;
  for (std::size_t i = 0; i < vertices.size(); ++i) {
    Vec2 weighted_sum;
    for (; offset < binding.influence_end_offsets[i]; ++offset) {
      const auto& [point_index, binding_index, weight] = binding.influences[offset];
      weighted_sum += skinning_matrices[binding_index].map_point(points[point_index]) * weight;
    }
    vertices[i] = weighted_sum;
  }
  skin_bend_vertices(binding, points, skinning_matrices, vertices);
  return vertices;
}

}  // namespace kadr::motion
