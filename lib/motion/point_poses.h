#pragma once

#include <optional>
#include <span>
#include <vector>

#include "core/geometry.h"

// Converts poses specified as joint positions to link angles (degrees) and lengths. The y axis points up.

namespace kadr::motion {

/// The pose-independent properties of a link.
struct PointPoseLink {
  int parent_index = -1;     ///< Index of a preceding link, or -1.
  Vec2 offset;               ///< From the parent's tip, in the parent's rotated space.
  bool is_relative = false;  ///< The angle is relative to the parent's.
  double angle = 0;          ///< With `length`, the default for poses that omit the link.
  double length = 0;
};

/// The tip position of each link; empty where the pose omits it.
using PointPose = std::vector<std::optional<Vec2>>;

/// One item per pose that specifies the link's tip. Consecutive angles differ by at most 180 degrees.
struct LinkMeasurements {
  std::vector<double> angles;
  std::vector<double> lengths;
};

/// Appends the angles and lengths of `pose` to `measurements`. All three ranges have one item per link.
void measure_pose(std::span<const PointPoseLink> links, const PointPose& pose,
                  std::span<LinkMeasurements> measurements);

/// Returns whether two lengths of one link are within the tolerance for hand-placed points.
bool are_lengths_consistent(double first_length, double second_length);

}  // namespace kadr::motion
