#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <variant>
#include <vector>

#include "motion/pose.h"
#include "motion/track.h"

namespace kadr::motion {

/// A track bound to one pose property. Its values are absolute: they replace the current value.
template <typename Property, typename Value>
struct Timeline {
  Property property{};
  std::uint32_t owner_index = 0;  ///< Index of the bone, slot or sequence.
  Track<Value> track;
  std::uint32_t channel_index = 0;  ///< Index of the morph channel, for `channel_*` properties.
};

enum class BoneProperty : std::uint8_t { x, y, angle, scale_x, scale_y, shear_x, shear_y };
double& get_bone_property(BonePose& bone, BoneProperty property);

enum class LayerProperty : std::uint8_t {
  x,
  y,
  anchor_x,
  anchor_y,
  angle,
  scale_x,
  scale_y,
  opacity,
  z,
  red,
  green,
  blue,
  alpha,
  dark_red,
  dark_green,
  dark_blue,
  channel_weight,
  channel_next_weight,
  channel_closure,
};
enum class DiscreteLayerProperty : std::uint8_t { visible, cel, attachment, channel_target, channel_next_target };
enum class DiscreteRigProperty : std::uint8_t { inherit, sequence, draw_order };

/// The timelines of a skeleton's slots, or of one layer. Each `owner_index` is an index into `poses`.
struct LayerTimelines {
  std::vector<Timeline<LayerProperty, double>> continuous;
  std::vector<Timeline<DiscreteLayerProperty, int>> discrete;
  std::vector<Timeline<std::monostate, BlendMode>> blend_modes;

  void apply_to_poses(Time time, std::span<LayerPose> poses) const;
  /// Writes the values at time 0 to `poses` and removes the constant timelines.
  void fold_constants_into(std::span<LayerPose> poses);
};

/// A track bound to one constraint parameter. `parameter_index` is a value of the solver's `Parameter` enum.
struct ConstraintTimeline {
  std::uint32_t constraint_index = 0;
  std::uint32_t parameter_index = 0;
  Track<double> track;
};

/// Interpolates the attachments whose `deform_group` equals `group` through a list of shapes.
struct DeformTimeline {
  int group = 0;
  std::vector<Displacement> shapes;
  Track<int> shape_index;
  Track<double> next_shape_weight;  ///< Blend weight of the shape at `shape_index` + 1.
};

/// The axes along which the root motion of a looping clip displaces the skeleton.
enum class RootMotionMode : std::uint8_t { along_x, both_axes, in_place };

/// The pivot value for the skeleton's origin. Any other value is a bone index and denotes that bone's tip.
inline constexpr int kOriginPivot = -1;

/// An animation clip: timelines in clip-local time, from 0 to `duration`.
struct Animation {
  std::string name;
  Time duration = 0;

  std::vector<Timeline<BoneProperty, double>> bone_timelines;
  LayerTimelines slot_timelines;
  std::vector<ConstraintTimeline> constraint_timelines;
  std::vector<Timeline<DiscreteRigProperty, int>> discrete_timelines;
  std::vector<DeformTimeline> deform_timelines;

  std::optional<Track<int>> pivot;
  RootMotionMode root_motion_mode = RootMotionMode::along_x;

  /// Overwrites the properties of `pose` that this clip animates. Other properties are unchanged.
  void apply_to_pose(Time time, Pose& pose) const;
};

}  // namespace kadr::motion
