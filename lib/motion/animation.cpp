#include "motion/animation.h"

#include <cassert>
#include <cstddef>

namespace kadr::motion {
namespace {

double& get_property(LayerPose& layer, LayerProperty property, std::uint32_t channel_index) {
  switch (property) {
    case LayerProperty::x: return layer.position.x;
    case LayerProperty::y: return layer.position.y;
    case LayerProperty::anchor_x: return layer.anchor.x;
    case LayerProperty::anchor_y: return layer.anchor.y;
    case LayerProperty::scale_x: return layer.scale.x;
    case LayerProperty::scale_y: return layer.scale.y;
    case LayerProperty::opacity: return layer.opacity;
    case LayerProperty::z: return layer.z;
    case LayerProperty::red: return layer.tint.r;
    case LayerProperty::green: return layer.tint.g;
    case LayerProperty::blue: return layer.tint.b;
    case LayerProperty::alpha: return layer.tint.a;
    case LayerProperty::dark_red: return layer.dark_tint.r;
    case LayerProperty::dark_green: return layer.dark_tint.g;
    case LayerProperty::dark_blue: return layer.dark_tint.b;
    case LayerProperty::channel_weight: return layer.channels[channel_index].weight;
    case LayerProperty::channel_next_weight: return layer.channels[channel_index].next_weight;
    case LayerProperty::channel_closure: return layer.channels[channel_index].closure;
    case LayerProperty::angle: break;
  }
  return layer.angle;
}

int& get_property(LayerPose& layer, DiscreteLayerProperty property, std::uint32_t channel_index) {
  switch (property) {
    case DiscreteLayerProperty::visible: return layer.visible;
    case DiscreteLayerProperty::attachment: return layer.attachment;
    case DiscreteLayerProperty::channel_next_target: return layer.channels[channel_index].next_target;
    case DiscreteLayerProperty::channel_target:
      // A new target cancels any transition from lower-priority timelines. The continuous timelines, which are applied
      // later, set this target's transition.
      layer.channels[channel_index].next_weight = layer.channels[channel_index].closure = 0;
      return layer.channels[channel_index].target;
    case DiscreteLayerProperty::cel: break;
  }
  return layer.cel;
}

template <typename Property, typename Value>
void apply_layer_timeline(const Timeline<Property, Value>& timeline, Time time, std::span<LayerPose> poses) {
  assert(timeline.owner_index < poses.size());
  get_property(poses[timeline.owner_index], timeline.property, timeline.channel_index) =
      timeline.track.evaluate_at(time);
}

void apply_deform_timeline(const DeformTimeline& timeline, Time time, std::vector<Deformation>& deformations) {
  std::erase_if(deformations, [&](const Deformation& deformation) { return deformation.group == timeline.group; });
  const std::size_t index = timeline.shape_index.evaluate_at(time);
  assert(index < timeline.shapes.size());
  const double next_weight = index + 1 < timeline.shapes.size() ? timeline.next_shape_weight.evaluate_at(time) : 0;
  deformations.push_back({timeline.group, &timeline.shapes[index], 1 - next_weight});
  if (next_weight != 0) deformations.push_back({timeline.group, &timeline.shapes[index + 1], next_weight});
}

}  // namespace

double& get_bone_property(BonePose& bone, BoneProperty property) {
  switch (property) {
    case BoneProperty::x: return bone.position.x;
    case BoneProperty::y: return bone.position.y;
    case BoneProperty::scale_x: return bone.scale.x;
    case BoneProperty::scale_y: return bone.scale.y;
    case BoneProperty::shear_x: return bone.shear.x;
    case BoneProperty::shear_y: return bone.shear.y;
    case BoneProperty::angle: break;
  }
  return bone.angle;
}

void LayerTimelines::apply_to_poses(Time time, std::span<LayerPose> poses) const {
  for (const auto& timeline : discrete) apply_layer_timeline(timeline, time, poses);
  for (const auto& timeline : blend_modes) poses[timeline.owner_index].blend = timeline.track.evaluate_at(time);
  for (const auto& timeline : continuous) apply_layer_timeline(timeline, time, poses);
}

void LayerTimelines::fold_constants_into(std::span<LayerPose> poses) {
  apply_to_poses(0, poses);
  const auto is_constant = [](const auto& timeline) { return timeline.track.is_constant(); };
  std::erase_if(discrete, is_constant);
  std::erase_if(blend_modes, is_constant);
  std::erase_if(continuous, is_constant);
}

void Animation::apply_to_pose(Time time, Pose& pose) const {
  for (const auto& timeline : bone_timelines)
    get_bone_property(pose.bones[timeline.owner_index], timeline.property) = timeline.track.evaluate_at(time);
  slot_timelines.apply_to_poses(time, pose.slots);
  for (const auto& [constraint_index, parameter_index, track] : constraint_timelines)
    pose.constraint_parameters[constraint_index][parameter_index] = track.evaluate_at(time);
  for (const auto& timeline : discrete_timelines) {
    const int value = timeline.track.evaluate_at(time);
    switch (timeline.property) {
      case DiscreteRigProperty::inherit: pose.bones[timeline.owner_index].inherit = value; break;
      case DiscreteRigProperty::sequence: pose.sequences[timeline.owner_index] = value; break;
      case DiscreteRigProperty::draw_order: pose.draw_order = value; break;
    }
  }
  for (const DeformTimeline& timeline : deform_timelines) apply_deform_timeline(timeline, time, pose.deformations);
}

}  // namespace kadr::motion
