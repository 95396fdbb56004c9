#pragma once

#include <string_view>

#include "scene/layer.h"

namespace kadr::scene {

class PosedSkeleton;

/// What produced a draw. The views and pointers are valid during the call that receives them.
struct DrawOrigin {
  std::string_view name;  ///< Of the layer or slot.
  Color group_color;      ///< The tint and opacity that enclosing offscreen groups apply on top of the draw's.
  int cel = 0;
  std::string_view attachment_name;         ///< Empty unless a slot produced the draw.
  const motion::Morph* morph = nullptr;     ///< Null for bone strokes, as is `pose`.
  const motion::LayerPose* pose = nullptr;  ///< Of the layer or slot.
};

/// Receives the steps of `build_draw_list`, back to front, without affecting its output.
/// Backgrounds and the evaluation of masks are not reported.
class EvaluationObserver {
 public:
  virtual ~EvaluationObserver() = default;

  /// Called for every layer, even a hidden or inactive one. Its content is reported before `leave_layer`.
  virtual void enter_layer(const Layer& layer) = 0;
  virtual void leave_layer() = 0;

  /// Called for every skeleton layer, before its draws.
  virtual void observe_skeleton(const PosedSkeleton& skeleton) = 0;
  /// Called for each draw of a visible layer, even at opacity 0, before masking.
  virtual void observe_draw(const raster::Draw& draw, const DrawOrigin& origin) = 0;
};

}  // namespace kadr::scene
