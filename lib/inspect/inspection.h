#pragma once

#include <string_view>
#include <utility>
#include <vector>

#include "scene/scene.h"

// The contents of a frame in canvas pixels, before culling, masking and antialiasing.
// Pointers and views refer to the scene.

namespace kadr::inspect {

struct InspectedBone {
  std::string_view name;
  int parent_index = motion::kNone;  ///< Into `InspectedLayer::bones`.
  Vec2 start;
  Vec2 tip;
  double angle = 0;  ///< In degrees in skeleton space; not wrapped, so it includes keyframed full rotations.
};

struct InspectedDraw {
  std::string_view name;                       ///< Of the layer or slot.
  std::vector<Vec2> vertices;                  ///< Mesh vertices, a sprite's four corners, or stroke endpoints.
  const raster::TexturedMesh* mesh = nullptr;  ///< Null unless the draw is a mesh.
  Color color;                                 ///< Includes the tint and opacity of every ancestor.
  int cel = 0;
  std::string_view attachment_name;
  std::vector<std::pair<std::string_view, double>> morph_weights;  ///< Weight per target, "neutral" first; or empty.
};

/// One instance of a sprite or skeleton layer. A hidden or inactive layer has no draws.
struct InspectedLayer {
  const scene::Layer* layer = nullptr;
  std::vector<const scene::Layer*> ancestors;  ///< The enclosing groups and precompositions, outermost first.
  std::vector<InspectedBone> bones;            ///< In skeleton order.
  std::vector<InspectedDraw> draws;
};

/// Returns the leaves of the layer tree at `time`, back to front.
std::vector<InspectedLayer> inspect_frame(const scene::Composition& composition, Time time);

}  // namespace kadr::inspect
