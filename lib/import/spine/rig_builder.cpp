#include "import/spine/rig_builder.h"

#include <algorithm>
#include <cassert>
#include <format>
#include <map>
#include <utility>

#include "core/limits.h"
#include "core/overloaded.h"
#include "core/text.h"
#include "core/trig.h"
#include "import/spine/atlas.h"
#include "import/spine/build_state.h"
#include "io/path_matching.h"

namespace kadr::spine {
namespace {

using Role = decltype(motion::Attachment::role);
using Textured = motion::Attachment::Textured;

/// Flips the points, since y points down in an attachment and up in a bone.
motion::Attachment bind_vertices(Role role, const VertexData& vertices, std::uint32_t slot_bone_index) {
  assert(vertices.influences.empty() || vertices.influences.size() == vertices.points.size());
  motion::Attachment attachment{.role = std::move(role), .points = vertices.points};
  for (Vec2& point : attachment.points) point.y = -point.y;
  motion::SkinBinding& binding = attachment.binding;
  if (vertices.influences.empty()) binding.bones = {{slot_bone_index, motion::kFlipY}};
  std::map<std::uint32_t, std::uint32_t> binding_indices;  // By bone index.
  for (std::uint32_t point_index = 0; const auto& [bone_index, weight] : vertices.influences) {
    const auto [entry, is_new] = binding_indices.try_emplace(bone_index, binding.bones.size());
    if (is_new) binding.bones.push_back({bone_index, motion::kFlipY});
    binding.influences.push_back({point_index++, entry->second, weight});
  }
  binding.influence_end_offsets = vertices.influence_end_offsets;
  return attachment;
}

motion::PathGeometry build_path_geometry(const PathData& path, const SourceLocation& location) {
  const std::size_t vertex_count = path.vertices.get_vertex_count();
  if (vertex_count % 3 != 0 || vertex_count < 6) {
    throw location.make_error(
        std::format("the path has {} vertices, but requires 3 per knot and at least 2 knots", vertex_count));
  }
  const std::size_t curve_count = vertex_count / 3 - (path.is_closed ? 0 : 1);
  if (path.cumulative_lengths && path.cumulative_lengths->size() < curve_count) {
    throw location.make_error(
        std::format("the path has {} lengths for {} curves", path.cumulative_lengths->size(), curve_count));
  }
  return {path.is_closed, path.cumulative_lengths.value_or(std::vector<double>{})};
}

motion::Attachment build_attachment(std::uint32_t index, BuildState& state) {
  const AttachmentData& data = state.document.attachments[index];
  const std::uint32_t bone_index = state.document.slots[data.slot_index].bone_index;
  const Overloaded build_geometry{
      [&](const RegionData& region) {
        const Affine to_bone = Affine::make_translation(region.position) *
                               Affine::make_rotation(make_unit_vector(region.angle)) *
                               Affine::make_scaling(region.scale);
        return motion::Attachment{.binding = {.bones = {{bone_index, to_bone * motion::kFlipY}}}};
      },
      [&](const MeshData& mesh) { return bind_vertices(Textured{}, mesh.vertices, bone_index); },
      [&](const LinkedMeshData& link) {
        const auto* mesh = std::get_if<MeshData>(&state.document.attachments[link.source_index].geometry);
        if (mesh == nullptr) {
          throw data.location.make_error(
              std::format("the source {} is not a mesh with vertices", quote_text(link.source_name)),
              "link it to a mesh that has vertices");
        }
        state.count_generated_items(data.location, static_cast<double>(mesh->vertices.points.size()));
        if (link.inherits_timelines) state.linked_mesh_indices[link.source_index].push_back(index);
        return bind_vertices(Textured{}, mesh->vertices, bone_index);
      },
      [&](const ClippingData& clipping) {
        return bind_vertices(motion::Attachment::Clipping{clipping.end_slot_index}, clipping.vertices, bone_index);
      },
      [&](const PathData& path) {
        return bind_vertices(build_path_geometry(path, data.location), path.vertices, bone_index);
      },
      [&](const NonRenderedData& shape) {
        return bind_vertices(motion::Attachment::NonRendered{}, shape.vertices, bone_index);
      }};
  return std::visit(build_geometry, data.geometry);
}

void build_constraints(const SpineDocument& document, const RigOptions& options, motion::Skeleton& skeleton) {
  if (!document.physics_constraints.empty() && !options.no_physics) {
    const auto& [location, name] = document.physics_constraints.front();
    throw location.make_error(
        std::format("the physics constraint {} is not supported: it makes each frame depend on the previous one",
                    quote_text(name)),
        R"(pass --no-physics, or write "no_physics": true, to render the rig without its physics)");
  }
  for (const auto& [bones_location, constraint, setup_parameters] : document.constraints) {
    const auto* ik = std::get_if<motion::IkConstraint>(&constraint.solver);
    if (ik != nullptr && ik->child_index &&
        std::cmp_not_equal(document.bones[*ik->child_index].parent_index, ik->bone_index)) {
      throw bones_location.make_error(
          std::format("the IK bone {} is not a child of {}", quote_text(document.bones[*ik->child_index].name),
                      quote_text(document.bones[ik->bone_index].name)),
          "list the parent, then the child");
    }
    skeleton.constraints.push_back(constraint);
    skeleton.rest_pose.constraint_parameters.push_back(setup_parameters);
  }
}

Atlas load_atlas(const std::filesystem::path& rig_file, const RigOptions& options, AssetLoader& assets) {
  const std::filesystem::path file = options.atlas ? io::match_normalization(*options.atlas) : find_atlas(rig_file);
  Atlas atlas = parse_atlas(assets.load_text(file), file);
  if (options.premultiplied) {
    for (AtlasPage& page : atlas.pages) page.is_premultiplied = options.premultiplied;
    assets.track_setting(*options.premultiplied ? "premultiplied" : "straight");
  } else if (has_pma_name(file)) {
    assets.track_setting("pma name");
  }
  return atlas;
}

}  // namespace

void BuildState::count_generated_items(const SourceLocation& location, double count) {
  generated_item_count += count;
  if (generated_item_count <= limits::kMaxGeneratedItemCount) return;
  throw location.make_error(std::format("sequences, linked meshes and draw orders expand past the limit of {} items",
                                        format_thousands(limits::kMaxGeneratedItemCount)),
                            "split the rig, or increase the delay of its sequences");
}

scene::Rig build_rig(const SpineDocument& document, ImportContext& context) {
  BuildState state{.document = document, .context = context};
  motion::Skeleton& skeleton = state.rig.skeleton;
  skeleton.bones = document.bones;
  skeleton.slots = document.slots;
  skeleton.rest_pose = {.bones = document.bone_setup_poses, .slots = document.slot_setup_poses};
  skeleton.skins = document.skins;
  for (motion::Skin& skin : skeleton.skins) {
    // The default skin is always active, so selecting it adds nothing.
    if (skin.name == "default") skeleton.default_skin = std::exchange(skin, {.name = "default"});
  }
  build_constraints(document, context.options, skeleton);
  state.linked_mesh_indices.resize(document.attachments.size());
  for (std::uint32_t i = 0; i < document.attachments.size(); ++i) {
    skeleton.attachments.push_back(build_attachment(i, state));
  }
  state.rig.sprites.resize(skeleton.attachments.size());
  if (std::ranges::any_of(skeleton.attachments, &motion::Attachment::is_textured)) {
    build_sprites(load_atlas(document.file, context.options, context.assets), state);
  }
  for (const AnimationData& data : document.animations) skeleton.animations.push_back(build_animation(data, state));
  return std::move(state.rig);
}

}  // namespace kadr::spine
