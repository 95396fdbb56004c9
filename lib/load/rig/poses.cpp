#include <algorithm>
#include <cassert>
#include <format>
#include <functional>

#include "load/read_track.h"
#include "load/rig/rig_reader.h"
#include "motion/point_poses.h"

namespace kadr::load {
namespace {

JsonTrack read_poses_track(const JsonField& field, Timebase& timebase) {
  // A single pose is an object too, so it is recognized by the absence of track keys.
  const bool is_single_pose =
      field.is_object() && !field.find_member("keys") && !field.find_member("from") && !field.find_member("to");
  return is_single_pose ? JsonTrack{field, {{0, field}}} : read_json_track(field, timebase);
}

/// A "poses" track, with the tip positions converted to bone angles and lengths.
class PointPoseTrack {
 public:
  PointPoseTrack(const JsonField& field, std::span<const motion::PointPoseLink> links, const ClipReader& reader)
      : reader_(reader), track_(read_poses_track(field, reader.timebase)), measurements_(links.size()) {
    reader.context.count_generated_items(field, links.size() * track_.keyframes.size());
    for (const auto& keyframe : track_.keyframes) motion::measure_pose(links, read_pose(keyframe.value), measurements_);
  }

  bool has_bone(std::uint32_t bone_index) const { return !measurements_[bone_index].angles.empty(); }
  const std::string& get_bone_name(std::uint32_t bone_index) const { return reader_.skeleton.bones[bone_index].name; }

  /// Returns `explicit_length`, or else the mean of the measured lengths. Throws if the lengths are inconsistent.
  double resolve_length(std::uint32_t bone_index, std::optional<double> explicit_length) const {
    assert(has_bone(bone_index));
    const std::vector<double>& lengths = measurements_[bone_index].lengths;
    const auto [min_length, max_length] = std::ranges::minmax_element(lengths);
    const auto [first_extreme, second_extreme] = std::minmax(min_length, max_length);
    const std::string& name = get_bone_name(bone_index);
    const auto get_tip_field = [&](auto length) { return track_.keyframes[length - lengths.begin()].value[name]; };
    const auto check_length = [&](auto length, double expected_length, const std::string& expected_location) {
      if (motion::are_lengths_consistent(*length, expected_length)) return;
      throw get_tip_field(length).make_error(
          std::format("bone {} is {:.1f} px long in this pose, but {:.1f} px {}", quote_text(name), *length,
                      expected_length, expected_location),
          "move its tip or its parent's: a bone's length may vary only by 10% or 2 px");
    };
    if (explicit_length) {
      for (const auto length : {first_extreme, second_extreme}) {
        check_length(length, *explicit_length, "in the skeleton");
      }
      return *explicit_length;
    }
    check_length(second_extreme, *first_extreme,
                 "at " + escape_control_characters(get_tip_field(first_extreme).get_pointer()));
    return std::ranges::fold_left(lengths, 0.0, std::plus{}) / static_cast<double>(lengths.size());
  }

  /// If present, `ease` overrides the easing of every keyframe.
  void add_angle_track(std::uint32_t bone_index, const std::optional<JsonField>& ease) const {
    JsonTrack track = track_;
    for (JsonTrack::Keyframe& keyframe : track.keyframes) keyframe.easing = ease ? read_easing(*ease) : keyframe.easing;
    auto next_angle = measurements_[bone_index].angles.begin();
    reader_.animation.bone_timelines.push_back(
        {motion::BoneProperty::angle, bone_index,
         track.build_track(reader_.timebase, [&](const JsonField&) { return *next_angle++; })});
  }

 private:
  /// Returns tip positions relative to "origin", with y up. Every pose must list the same bones as the first.
  motion::PointPose read_pose(const JsonField& field) const {
    const NameTable& bone_names = reader_.names.bones;
    const auto origin_field = bone_names.find_index("origin") ? std::nullopt : field.find_member("origin");
    const Vec2 origin = origin_field ? origin_field->get_vec2() : Vec2{};
    motion::PointPose pose(bone_names.get_count());
    for (const JsonField& tip : field.get_members()) {
      if (origin_field && tip.get_key() == "origin") continue;
      pose[bone_names.resolve_key(tip)] = Vec2{tip.get_vec2().x - origin.x, origin.y - tip.get_vec2().y};
    }
    const JsonField& first_pose = track_.keyframes.front().value;
    for (std::uint32_t i = 0; i < pose.size() && &field != &first_pose; ++i) {
      if (pose[i].has_value() == has_bone(i)) continue;
      const JsonField& incomplete_pose = pose[i] ? first_pose : field;
      throw incomplete_pose.make_error(
          std::format("the pose omits bone {}, which is in another pose", quote_text(get_bone_name(i))),
          "list the same bones in every pose");
    }
    return pose;
  }

