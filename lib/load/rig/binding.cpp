#include <algorithm>
#include <format>
#include <map>
#include <utility>

#include "automesh/bone_weights.h"
#include "load/rig/rig_reader.h"

namespace kadr::load {
namespace {

/// Returns the inverse bind matrix, from layer space (y down) to the space of the bone.
motion::SkinBinding::BoneBinding bind_bone(std::uint32_t bone_index, const BindPose& bind_pose,
                                           const JsonField& error_field) {
  if (const auto to_bone = bind_pose.bone_matrices[bone_index].compute_inverse()) {
    return {bone_index, *to_bone * motion::kFlipY};
  }
  throw error_field.make_error(std::format("bone {} has a singular transform at frame 0, so no part can be bound to it",
                                           quote_text(bind_pose.skeleton.bones[bone_index].name)),
                               R"(use a nonzero "scale" at frame 0)");
}

motion::SkinBinding read_weights(const JsonField& field, const BindPose& bind_pose, std::size_t vertex_count) {
  if (vertex_count == 0) {
    throw field.make_error(R"("weights" requires "mesh")", R"(add "mesh", or use "bones" to generate both)");
  }
  const std::vector<JsonField> items = field.get_items();
  if (items.size() != vertex_count) {
    throw field.make_error(
        std::format(R"("weights" has length {}, but the mesh has {} vertices)", items.size(), vertex_count),
        "specify one object of weights per vertex");
  }
  motion::SkinBinding binding;
  std::map<std::uint32_t, std::uint32_t> binding_indices_by_bone;
  for (std::uint32_t vertex_index = 0; vertex_index < vertex_count; ++vertex_index) {
    const std::size_t influence_offset = binding.influences.size();
    double total_weight = 0;
    for (const JsonField& member : items[vertex_index].get_members()) {
      const std::uint32_t bone_index = bind_pose.bone_names.resolve_key(member);
      const double weight = member.get_number();
      if (weight < 0) throw member.make_error("the weight " + format_value(member) + " is negative", "use 0 or more");
      if (weight == 0) continue;
      const auto [entry, is_new] = binding_indices_by_bone.try_emplace(bone_index, binding.bones.size());
      if (is_new) binding.bones.push_back(bind_bone(bone_index, bind_pose, member));
      binding.influences.push_back({vertex_index, entry->second, weight});
      total_weight += weight;
    }
    if (total_weight == 0) {
      throw items[vertex_index].make_error(std::format("the weights of vertex {} are all zero", vertex_index),
                                           "give at least one bone a positive weight");
    }
    for (auto& influence : std::span(binding.influences).subspan(influence_offset)) influence.weight /= total_weight;
    binding.influence_end_offsets.push_back(static_cast<std::uint32_t>(binding.influences.size()));
  }
  return binding;
}

/// Returns the weights of the vertices of `mesh`, which is generated first if it is empty.
std::vector<automesh::VertexWeights> generate_weights(const JsonField& field, const scene::Sprite& sprite,
                                                      const std::vector<automesh::Segment>& segments,
                                                      automesh::TriangleMesh& mesh) {
  if (!mesh.vertices.empty()) return automesh::compute_vertex_weights(mesh, segments);
  if (const PixelRect bounds = automesh::compute_content_bounds(sprite.cels);
      std::max(bounds.get_width(), bounds.get_height()) > limits::kMaxImageDimension) {
    throw field.make_error(std::format("the part's cels span {} pixels, but a generated mesh is limited to {} per side",
                                       format_size(bounds.get_size()), limits::kMaxImageDimension),
                           "check their offsets and anchors in the sheet");
  }
  const automesh::OccupancyGrid occupancy(sprite.cels);
  if (occupancy.get_occupied_area() == 0) {
    throw field.make_error("the sprite is fully transparent, so no mesh can be generated", "check its image");
  }
  automesh::WeightedMesh weighted_mesh = automesh::build_weighted_mesh(occupancy, segments);
  mesh = std::move(weighted_mesh.mesh);
  return std::move(weighted_mesh.weights);
}

motion::SkinBinding read_automatic_binding(const JsonField& field, const scene::Sprite& sprite,
                                           const BindPose& bind_pose, automesh::TriangleMesh& mesh) {
  const std::optional<Affine> to_sprite = (motion::kFlipY * bind_pose.part_transform).compute_inverse();
  if (!to_sprite) {
    throw field.make_error("the part has a singular transform at frame 0, so its weights cannot be computed",
                           R"(use a nonzero "scale" at frame 0)");
  }
  motion::SkinBinding binding;
  std::vector<automesh::Segment> segments;
  NameTable unique_names("bone in this list");
  for (const JsonField& name : field.get_items()) {
    const std::uint32_t bone_index = bind_pose.bone_names.resolve_value(name);
    unique_names.add_name(name.get_string(), name);
    binding.bones.push_back(bind_bone(bone_index, bind_pose, name));
    const Affine bone_to_sprite = *to_sprite * bind_pose.bone_matrices[bone_index];
    const Vec2 tip{bind_pose.skeleton.bones[bone_index].length, 0};
    segments.push_back({bone_to_sprite.origin, bone_to_sprite.map_point(tip)});
  }
  if (segments.empty()) throw field.make_error(R"("bones" is empty)", "list at least one bone");

  const std::vector<automesh::VertexWeights> weights = generate_weights(field, sprite, segments, mesh);
  for (std::uint32_t i = 0; i < weights.size(); ++i) {
    for (const auto& [index, weight] : weights[i].influences) binding.influences.push_back({i, index, weight});
    binding.influence_end_offsets.push_back(static_cast<std::uint32_t>(binding.influences.size()));
    if (weights[i].influences.size() > 1) binding.bend_vertices.push_back({i, weights[i].joint});
  }
  return binding;
}

}  // namespace

motion::SkinBinding read_binding(const MergedObject& fields, const scene::Sprite& sprite, const BindPose& bind_pose,
                                 automesh::TriangleMesh& mesh) {
  std::optional<JsonField> field = fields.find_exclusive_member({"bone", "bones", "weights"});
  if (const auto mesh_field = fields.find_member("mesh"); mesh_field && mesh_field->find_member("weights")) {
    reject_conflicting_keys(field, mesh_field->find_member("weights"));
    field = mesh_field->find_member("weights");
  }
  if (!field) {
    throw fields.get_top_object().make_error("the part is not bound to a bone",
                                             R"(add "bone", "bones", or a mesh with "weights")");
  }
  if (field->get_key() == "bones") return read_automatic_binding(*field, sprite, bind_pose, mesh);
  if (field->get_key() == "weights") return read_weights(*field, bind_pose, mesh.vertices.size());
  return {.bones = {bind_bone(bind_pose.bone_names.resolve_value(*field), bind_pose, *field)}};
}

}  // namespace kadr::load
