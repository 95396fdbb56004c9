#pragma once

#include <algorithm>

#include "core/geometry.h"

namespace kadr::automesh {

/// A line segment in mesh space (pixels), such as a bone in its rest pose.
struct Segment {
  Vec2 start;
  Vec2 end;

  double get_length() const { return compute_length(end - start); }
};

inline Vec2 interpolate_segment(const Segment& segment, double fraction) {
  return segment.start + (segment.end - segment.start) * fraction;
}

inline Vec2 find_closest_point(const Segment& segment, Vec2 point) {
  const Vec2 direction = segment.end - segment.start;
  if (dot(direction, direction) == 0) return segment.start;
  return interpolate_segment(segment,
                             std::clamp(dot(point - segment.start, direction) / dot(direction, direction), 0.0, 1.0));
}

inline double compute_distance(const Segment& segment, Vec2 point) {
  return compute_length(point - find_closest_point(segment, point));
}

/// Removes `fraction` of the length from each end.
inline Segment trim_segment(const Segment& segment, double fraction) {
  return {interpolate_segment(segment, fraction), interpolate_segment(segment, 1 - fraction)};
}

/// Trims the bone by 0.1 pixels at each end, so that the outside of a joint is partitioned along its bisector.
inline double compute_bone_distance(const Segment& bone, Vec2 point) {
  return compute_distance(trim_segment(bone, 0.1 / std::max(bone.get_length(), 0.2)), point);
}

}  // namespace kadr::automesh
