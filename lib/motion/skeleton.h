#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <variant>
#include <vector>

#include "motion/animation.h"
#include "motion/constraint.h"
#include "motion/skinning.h"

// The model into which key pairs, kadr rigs and Spine rigs are loaded. In skeleton space the y axis points up. The
// loaders validate all indices.

namespace kadr::motion {

/// Converts skeleton space to layer space, and is its own inverse.
inline constexpr Affine kFlipY{{1, 0}, {0, -1}, {}};

struct Bone {
  std::string name;
  int parent_index = kNone;  ///< Less than this bone's index.
  double length = 0;
  bool requires_skin = false;  ///< Active only if an active skin lists it.
};

/// A draw order entry with at most one active attachment. Each item of a kadr rig's "parts" is a slot.
struct Slot {
  std::string name;
  std::uint32_t bone_index = 0;  ///< The slot is hidden while this bone is inactive.
  std::vector<std::string> attachment_names;
};

/// The geometry of a slot's content. Textures are stored in the scene module.
struct Attachment {
  struct Textured {};
  /// The vertices form a clipping mask for the following slots in draw order, up to and including `end_slot_index`.
  struct Clipping {
    int end_slot_index = kNone;
  };
  struct NonRendered {};

  std::variant<Textured, Clipping, PathGeometry, NonRendered> role;
  SkinBinding binding;
  std::vector<Vec2> points;  ///< Empty for a sprite without a mesh.
  Morph morph;               ///< Weighted by the slot's channels.
  int deform_group = kNone;  ///< Matches `DeformTimeline::group`.
  int sequence = kNone;      ///< Index into `Pose::sequences`, which then overrides the slot's cel.
  int default_cel = 0;       ///< The cel index while the sequence's value is `kNone`.

  bool is_textured() const { return std::holds_alternative<Textured>(role); }
};

/// Maps the slots' attachment names to attachments.
struct Skin {
  struct Entry {
    std::uint32_t slot_index = 0;
    std::uint32_t name_index = 0;  ///< Index into `Slot::attachment_names`.
    std::uint32_t attachment_index = 0;
  };

  std::string name;
  std::vector<Entry> entries;
  std::vector<std::uint32_t> bone_indices;
  std::vector<std::uint32_t> constraint_indices;
};

struct Skeleton {
  std::vector<Bone> bones;
  std::vector<Slot> slots;  ///< Back to front.
  std::vector<Attachment> attachments;
  std::vector<Constraint> constraints;                  ///< In evaluation order.
  std::vector<std::vector<std::uint32_t>> draw_orders;  ///< Each lists every slot, back to front.

  Skin default_skin;  ///< Always active, with the lowest priority.
  std::vector<Skin> skins;

  Pose rest_pose;         ///< Has one item per bone, slot, constraint and sequence.
  Animation base_tracks;  ///< In scene time, applied before every clip.
  std::vector<Animation> animations;
};

/// The active skins of a skeleton, merged.
struct ResolvedSkin {
  std::vector<std::vector<int>> attachments;  ///< By slot index and name index; `kNone` if no skin defines it.
  std::vector<bool> active_bones;
  std::vector<bool> active_constraints;
};

/// Merges the default skin and `skin_indices`. Later skins override earlier ones.
ResolvedSkin resolve_skins(const Skeleton& skeleton, std::span<const std::uint32_t> skin_indices);

/// Sets `bone_mask` from `bone_index`, which may be `kNone`, toward the root, up to the first bone that is already set.
void select_bone_and_ancestors(const Skeleton& skeleton, int bone_index, std::vector<bool>& bone_mask);

/// Returns the slot's index into `skeleton.attachments`, or `kNone`.
int find_active_attachment(const Skeleton& skeleton, const ResolvedSkin& skin, const Pose& pose,
                           std::uint32_t slot_index);

/// Returns each bone's transform from bone space to skeleton space, without constraints.
std::vector<Affine> compute_bone_matrices(const Skeleton& skeleton, const Pose& pose);

/// Like `compute_bone_matrices`, but applies the constraints that are active in `skin`. May modify `pose.bones`.
std::vector<Affine> solve_constraints(const Skeleton& skeleton, const ResolvedSkin& skin, Pose& pose);

/// Returns the vertices of `attachment` in skeleton space: deformed, morphed, then skinned.
std::vector<Vec2> compute_posed_vertices(const Attachment& attachment, const Pose& pose, std::uint32_t slot_index,
                                         std::span<const Affine> bone_matrices);

/// Returns the slot indices, back to front.
std::vector<std::uint32_t> compute_draw_order(const Skeleton& skeleton, const Pose& pose);

/// The traversal of one bone.
struct TraversalStep {
  std::uint32_t bone_index = 0;
  bool is_backtrack = false;  ///< From tip to start, along a bone that was already visited.

  friend bool operator==(TraversalStep, TraversalStep) = default;
};

/// Returns a continuous depth-first traversal from the origin to the last leaf's tip, visiting children in index order.
/// Each item of `parent_indices` is less than its index, and negative for a root bone.
std::vector<TraversalStep> traverse_bone_tree(std::span<const int> parent_indices);

}  // namespace kadr::motion
