#pragma once

#include <span>
#include <string>
#include <vector>

#include "preview/preview.h"

namespace kadr::preview {

struct Curve {
  std::string name;
  std::vector<double> values;  ///< One per sampled frame.
};

/// Curves that share an axis.
struct CurvePanel {
  enum class Quantity : std::uint8_t { weight, angle, position };

  std::string title;
  Quantity quantity = Quantity::angle;
  std::vector<Curve> curves;
};

/// The values that vary over `frames`: morph weights first, then angles, then positions.
std::vector<CurvePanel> sample_curves(const scene::Scene& scene, std::span<const int> frames,
                                      const PreviewOptions& options);

}  // namespace kadr::preview
