#include <format>

#include "load/read_track.h"
#include "load/rig/rig_reader.h"

#include <format>

#include "load/read_track.h"
#include "load/rig/rig_reader.h"

namespace kadr::load {
namespace {

void read_part_tracks(const ClipReader& reader, const JsonField& field) {
  static const auto kPartKeys = concatenate_keys({"cel", "channels"}, kLayerTrackKeys);
  if (reader.names.is_imported) {
    field.require_known_keys({"attachment", "opacity", "visible", "tint", "blend", "z"});
  } else {
    field.require_known_keys(kPartKeys);
  }
  const std::uint32_t slot_index = reader.names.parts.resolve_key(field);
  const LayerNames& names = reader.names.names_by_slot[slot_index];
  const LayerTrackReader track_reader{reader.context, reader.timebase, reader.animation.slot_timelines, slot_index};
  track_reader.read_tracks(MergedObject(field), names);
  for (const JsonField& channel : get_optional_members(field.find_member("channels"))) {
    channel.require_known_keys({"target", "weight"});
    track_reader.read_channel(channel, names.morph_channels.resolve_key(channel), names);
  }
}

/// Returns "angle" or "turn". It must be the key that the bone was declared with, or clips could not be blended.
std::optional<JsonField> find_angle_member(const JsonField& field, const motion::Skeleton& skeleton,
                                           std::uint32_t bone_index) {
  reject_conflicting_keys(field.find_member("angle"), field.find_member("turn"));
  const bool is_absolute = skeleton.rest_pose.bones[bone_index].inherit == motion::kInheritOnlyTranslation;
  const std::string_view expected_key = is_absolute ? "angle" : "turn";
  const auto wrong_member = field.find_member(is_absolute ? "turn" : "angle");
  if (!wrong_member) return field.find_member(expected_key);
  throw wrong_member->make_error(
      std::format(R"(bone {} is declared with "{}", not "{}")", quote_text(skeleton.bones[bone_index].name),
                  expected_key, wrong_member->get_key()),
      std::format(R"(use "{}" here, or change the bone's declaration)", expected_key));
}

}  // namespace

void ClipReader::read_tracks(const MergedObject& fields) const {
  for (const JsonField& bone : get_optional_members(fields.find_member("bones"))) {
    bone.require_known_keys({"angle", "turn", "offset", "scale"});
    read_bone_tracks(bone, names.bones.resolve_key(bone));
  }
  for (const JsonField& part : get_optional_members(fields.find_member("parts"))) read_part_tracks(*this, part);
  for (const JsonField& constraint : get_optional_members(fields.find_member("ik"))) {
    constraint.require_known_keys({"target", "bend", "mix"});
    read_ik_tracks(constraint, names.constraints.resolve_key(constraint));
  }
}

void ClipReader::read_bone_tracks(const JsonField& field, std::uint32_t bone_index) const {
  using enum motion::BoneProperty;
  const auto add_timeline = [&](motion::BoneProperty property, const JsonTrack& track, const auto& read_value) {
    animation.bone_timelines.push_back({property, bone_index, track.build_track(timebase, read_value)});
  };
  if (const auto member = find_angle_member(field, skeleton, bone_index)) {
    add_timeline(angle, read_json_track(*member, timebase), read_number);
  }
  if (const auto member = field.find_member("offset")) {
    const double parent_length = get_parent_length(skeleton, bone_index);
    const JsonTrack track = read_json_track(*member, timebase);
    add_timeline(x, track, [&](const JsonField& value) { return parent_length + value.get_vec2().x; });
    add_timeline(y, track, [](const JsonField& value) { return -value.get_vec2().y; });
  }
  if (const auto member = field.find_member("scale")) {
    const JsonTrack track = read_json_track(*member, timebase);
    add_timeline(scale_x, track, [](const JsonField& value) { return read_scale(value).x; });
    add_timeline(scale_y, track, [](const JsonField& value) { return read_scale(value).y; });
  }
}

void ClipReader::read_ik_tracks(const JsonField& field, std::uint32_t constraint_index) const {
  using enum motion::IkConstraint::Parameter;
  const motion::Constraint& constraint = skeleton.constraints[constraint_index];
  const auto* ik = std::get_if<motion::IkConstraint>(&constraint.solver);
  if (ik == nullptr) {
    throw field.make_error(quote_text(constraint.name) + " is not an IK constraint", "animate its target bone instead");
  }
  const auto add_timeline = [&](motion::IkConstraint::Parameter parameter, const motion::Track<double>& track) {
    animation.constraint_timelines.push_back({constraint_index, parameter, track});
  };
  if (const auto target = field.find_member("target")) {
    if (ik->target_index) {
      throw target->make_error(std::format("constraint {} already targets bone {}", quote_text(constraint.name),
                                           quote_text(skeleton.bones[*ik->target_index].name)),
                               R"(animate that bone's "offset" instead)");
    }
    const JsonTrack track = read_json_track(*target, timebase);
    add_timeline(kTargetX, track.build_track(timebase, [](const JsonField& value) { return value.get_vec2().x; }));
    add_timeline(kTargetY, track.build_track(timebase, [](const JsonField& value) { return -value.get_vec2().y; }));
  }
  if (const auto bend = field.find_member("bend")) {
    add_timeline(kBendClockwise, read_step_track(*bend, timebase, [](const JsonField& value) {
                   return value.get_enum<double>({{"counterclockwise", 0}, {"clockwise", 1}});
                 }));
  }
  if (const auto mix = field.find_member("mix")) {
    add_timeline(kMix, read_track(*mix, timebase, [](const JsonField& value) { return value.get_number(0, 1); }));
  }
}

void ClipReader::read_pivot_track(const JsonField& object) const {
  const auto pivot = object.find_member("pivot");
  if (!pivot) return;
  animation.pivot = read_track(*pivot, timebase, [&](const JsonField& value) {
    if (value.get_string() != "origin") return static_cast<int>(names.bones.resolve_value(value));
    if (!names.bones.find_index("origin")) return motion::kOriginPivot;
    throw value.make_error(R"("origin" is ambiguous: it names both the skeleton's origin and a bone)",
                           "rename the bone");
  });
}

motion::Animation read_clip(const JsonField& field, const motion::Skeleton& skeleton, const RigNames& names,
                            LoadContext& context) {
  field.require_known_keys({"length", "bones", "parts", "ik", "poses", "pivot", "travel"});
  motion::Animation clip{
      .name = field.get_key(),
      .root_motion_mode = read_root_motion_mode(field.find_member("travel"), motion::RootMotionMode::along_x)};
  Timebase timebase = context.timebase.make_clip_timebase();
  const ClipReader reader{skeleton, names, context, timebase, clip};
  reader.read_tracks(MergedObject(field));
  if (const auto poses = field.find_member("poses")) read_clip_poses(*poses, reader);
  reader.read_pivot_track(field);

  const auto length = field.find_member("length");
  clip.duration = length ? timebase.read_duration(*length) : timebase.get_end_time();
  if (const auto& key_pair = timebase.get_first_key_pair(); key_pair && clip.duration == 0) {
    throw key_pair->make_error(
        std::format(R"("from" and "to" span clip {}, but its length is 0)", quote_text(clip.name)),
        R"(set the clip's "length" in frames)");
  }
  if (clip.duration < kMinPeriod) clip.duration = 0;
  timebase.resolve_duration(clip.duration);
  return clip;
}

motion::RootMotionMode read_root_motion_mode(const std::optional<JsonField>& field,
                                             motion::RootMotionMode default_mode) {
  using enum motion::RootMotionMode;
  if (!field) return default_mode;
  return field->get_enum<motion::RootMotionMode>({{"x", along_x}, {"xy", both_axes}, {"none", in_place}});
}

}  // namespace kadr::load
