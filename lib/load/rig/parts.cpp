#include <format>
#include <utility>

#include "load/load_caches.h"
#include "load/rig/rig_reader.h"

#include <format>
#include <utility>

#include "load/load_caches.h"
#include "load/rig/rig_reader.h"

namespace kadr::load {
namespace {

/// The keys of a part that a skin may override.
constexpr std::array<std::string_view, 9> kAttachmentKeys{"sprite", "cels",    "mask", "color_key", "filter",
                                                          "mesh",   "weights", "bone", "bones"};

/// Reorders a skin's cels to match `part_cel_names`, so that one track indexes both. A single cel serves every index.
void reorder_skin_cels(const JsonField& error_field, const NameTable& part_cel_names, LoadContext& context,
                       NamedSprite& skin_sprite) {
  scene::CelList& skin_cels = skin_sprite.sprite.cels;
  if (skin_cels.size() == 1) return;
  skin_cels = context.caches.reordered_skin_cels.get_or_create({skin_cels.get_identity(), &part_cel_names}, [&] {
    std::vector<scene::Cel> cels;
    for (const std::string& name : part_cel_names.get_names()) {
      const auto index = skin_sprite.names->cels->find_index(name);
      if (!index) {
        throw error_field.make_error("the skin lacks the part's cel " + quote_text(name),
                                     "give the skin the same cel names as the part");
      }
      cels.push_back(skin_cels[*index]);
    }
    return scene::CelList(std::move(cels));
  });
}

struct PartReader {
  const std::vector<JsonField>& parts;
  LoadContext& context;
  scene::Rig& rig;
  RigNames& names;
  motion::Skeleton& skeleton = rig.skeleton;
  std::vector<Affine> rest_bone_matrices = motion::compute_bone_matrices(skeleton, skeleton.rest_pose);

  void read_part(const JsonField& field) {
    static const auto kKeys = concatenate_keys({"name", "clip", "cel", "morph"}, kAttachmentKeys, kLayerTrackKeys);
    field.require_known_keys(kKeys);
    const MergedObject fields(field);
    const std::string name = field.get_string_or("name", std::format("part {}", skeleton.slots.size()));
    const std::uint32_t slot_index = names.parts.add_name(name, field);
    skeleton.slots.push_back({.name = name, .attachment_names = {name}});
    motion::LayerPose& rest_pose = skeleton.rest_pose.slots.emplace_back();

    NamedSprite sprite = read_named_sprite(fields, context);
    LayerNames& slot_names = names.names_by_slot.emplace_back(LayerNames{sprite.names});
    motion::LayerTimelines timelines;
    const LayerTrackReader track_reader{context, context.timebase, timelines, slot_index};
    track_reader.read_base_tracks(fields, slot_names);
    timelines.apply_to_poses(0, skeleton.rest_pose.slots);

    skeleton.default_skin.entries.push_back(read_attachment(slot_index, fields, std::move(sprite)));
    if (const auto morph = field.find_member("morph")) {
      track_reader.declare_channels(*morph, skeleton.attachments.back().morph, slot_names, rest_pose);
    }
    timelines.fold_constants_into(skeleton.rest_pose.slots);
    motion::LayerTimelines& base_timelines = skeleton.base_tracks.slot_timelines;
    base_timelines.continuous.append_range(timelines.continuous);
    base_timelines.discrete.append_range(timelines.discrete);
    base_timelines.blend_modes.append_range(timelines.blend_modes);
  }

  /// Reads each part's "clip", which may name any part, so every part must have been read.
  void read_clip_sources() {
    for (const JsonField& part : parts) {
      scene::ClipSource& clip_source = rig.slot_clips.emplace_back();
      if (const auto clip = part.find_member("clip"); clip && clip->is_string()) {
        clip_source = scene::Matte{names.parts.resolve_value(*clip)};
      } else if (clip) {
        clip_source = read_clip_polygon_track(*clip, context.timebase);
      }
    }
    for (std::size_t slot_index = 0; slot_index < parts.size(); ++slot_index) {
      std::size_t chain_length = 0;
      for (std::size_t i = slot_index; const auto* matte = std::get_if<scene::Matte>(&rig.slot_clips[i]);
           i = matte->index) {
        if (++chain_length > limits::kMaxMatteChainLength) throw make_matte_chain_error(parts[slot_index]["clip"]);
      }
    }
  }

  void read_skin(const JsonField& field) {
    names.skins.add_name(field.get_key(), field);
    motion::Skin skin{.name = field.get_key()};
    for (const JsonField& entry : field.get_members()) {
      const std::uint32_t slot_index = names.parts.resolve_key(entry);
      if (entry.is_null()) {
        skin.entries.push_back(add_attachment(slot_index, {.role = motion::Attachment::NonRendered{}}, {}));
        continue;
      }
      entry.require_known_keys(kAttachmentKeys);
      const MergedObject fields = MergedObject(parts[slot_index]).copy_with_override(entry);
      NamedSprite sprite = read_named_sprite(fields, context);
      reorder_skin_cels(entry, *names.names_by_slot[slot_index].cels->cels, context, sprite);
      skin.entries.push_back(read_attachment(slot_index, fields, std::move(sprite)));
      context.count_generated_items(entry, skeleton.attachments.back().points.size());
    }
    skeleton.skins.push_back(std::move(skin));
  }

  motion::Skin::Entry add_attachment(std::uint32_t slot_index, motion::Attachment attachment, scene::Sprite sprite) {
    skeleton.attachments.push_back(std::move(attachment));
    rig.sprites.push_back(std::move(sprite));
    return {slot_index, 0, static_cast<std::uint32_t>(rig.sprites.size() - 1)};
  }

  motion::Skin::Entry read_attachment(std::uint32_t slot_index, const MergedObject& fields, NamedSprite named_sprite) {
    automesh::TriangleMesh mesh;
    if (const auto field = fields.find_member("mesh")) mesh = read_mesh(*field, named_sprite.bounds, context);
    const BindPose bind_pose{skeleton, names.bones, rest_bone_matrices,
                             skeleton.rest_pose.slots[slot_index].compute_transform()};
    motion::Attachment attachment{.binding = read_binding(fields, named_sprite.sprite, bind_pose, mesh)};
    if (!mesh.vertices.empty()) attach_mesh(fields.get_top_object(), mesh, context, named_sprite.sprite);
    if (const auto morph = fields.find_member("morph")) attachment.morph = read_morph(*morph, mesh.vertices, context);
    attachment.points = std::move(mesh.vertices);
    return add_attachment(slot_index, std::move(attachment), std::move(named_sprite.sprite));
  }
};

}  // namespace

void read_parts(const JsonField& skeleton_field, LoadContext& context, scene::Rig& rig, RigNames& names) {
  const std::vector<JsonField> parts = get_optional_items(skeleton_field.find_member("parts"));
  check_limit(skeleton_field, parts.size(), limits::kMaxLayerCount, "parts");
  PartReader reader{parts, context, rig, names};
  for (const JsonField& part : parts) reader.read_part(part);
  reader.read_clip_sources();
  for (const JsonField& skin : get_optional_members(skeleton_field.find_member("skins"))) reader.read_skin(skin);
}

}  // namespace kadr::load