  const ClipReader& reader_;
  JsonTrack track_;
  std::vector<motion::LinkMeasurements> measurements_;  ///< By bone index.
};

/// Takes the offset and angle from the first keyframes of the base tracks in `field`. `timebase` is a scratch copy.
motion::PointPoseLink read_point_pose_link(const JsonField& field, const motion::Bone& bone, Timebase timebase) {
  motion::PointPoseLink link{
      .parent_index = bone.parent_index, .is_relative = field.find_member("turn").has_value(), .length = bone.length};
  if (const auto member = field.find_member("offset")) {
    const Vec2 offset = read_json_track(*member, timebase).keyframes.front().value.get_vec2();
    link.offset = {offset.x, -offset.y};
  }
  if (const auto member = field.find_member(link.is_relative ? "turn" : "angle")) {
    link.angle = read_json_track(*member, timebase).keyframes.front().value.get_number();
  }
  return link;
}

}  // namespace

std::vector<bool> read_base_poses(const JsonField& field, const std::vector<JsonField>& bone_fields,
                                  const ClipReader& base_reader, motion::Skeleton& skeleton) {
  assert(bone_fields.size() == skeleton.bones.size());
  std::vector<motion::PointPoseLink> links;
  links.reserve(bone_fields.size());
  for (std::size_t i = 0; i < bone_fields.size(); ++i) {
    links.push_back(read_point_pose_link(bone_fields[i], skeleton.bones[i], base_reader.timebase.make_clip_timebase()));
  }
  const PointPoseTrack poses(field, links, base_reader);

  std::vector<bool> is_posed(bone_fields.size());
  for (std::uint32_t i = 0; i < bone_fields.size(); ++i) {
    if (!poses.has_bone(i)) continue;
    if (const auto angle = bone_fields[i].find_member(links[i].is_relative ? "turn" : "angle")) {
      throw angle->make_error(std::format(R"(bone {} has "{}" and is also in "poses")",
                                          quote_text(poses.get_bone_name(i)), angle->get_key()),
                              R"(remove this key, or remove the bone from "poses")");
    }
    const bool has_length = bone_fields[i].find_member("length").has_value();
    skeleton.bones[i].length = poses.resolve_length(i, has_length ? std::optional(links[i].length) : std::nullopt);
    poses.add_angle_track(i, bone_fields[i].find_member("ease"));
    is_posed[i] = true;
  }
  return is_posed;
}

void read_clip_poses(const JsonField& field, const ClipReader& clip_reader) {
  const motion::Skeleton& skeleton = clip_reader.skeleton;
  std::vector<motion::PointPoseLink> links;
  for (std::uint32_t i = 0; i < skeleton.bones.size(); ++i) {
    const motion::BonePose& rest_pose = skeleton.rest_pose.bones[i];
    links.push_back({skeleton.bones[i].parent_index, rest_pose.position - Vec2{get_parent_length(skeleton, i), 0},
                     rest_pose.inherit == motion::kInheritAll, rest_pose.angle, skeleton.bones[i].length});
  }
  const PointPoseTrack poses(field, links, clip_reader);

  for (const auto& timeline : clip_reader.animation.bone_timelines) {
    if (timeline.property != motion::BoneProperty::angle || !poses.has_bone(timeline.owner_index)) continue;
    throw field.make_error(std::format(R"(the clip sets the angle of bone {} in both "bones" and "poses")",
                                       quote_text(poses.get_bone_name(timeline.owner_index))),
                           "remove the bone from one of them");
  }
  for (std::uint32_t i = 0; i < skeleton.bones.size(); ++i) {
    if (!poses.has_bone(i)) continue;
    poses.resolve_length(i, skeleton.bones[i].length);
    poses.add_angle_track(i, std::nullopt);
  }
}

}  // namespace kadr::load
