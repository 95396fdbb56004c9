#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "load/mesh.h"
#include "load/rig/named_rig.h"

// The stages of `read_rig`.

namespace kadr::load {

/// Appends tracks to `animation`, which is a clip, a skeleton's base tracks or a layer's override tracks.
struct ClipReader {
  const motion::Skeleton& skeleton;
  const RigNames& names;
  LoadContext& context;
  Timebase& timebase;
  motion::Animation& animation;

  /// Reads "bones", "parts" and "ik", each a map from names to tracks.
  void read_tracks(const MergedObject& fields) const;

  /// Reads a bone's "angle" or "turn", "offset" and "scale".
  void read_bone_tracks(const JsonField& field, std::uint32_t bone_index) const;
  /// Reads a constraint's "target", "bend" and "mix".
  void read_ik_tracks(const JsonField& field, std::uint32_t constraint_index) const;
  /// Reads the "pivot" of `object`, if present.
  void read_pivot_track(const JsonField& object) const;
};

motion::Animation read_clip(const JsonField& field, const motion::Skeleton& skeleton, const RigNames& names,
                            LoadContext& context);

/// Reads "travel".
motion::RootMotionMode read_root_motion_mode(const std::optional<JsonField>& field,
                                             motion::RootMotionMode default_mode);

/// Returns 0 for a root bone. A bone's "offset" is relative to its parent's tip.
inline double get_parent_length(const motion::Skeleton& skeleton, std::uint32_t bone_index) {
  const int parent_index = skeleton.bones[bone_index].parent_index;
  return parent_index == motion::kNone ? 0 : skeleton.bones[parent_index].length;
}

/// Reads the bones of `skeleton_field` and their strokes, parents first. `base_reader` receives their tracks.
void read_bones(const JsonField& skeleton_field, const ClipReader& base_reader, scene::Rig& rig, RigNames& names);

/// Adds one item of a skeleton's "ik". `base_reader` receives its tracks.
void read_ik_constraint(const JsonField& field, const ClipReader& base_reader, motion::Skeleton& skeleton,
                        RigNames& names);

/// Reads a skeleton's "poses": sets the bone lengths that `bone_fields` omit, and adds angle tracks to `base_reader`.
/// `bone_fields` is parallel to `skeleton.bones`. Returns, for each bone, whether it is in the poses.
std::vector<bool> read_base_poses(const JsonField& field, const std::vector<JsonField>& bone_fields,
                                  const ClipReader& base_reader, motion::Skeleton& skeleton);

/// Reads a clip's "poses", whose lengths must match the skeleton's. The clip's "bones" must already have been read.
void read_clip_poses(const JsonField& field, const ClipReader& clip_reader);

/// The pose, at frame 0, in which a part is bound to its bones.
struct BindPose {
  const motion::Skeleton& skeleton;
  const NameTable& bone_names;
  std::span<const Affine> bone_matrices;
  Affine part_transform;
};

/// Reads a part's "bone", "weights" or "bones". With "bones", an empty `mesh` is replaced by a generated one.
motion::SkinBinding read_binding(const MergedObject& fields, const scene::Sprite& sprite, const BindPose& bind_pose,
                                 automesh::TriangleMesh& mesh);

/// Reads "parts" and "skins" from `skeleton_field`. The bones of `rig` must already have their rest pose.
void read_parts(const JsonField& skeleton_field, LoadContext& context, scene::Rig& rig, RigNames& names);

}  // namespace kadr::load
