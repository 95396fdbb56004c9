#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "core/geometry.h"

namespace kadr::motion {

/// A morph target or deform shape, stored as sparse offsets from the neutral mesh.
struct Displacement {
  struct Offset {
    std::uint32_t point_index = 0;
    Vec2 delta;
  };
  std::vector<Offset> offsets;

  void add_to_points(std::span<Vec2> points, double weight) const {
    for (const auto& [point_index, delta] : offsets) points[point_index] += delta * weight;
  }
};

inline constexpr int kNeutralTarget = -1;
/// The neutral shape, but counted in the total weight, so that other channels' normalized weights stay continuous
/// during pauses in speech.
inline constexpr int kRestingMouthTarget = -2;

/// The state of one morph channel. During a transition, `weight` is divided between `target` and `next_target`.
struct ChannelPose {
  int target = kNeutralTarget;
  double weight = 0;
  int next_target = kNeutralTarget;
  double next_weight = 0;  ///< The fraction of `weight` assigned to `next_target`.
  double closure = 0;      ///< Strength of the lip closure, in [0, 1].
};

struct Morph {
  std::vector<std::string> target_names;
  std::vector<Displacement> targets;  ///< Parallel to `target_names`.
  bool is_additive = false;           ///< If true, weights are not normalized.
  Displacement closed_mouth;          ///< Closed-lip offsets of every point that any viseme displaces.
};

/// The neutral weight when the channel weights sum to 1 or more.
inline constexpr double kMinNeutralWeight = 1e-6;

struct MorphWeights {
  struct TargetWeight {
    int target = 0;
    double weight = 0;
  };
  std::vector<TargetWeight> targets;  ///< One item per distinct target.
  double neutral = 1;                 ///< Weight of the undeformed mesh.
};

/// Unless `morph.is_additive`, every returned weight is positive and they sum to 1.
MorphWeights compute_morph_weights(const Morph& morph, std::span<const ChannelPose> channels);

/// Adds the weighted morph targets to `points`, which hold the neutral shape. During a lip closure, the points listed
/// in `morph.closed_mouth` are then interpolated toward that shape.
void apply_morph(const Morph& morph, std::span<const ChannelPose> channels, std::span<Vec2> points);

}  // namespace kadr::motion
