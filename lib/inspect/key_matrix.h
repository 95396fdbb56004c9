#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "inspect/inspection.h"

namespace kadr::inspect {

/// A skeleton layer described as a key pair: its bone angles at frame 0 and at the last frame, and its bone lengths.
struct KeyMatrix {
  struct Link {
    std::string_view name;
    double first_angle = 0;  ///< "a0" in the report, in degrees.
    double last_angle = 0;   ///< "am".
    double length = 0;       ///< "l", before the layer's scale.
  };

  const scene::Layer* layer = nullptr;
  std::vector<Link> links;
  std::vector<motion::TraversalStep> sweep;  ///< Each `bone_index` is an index into `links`.
};

/// One matrix per skeleton layer, back to front at frame 0.
std::vector<KeyMatrix> compute_key_matrices(const scene::Scene& scene);

/// The polyline of a depth-first traversal of `bones`, including the segments from a parent's tip to an offset child.
std::vector<Vec2> compute_traversal_points(std::span<const InspectedBone> bones);

}  // namespace kadr::inspect
