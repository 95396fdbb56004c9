#include "preview/curves.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <tuple>

#include "core/trig.h"

namespace kadr::preview {
namespace {

using Quantity = CurvePanel::Quantity;

/// The number of distinguishable curve colours.
constexpr std::size_t kCurvesPerPanel = 10;

/// Whether `curve` is constant, or is the neutral weight of an additive morph, which goes negative to mirror the rest.
bool is_redundant(const Curve& curve) {
  return curve.values.size() == 1 || (curve.name == "neutral" && std::ranges::min(curve.values) < 0);
}

/// Accumulates values frame by frame. A curve stores one value until it changes, so static layers use little memory.
class CurveRecorder {
 public:
  void advance_frame() { ++sample_index_; }

  /// `slot_name` is empty for a value of the layer itself.
  void record_value(Quantity quantity, const scene::Layer& layer, std::string_view slot_name, std::string_view name,
                    double value) {
    if (!std::isfinite(value)) return;
    Panel& panel = panels_[{quantity, &layer, slot_name}];
    const auto [entry, is_new] = panel.indices.emplace(name, panel.curves.size());
    if (is_new)
      panel.curves.push_back({std::string(name), {sample_index_ > 0 && quantity == Quantity::weight ? 0 : value}});
    std::vector<double>& values = panel.curves[entry->second].values;
    // Removes the discontinuity at 180 degrees from an angle that is only known modulo 360.
    if (quantity == Quantity::angle && std::abs(value) <= 180 && std::abs(value - values.back()) > 180)
      value = values.back() + wrap_degrees(value - values.back());
    if (values.size() == 1 && std::abs(value - values.back()) < 1e-6) return;
    values.resize(sample_index_, values.back());
    values.push_back(value);
  }

  void record_weights(const scene::Layer& layer, const inspect::InspectedDraw& draw) {
    if (draw.morph_weights.empty()) return;
    // A target that was recorded before has weight 0 in a frame that does not list it.
    std::map<std::string_view, double> weights;
    for (const auto& [target, index] : panels_[{Quantity::weight, &layer, draw.name}].indices) weights[target] = 0;
    for (const auto& [target, weight] : draw.morph_weights) weights[target] = weight;
    for (const auto& [target, weight] : weights) record_value(Quantity::weight, layer, draw.name, target, weight);
  }

  std::vector<CurvePanel> build_panels() && {
    std::vector<CurvePanel> result;
    for (auto& [key, panel] : panels_) {
      const auto& [quantity, layer, slot_name] = key;
      std::erase_if(panel.curves, is_redundant);
      const std::string title =
          slot_name.empty() || slot_name == layer->name ? layer->name : layer->name + " / " + std::string(slot_name);
      const std::size_t panel_count = (panel.curves.size() + kCurvesPerPanel - 1) / kCurvesPerPanel;
      for (std::size_t i = 0; i < panel.curves.size(); ++i) {
        if (i % ((panel.curves.size() + panel_count - 1) / panel_count) == 0) result.push_back({title, quantity});
        panel.curves[i].values.resize(sample_index_, panel.curves[i].values.back());
        result.back().curves.push_back(std::move(panel.curves[i]));
      }
    }
    return result;
  }

 private:
  struct Panel {
    std::vector<Curve> curves;
    std::map<std::string_view, std::size_t> indices;
  };

  /// The layers of a composition are contiguous, so their addresses sort in file order.
  std::map<std::tuple<Quantity, const scene::Layer*, std::string_view>, Panel> panels_;
  std::size_t sample_index_ = 0;
};

/// Whether `options.layer_names` is empty, or names `layer` or one of its ancestors. `layer` is in `scene.layers`.
bool is_layer_selected(const scene::Scene& scene, const scene::Layer& layer, const PreviewOptions& options) {
  return options.layer_names.empty() || std::ranges::contains(options.layer_names, layer.name) ||
         (layer.parent_index != motion::kNone && is_layer_selected(scene, scene.layers[layer.parent_index], options));
}

}  // namespace

std::vector<CurvePanel> sample_curves(const scene::Scene& scene, std::span<const int> frames,
                                      const PreviewOptions& options) {
  CurveRecorder recorder;
  for (const int frame : frames) {
    for (const inspect::InspectedLayer& instance : inspect_selected_layers(scene, frame, options)) {
      for (const inspect::InspectedBone& bone : instance.bones)
        recorder.record_value(Quantity::angle, *instance.layer, {}, bone.name, bone.angle);
      for (const inspect::InspectedDraw& draw : instance.draws) recorder.record_weights(*instance.layer, draw);
    }
    for (const scene::Layer& layer : scene.layers) {
      if (!is_layer_selected(scene, layer, options)) continue;
      const motion::LayerPose pose = layer.evaluate_pose(frame);
      recorder.record_value(Quantity::angle, layer, {}, "(layer)", pose.angle);
      recorder.record_value(Quantity::position, layer, {}, "x", pose.position.x);
      recorder.record_value(Quantity::position, layer, {}, "y", pose.position.y);
    }
    recorder.advance_frame();
  }
  return std::move(recorder).build_panels();
}

}  // namespace kadr::preview
