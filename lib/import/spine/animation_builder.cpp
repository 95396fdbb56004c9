#include <algorithm>
#include <cassert>
#include <cstdlib>
#include <format>
#include <span>
#include <utility>

#include "import/spine/build_state.h"
#include "import/spine/track_builder.h"

namespace kadr::spine {
namespace {

double get_color_component(const motion::LayerPose& pose, motion::LayerProperty property) {
  const std::array components{pose.tint.r,      pose.tint.g,      pose.tint.b,     pose.tint.a,
                              pose.dark_tint.r, pose.dark_tint.g, pose.dark_tint.b};
  using enum motion::LayerProperty;
  static_assert(std::to_underlying(dark_blue) - std::to_underlying(red) == 6);
  return components.at(std::to_underlying(property) - std::to_underlying(red));
}

void add_pose_timelines(const AnimationData& data, const motion::Pose& setup_pose, const ImportContext& context,
                        motion::Animation& animation) {
  const auto get_value = [](const KeyframeData<int>& keyframe) { return keyframe.value; };
  for (const auto& [bone, property, keyframes] : data.bone_timelines) {
    using enum motion::BoneProperty;
    const SetupBlend blend = property == scale_x || property == scale_y ? SetupBlend::multiply : SetupBlend::add;
    motion::BonePose bone_pose = setup_pose.bones[bone];
    const double setup_value = motion::get_bone_property(bone_pose, property);
    animation.bone_timelines.push_back(
        {property, bone, build_continuous_track(keyframes, setup_value, blend, context)});
  }
  for (const auto& [bone, property, keyframes] : data.inherit_timelines) {
    animation.discrete_timelines.push_back(
        {motion::DiscreteRigProperty::inherit, bone,
         build_discrete_track(keyframes, setup_pose.bones[bone].inherit, context, get_value)});
  }
  for (const auto& [slot, property, keyframes] : data.color_timelines) {
    const double setup_value = get_color_component(setup_pose.slots[slot], property);
    animation.slot_timelines.continuous.push_back(
        {property, slot, build_continuous_track(keyframes, setup_value, SetupBlend::replace, context)});
  }
  for (const auto& [slot, property, keyframes] : data.attachment_timelines) {
    animation.slot_timelines.discrete.push_back(
        {motion::DiscreteLayerProperty::attachment, slot,
         build_discrete_track(keyframes, setup_pose.slots[slot].attachment, context, get_value)});
  }
  for (const auto& [constraint, parameter, keyframes] : data.constraint_timelines) {
    const double setup_value = setup_pose.constraint_parameters[constraint][parameter];
    animation.constraint_timelines.push_back(
        {constraint, parameter, build_continuous_track(keyframes, setup_value, SetupBlend::replace, context)});
  }
}

motion::Displacement build_displacement(const KeyframeData<DeformOffsets>& keyframe, std::size_t point_count) {
  const auto& [first_coordinate, offsets] = keyframe.value;
  if (first_coordinate + offsets.size() > 2 * point_count) {
    throw keyframe.location.make_error(
        std::format("the keyframe deforms {} coordinates, but the attachment has only {}",
                    first_coordinate + offsets.size(), 2 * point_count));
  }
  motion::Displacement shape;
  for (std::size_t i = 0; i < offsets.size(); ++i) {
    if (offsets[i] == 0) continue;
    const auto point_index = static_cast<std::uint32_t>((first_coordinate + i) / 2);
    if (shape.offsets.empty() || shape.offsets.back().point_index != point_index) {
      shape.offsets.push_back({point_index});
    }
    shape.offsets.back().delta += (first_coordinate + i) % 2 == 0 ? Vec2{offsets[i], 0} : Vec2{0, -offsets[i]};
  }
  return shape;
}

motion::DeformTimeline build_deform_timeline(const TimelineData<DeformOffsets>& timeline, BuildState& state) {
  std::vector<motion::Attachment>& attachments = state.rig.skeleton.attachments;
  const int group = static_cast<int>(timeline.target_index);
  if (std::exchange(attachments[group].deform_group, group) != group) {
    for (const std::uint32_t index : state.linked_mesh_indices[group]) attachments[index].deform_group = group;
  }
  std::vector<motion::Displacement> shapes(1);  // Shape 0 is undeformed, and applies before the first keyframe.
  auto shape_track = build_discrete_track(timeline.keyframes, 0, state.context, [&](const auto& keyframe) {
    shapes.push_back(build_displacement(keyframe, attachments[group].points.size()));
    return static_cast<int>(shapes.size()) - 1;
  });
  return {group, std::move(shapes), std::move(shape_track), build_weight_track(timeline.keyframes, state.context)};
}

/// The image that a sequence shows `step` delays after image 0.
int compute_image_index(SequencePlayback::Mode mode, int step, int image_count) {
  using enum SequencePlayback::Mode;
  assert(step >= 0 && image_count > 0);
  const int last_index = image_count - 1;
  int index = std::min(step, last_index);
  if (mode == loop || mode == loop_reverse) index = step % image_count;
  if ((mode == ping_pong || mode == ping_pong_reverse) && last_index > 0) {
    index = last_index - std::abs(step % (2 * last_index) - last_index);
  }
  return mode >= once_reverse ? last_index - index : index;
}

/// Generates one keyframe per image change, up to `duration`.
motion::Track<int> build_sequence_track(const TimelineData<SequencePlayback>& timeline, int image_count, Time duration,
                                        BuildState& state) {
  using enum SequencePlayback::Mode;
  const std::vector<Time> times = convert_keyframe_times(timeline.keyframes, state.context);
  motion::Track<int>::Keyframes output{{0, motion::kNone}};
  for (std::size_t i = 0; i < times.size(); ++i) {
    const auto& [mode, first_index, delay_seconds] = timeline.keyframes[i].value;
    const Time delay = convert_to_frames(delay_seconds, state.context);
    const Time end = i + 1 < times.size() ? times[i + 1] : duration;
    double step_count = mode == hold || delay == 0 ? 0 : motion::compute_phase(end - times[i], delay).cycle_count;
    if (mode == once || mode == once_reverse) step_count = std::min<double>(step_count, image_count);
    state.count_generated_items(timeline.keyframes[i].location, step_count + 1);
    for (int step = 0; step <= step_count; ++step) {
      output.push_back(
          {std::min(times[i] + step * delay, end), compute_image_index(mode, first_index + step, image_count)});
    }
  }
  return motion::Track<int>(std::move(output));
}

void add_sequence_timelines(const TimelineData<SequencePlayback>& timeline, BuildState& state,
                            motion::Animation& animation) {
  std::vector<std::uint32_t> target_indices = state.linked_mesh_indices[timeline.target_index];
  target_indices.push_back(timeline.target_index);
  state.count_generated_items(timeline.keyframes[0].location, static_cast<double>(target_indices.size()));
  for (const std::uint32_t index : target_indices) {
    const int sequence_index = state.rig.skeleton.attachments[index].sequence;
    if (sequence_index == motion::kNone) continue;
    const int image_count = static_cast<int>(state.rig.sprites[index].cels.size());
    animation.discrete_timelines.push_back({motion::DiscreteRigProperty::sequence,
                                            static_cast<std::uint32_t>(sequence_index),
                                            build_sequence_track(timeline, image_count, animation.duration, state)});
  }
}

/// The slots in `offsets` are positioned first; the others fill the gaps in their setup order.
std::vector<std::uint32_t> build_draw_order(std::span<const DrawOrderOffset> offsets, std::uint32_t slot_count) {
  const std::uint32_t unassigned = slot_count;
  std::vector<std::uint32_t> order(slot_count, unassigned);
  std::vector<bool> is_moved(slot_count);
  for (const auto& [location, slot_index, offset] : offsets) {
    const std::int64_t position = std::int64_t{slot_index} + offset;
    if (position < 0 || position >= slot_count) {
      throw location.make_error(
          std::format("offset {} moves slot {} outside the range 0 to {}", offset, slot_index, slot_count - 1));
    }
    if (is_moved[slot_index] || order[position] != unassigned) {
      throw location.make_error("the keyframe moves one slot twice, or two slots to the same index");
    }
    order[position] = slot_index;
    is_moved[slot_index] = true;
  }
  for (std::uint32_t next_slot_index = 0; std::uint32_t& slot_index : order) {
    if (slot_index != unassigned) continue;
    while (is_moved[next_slot_index]) ++next_slot_index;
    slot_index = next_slot_index++;
  }
  return order;
}

}  // namespace

motion::Animation build_animation(const AnimationData& data, BuildState& state) {
  motion::Skeleton& skeleton = state.rig.skeleton;
  motion::Animation animation{.name = data.name, .duration = convert_to_frames(data.duration_seconds, state.context)};
  add_pose_timelines(data, skeleton.rest_pose, state.context, animation);
  for (const auto& timeline : data.deform_timelines) {
    animation.deform_timelines.push_back(build_deform_timeline(timeline, state));
  }
  for (const auto& timeline : data.sequence_timelines) add_sequence_timelines(timeline, state, animation);
  if (data.draw_order_keyframes.empty()) return animation;

  const auto add_draw_order = [&](const KeyframeData<std::vector<DrawOrderOffset>>& keyframe) {
    state.count_generated_items(keyframe.location, static_cast<double>(skeleton.slots.size()));
    skeleton.draw_orders.push_back(build_draw_order(keyframe.value, skeleton.slots.size()));
    return static_cast<int>(skeleton.draw_orders.size()) - 1;
  };
  animation.discrete_timelines.push_back(
      {motion::DiscreteRigProperty::draw_order, 0,
       build_discrete_track(data.draw_order_keyframes, motion::kNone, state.context, add_draw_order)});
  return animation;
}

}  // namespace kadr::spine
