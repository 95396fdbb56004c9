#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "core/geometry.h"

// Constraints modify the sampled pose, in order. Each has a fixed configuration and animatable parameters. Bone and
// slot indices refer to the skeleton.

namespace kadr::motion {

inline constexpr std::size_t kConstraintParameterCount = 7;

/// Indexed by the solver's `Parameter` enum. A boolean parameter is true above 0.5.
using ConstraintParameters = std::array<double, kConstraintParameterCount>;

/// Inverse kinematics: aims one bone at a target, or rotates a bone and its child so that the child's tip reaches it.
struct IkConstraint {
  enum Parameter : std::uint8_t {
    kMix,
    kSoftness,       ///< Distance before full extension at which a two-bone chain starts to decelerate.
    kBendClockwise,  ///< Boolean: the child's direction of rotation relative to its parent.
    kStretch,        ///< Boolean: scale up to reach a target that is out of range.
    kCompress,       ///< Boolean: scale a single bone down to end at a closer target.
    kTargetX,        ///< Target position, in the space of the bone `target_index`.
    kTargetY,
  };

  std::uint32_t bone_index = 0;
  std::optional<std::uint32_t> child_index;
  std::optional<std::uint32_t> target_index;  ///< If empty, the target is in skeleton space.
  bool scales_uniformly = false;              ///< `kStretch` and `kCompress` also scale the y axis.
};

/// Drives transform properties of `bone_indices` from those of the bone `source_index`.
struct TransformConstraint {
  /// Identifies both a transform property and the parameter that holds its mix.
  enum Parameter : std::uint8_t { kAngle, kX, kY, kScaleX, kScaleY, kShearY };
  static constexpr std::size_t kPropertyCount = 6;

  /// to = clamp(from * factor + offset, min, max).
  struct Mapping {
    Parameter from = kAngle;
    Parameter to = kAngle;
    double factor = 1;
    double offset = 0;
    double min = -std::numeric_limits<double>::infinity();
    double max = std::numeric_limits<double>::infinity();
  };

  std::vector<std::uint32_t> bone_indices;
  std::uint32_t source_index = 0;
  std::vector<Mapping> mappings;
  std::array<double, kPropertyCount> offsets{};  ///< Added to the source's properties, in its bone space.
  bool is_source_local = false;                  ///< Read in parent space, not skeleton space.
  bool is_target_local = false;                  ///< Write in parent space, not skeleton space.
  bool is_additive = false;                      ///< Add to the bones' properties; scales multiply.
};

/// Positions bones along the active path attachment of the slot `slot_index`.
struct PathConstraint {
  enum Parameter : std::uint8_t { kPosition, kSpacing, kMixAngle, kMixX, kMixY };

  /// The interpretation of `kSpacing`.
  enum class SpacingMode : std::uint8_t {
    bone_length,   ///< A distance added to each bone's length.
    fixed,         ///< The distance between the origins of consecutive bones.
    fraction,      ///< That distance, as a fraction of the path's arc length.
    proportional,  ///< The fraction of the path that all bones span, divided in proportion to their lengths.
  };
  enum class RotationMode : std::uint8_t {
    tangent,      ///< Along the path's tangent.
    chain,        ///< Toward the next bone's path position; that bone then starts at this one's tip.
    chain_scale,  ///< Toward the next bone's path position, and scaled to reach it.
  };

  std::vector<std::uint32_t> bone_indices;
  std::uint32_t slot_index = 0;
  bool position_is_fraction = true;  ///< If false, `kPosition` is an arc length.
  SpacingMode spacing_mode = SpacingMode::bone_length;
  RotationMode rotation_mode = RotationMode::tangent;
  double angle_offset = 0;
};

/// The properties of a path attachment. Its vertices are three per knot: in-handle, knot, out-handle.
struct PathGeometry {
  bool is_closed = false;
  /// Cumulative arc length at the end of each curve in the rest pose. If empty, the posed path is measured and
  /// parameterized by arc length.
  std::vector<double> rest_lengths;
};

struct Constraint {
  std::string name;
  std::variant<IkConstraint, TransformConstraint, PathConstraint> solver;
  bool requires_skin = false;  ///< Active only if an active skin lists it.
};

}  // namespace kadr::motion
