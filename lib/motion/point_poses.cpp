#include "motion/point_poses.h"

#include <algorithm>
#include <cassert>
#include <cmath>

#include "core/trig.h"

namespace kadr::motion {

void measure_pose(std::span<const PointPoseLink> links, const PointPose& pose,
                  std::span<LinkMeasurements> measurements) {
  assert(pose.size() == links.size() && measurements.size() == links.size());
  struct PosedLink {
    Vec2 tip;
    double angle = 0;
  };
  std::vector<PosedLink> posed_links(links.size());
  for (std::size_t i = 0; i < links.size(); ++i) {
    const PointPoseLink& link = links[i];
    const PosedLink parent = link.parent_index < 0 ? PosedLink{} : posed_links[link.parent_index];
    const Vec2 start = parent.tip + Affine::make_rotation(make_unit_vector(parent.angle)).map_vector(link.offset);
    const double base_angle = link.is_relative ? parent.angle : 0;
    if (!pose[i]) {
      posed_links[i] = {start + make_unit_vector(base_angle + link.angle) * link.length, base_angle + link.angle};
      continue;
    }
    auto& [angles, lengths] = measurements[i];
    const double previous_angle = angles.empty() ? link.angle : angles.back();
    lengths.push_back(compute_length(*pose[i] - start));
    const double angle_delta = wrap_degrees(compute_angle(*pose[i] - start) - base_angle - previous_angle);
    // The angle of a zero-length link is undefined.
    angles.push_back(lengths.back() < 1e-9 ? previous_angle : previous_angle + angle_delta);
    posed_links[i] = {*pose[i], base_angle + angles.back()};
  }
}

bool are_lengths_consistent(double first_length, double second_length) {
  constexpr double kAbsoluteTolerance = 2;  // In pixels.
  constexpr double kRelativeTolerance = 0.1;
  return std::abs(first_length - second_length) <=
         std::max(kAbsoluteTolerance, kRelativeTolerance * std::max(first_length, second_length));
}

}  // namespace kadr::motion
