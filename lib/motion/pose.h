#pragma once

#include <cstdint>
#include <vector>

#include "core/color.h"
#include "core/geometry.h"
#include "motion/constraint.h"
#include "motion/morph.h"

// The animatable state at one time. Discrete properties are ints, so that `Track<int>` animates all of them.

namespace kadr::motion {

inline constexpr int kNone = -1;

/// The components of the parent's transform that a bone inherits. Its position always uses the full parent matrix.
enum Inherit : int {
  kInheritAll,
  kInheritOnlyTranslation,
  kInheritNoRotationOrReflection,
  kInheritNoScale,
  kInheritNoScaleOrReflection,
};

/// A bone's transform in parent space. The y axis points up; angles are counter-clockwise degrees.
struct BonePose {
  Vec2 position;
  double angle = 0;
  Vec2 scale{1, 1};
  Vec2 shear;  ///< Additional rotation of each axis, in degrees.
  int inherit = kInheritAll;

  /// Returns the transform from bone space to the destination space of `parent_matrix`.
  Affine compute_world_matrix(const Affine& parent_matrix) const;
};

/// The state of a scene layer or a skeleton slot. The y axis points down.
struct LayerPose {
  Vec2 position;
  Vec2 anchor;
  double angle = 0;
  Vec2 scale{1, 1};
  double opacity = 1;
  double z = 0;
  Color tint = kWhite;
  Color dark_tint = kBlack;
  int visible = 1;
  BlendMode blend = BlendMode::normal;
  int cel = 0;
  int attachment = 0;  ///< Index into `Slot::attachment_names`, or `kNone`.
  std::vector<ChannelPose> channels;

  /// Returns the transform from layer space to parent space.
  Affine compute_transform() const;
};

/// Weighted offsets for the points of each attachment whose `deform_group` equals `group`.
struct Deformation {
  int group = 0;
  const Displacement* shape = nullptr;
  double weight = 0;
};

struct Pose {
  std::vector<BonePose> bones;
  std::vector<LayerPose> slots;
  std::vector<ConstraintParameters> constraint_parameters;  ///< By constraint index.
  std::vector<int> sequences;  ///< Cel index of each sequence, or `kNone` for `Attachment::default_cel`.
  std::vector<Deformation> deformations;
  int draw_order = kNone;  ///< Index into `Skeleton::draw_orders`, or `kNone` for slot order.
};

/// Interpolates `pose` toward `target`, a pose of the same skeleton. Angles take the shortest arc; discrete properties
/// switch at `weight` 0.5.
void blend_poses(Pose& pose, const Pose& target, double weight);

}  // namespace kadr::motion
