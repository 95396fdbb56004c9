#include "load/rig/named_rig.h"

#include <utility>

#include "load/rig/rig_reader.h"

namespace kadr::load {

RigNames RigNames::from_imported_skeleton(const motion::Skeleton& skeleton) {
  RigNames names{.bones = NameTable::from_named_items("bone", skeleton.bones),
                 .parts = NameTable::from_named_items("slot", skeleton.slots),
                 .constraints = NameTable::from_named_items("IK constraint", skeleton.constraints),
                 .clips = NameTable::from_named_items("animation", skeleton.animations),
                 .skins = NameTable::from_named_items("skin", skeleton.skins),
                 .is_imported = true};
  for (const motion::Slot& slot : skeleton.slots) {
    names.names_by_slot.push_back({.attachments = NameTable("attachment", slot.attachment_names)});
  }
  return names;
}

NamedRig read_rig(const JsonField& field, LoadContext& context) {
  field.require_known_keys(
      {"$schema", "bones", "width", "color", "poses", "pivot", "parts", "skins", "ik", "animations"});
  const auto rig = std::make_shared<scene::Rig>();
  motion::Skeleton& skeleton = rig->skeleton;
  RigNames names;
  const ClipReader base_reader{skeleton, names, context, context.timebase, skeleton.base_tracks};

  read_bones(field, base_reader, *rig, names);
  for (const JsonField& constraint : get_optional_items(field.find_member("ik"))) {
    read_ik_constraint(constraint, base_reader, skeleton, names);
  }
  base_reader.read_pivot_track(field);
  // The rest pose has the base tracks' values at frame 0, which makes the constant tracks redundant.
  skeleton.base_tracks.apply_to_pose(0, skeleton.rest_pose);
  const auto is_constant = [](const auto& timeline) { return timeline.track.is_constant(); };
  std::erase_if(skeleton.base_tracks.bone_timelines, is_constant);
  std::erase_if(skeleton.base_tracks.constraint_timelines, is_constant);
  read_parts(field, context, *rig, names);

  for (const JsonField& clip : get_optional_members(field.find_member("animations"))) {
    names.clips.add_name(clip.get_key(), clip);
    skeleton.animations.push_back(read_clip(clip, skeleton, names, context));
  }
  return {rig, std::move(names)};
}

}  // namespace kadr::load
