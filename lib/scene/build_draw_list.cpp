#include <algorithm>
#include <cassert>
#include <cmath>
#include <map>
#include <span>
#include <utility>

#include "core/overloaded.h"
#include "core/prefetch.h"
#include "scene/evaluation_observer.h"
#include "scene/posed_skeleton.h"
#include "scene/scene.h"

namespace kadr::scene {
namespace {

/// The keyframes of thousands of layers exceed the CPU cache, and are too scattered for the hardware prefetcher.
[[gnu::always_inline]] inline void prefetch_keyframes(const Layer& layer) {
  for (const auto& timeline : layer.timelines.continuous) {
    prefetch_address(&timeline.track.get_keyframes().front());
    prefetch_address(&timeline.track.get_keyframes().back());
  }
}

std::vector<Vec2> make_rect_corners(Vec2 min, Vec2 max) { return {min, {max.x, min.y}, max, {min.x, max.y}}; }

Vec2 convert_to_vector(PixelSize size) { return {1.0 * size.width, 1.0 * size.height}; }

/// Evaluates one instance of a composition at one time.
class CompositionEvaluator {
 public:
  CompositionEvaluator(const Composition& composition, Time time, const Affine& to_canvas, PixelSize canvas_size,
                       EvaluationObserver* observer)
      : composition_(composition),
        time_(time),
        to_canvas_(to_canvas),
        canvas_size_(canvas_size),
        view_(composition, time, to_canvas),
        observer_(observer) {}

  void append_composition(const InheritedState& state, raster::DrawList& output) {
    if (state.is_visible) append_background(output);
    append_group(composition_.root_group, state, nullptr, output);
  }

 private:
  EvaluationObserver* get_observer(const InheritedState& state) const { return state.is_matte ? nullptr : observer_; }

  std::vector<Vec2> compute_outline() const {
    return to_canvas_.map_points(make_rect_corners({}, convert_to_vector(composition_.size)));
  }

  /// Whether clipping to the composition's size would remove no pixel of the canvas.
  bool covers_canvas() const {
    const Vec2 min = to_canvas_.origin;
    const Vec2 excess = to_canvas_.map_point(convert_to_vector(composition_.size)) - convert_to_vector(canvas_size_);
    return to_canvas_.x_axis.y == 0 && to_canvas_.y_axis.x == 0 && std::max(min.x, min.y) <= 0 &&
           std::min(excess.x, excess.y) > -1e-9;
  }

  bool has_opaque_background() const {
    const auto& [color, image] = composition_.background;
    // A resampled image has antialiased edges.
    return color.a == 1 || (image && image->is_opaque() && to_canvas_ == Affine{});
  }

  void append_background(raster::DrawList& output) const {
    const auto& [color, image] = composition_.background;
    if (color.a != 0) {
      // The colour fills whole pixels, so that only the mask of a precomposition antialiases the outline.
      Bounds bounds;
      for (const Vec2 corner : compute_outline()) bounds.expand_to_include(corner);
      output.push_back({raster::PolygonDraw{make_rect_corners({std::floor(bounds.min.x), std::floor(bounds.min.y)},
                                                              {std::ceil(bounds.max.x), std::ceil(bounds.max.y)})},
                        {color}});
    }
    if (image) output.push_back({raster::SpriteDraw{image.get(), to_canvas_}});
  }

  std::vector<std::uint32_t> sort_by_z(std::vector<std::uint32_t> indices) const {
    std::vector<std::pair<double, std::uint32_t>> sort_keys;
    sort_keys.reserve(indices.size());
    for (const std::uint32_t index : indices)
      sort_keys.emplace_back(composition_.layers[index].evaluate_pose(time_).z, index);
    std::sort(sort_keys.begin(), sort_keys.end());
    std::ranges::transform(sort_keys, indices.begin(), [](const auto& key) { return key.second; });
    return indices;
  }

  void append_group(const Group& group, const InheritedState& state, const SharedMask& mask, raster::DrawList& output) {
    constexpr std::size_t kPrefetchDistance = 4;
    const auto sorted_indices = group.has_animated_z ? sort_by_z(group.layer_indices) : std::vector<std::uint32_t>{};
    const std::span<const std::uint32_t> indices = group.has_animated_z ? sorted_indices : group.layer_indices;
    const std::span<const Layer> layers = composition_.layers;
    EvaluationObserver* const observer = get_observer(state);
    // A static draw includes the tint of its ancestors, which a matte ignores, and is in the composition's pixels.
    const bool use_static_draws = !state.is_matte && to_canvas_ == Affine{};

    for (std::size_t i = 0; i < indices.size(); ++i) {
      assert(indices[i] < layers.size());
      if (i + kPrefetchDistance < indices.size()) prefetch_keyframes(layers[indices[i + kPrefetchDistance]]);
      const Layer& layer = layers[indices[i]];
      if (observer != nullptr) {
        observer->enter_layer(layer);
        append_layer(layer, layer.evaluate_pose(time_), state, mask, output);
        observer->leave_layer();
      } else if (!layer.active_range.contains_time(time_)) {
        continue;
      } else if (layer.static_draw && use_static_draws) {
        output.emplace_back(*layer.static_draw).mask = mask;
      } else if (const motion::LayerPose pose = layer.evaluate_pose(time_); pose.visible != 0) {
        append_layer(layer, pose, state, mask, output);
      }
    }
  }

  void append_layer(const Layer& layer, const motion::LayerPose& pose, const InheritedState& parent_state,
                    const SharedMask& parent_mask, raster::DrawList& output) {
    InheritedState state = parent_state.apply_layer(layer, pose, time_);
    EvaluationObserver* const observer = get_observer(state);
    if (observer == nullptr && (!state.is_visible || state.color.a == 0)) return;
    const SharedMask mask = make_layer_mask(layer, parent_state, parent_mask);

    // Calls `append_children(mask, output)`. Children that fade or blend are composited offscreen first, so that
    // they do not show through each other.
    const auto append_container = [&](const auto& append_children) {
      if (state.color.a == 1 && pose.blend == BlendMode::normal) return append_children(mask, output);
      const double opacity = std::exchange(state.color.a, 1);
      state.group_color.a *= opacity;
      raster::GroupDraw group;
      append_children(nullptr, group.children);
      if (group.children.empty()) return;
      append_draw({std::move(group), {.color = {1, 1, 1, opacity}, .blend = pose.blend}}, mask, output);
    };
    const Overloaded append_content{
        [&](const std::shared_ptr<const SpriteLayer>& sprite) {
          if (!state.is_visible) return;
          raster::Draw draw = make_sprite_draw(*sprite, pose, view_.compute_canvas_transform(state), state.color);
          if (observer != nullptr)
            observer->observe_draw(draw, {layer.name, state.group_color, pose.cel, {}, &sprite->morph, &pose});
          append_draw(std::move(draw), mask, output);
        },
        [&](const Group& group) {
          append_container([&](const SharedMask& child_mask, raster::DrawList& children) {
            append_group(group, state, child_mask, children);
          });
        },
        [&](const SkeletonLayer& skeleton_layer) {
          const PosedSkeleton skeleton(skeleton_layer, time_, view_.compute_canvas_transform(state));
          if (observer != nullptr) observer->observe_skeleton(skeleton);
          if (!state.is_visible) return;
          append_container([&](const SharedMask& child_mask, raster::DrawList& children) {
            skeleton.append_draws(layer.name, state, child_mask, children, observer);
          });
        },
        [&](const Precomposition& instance) { append_precomposition(instance, state, pose.blend, mask, output); }};
    std::visit(append_content, layer.content);
  }

  void append_precomposition(const Precomposition& instance, const InheritedState& state, BlendMode blend,
                             const SharedMask& mask, raster::DrawList& output) const {
    assert(instance.source != nullptr);
    // Interpolation error must not move a time off a whole frame.
    Time local_time = instance.local_time.evaluate_at(time_);
    if (std::abs(local_time - std::round(local_time)) < motion::kTimeEpsilon) local_time = std::round(local_time);
    CompositionEvaluator source(*instance.source, local_time, snap_transform(view_.compute_canvas_transform(state)),
                                canvas_size_, get_observer(state));
    const InheritedState source_state{.group_color = state.group_color * state.color, .is_visible = state.is_visible};

    // Where isolation changes no pixel, as for a full-frame shot, top-level draws keep the damage small.
    const bool needs_mask = !source.covers_canvas();
    if (!needs_mask && !mask && state.color == kWhite && blend == BlendMode::normal &&
        (output.empty() || source.has_opaque_background())) {
      return source.append_composition(source_state, output);
    }
    raster::GroupDraw group;
    source.append_composition(source_state, group.children);
    if (group.children.empty()) return;
    append_draw({std::move(group), {.color = state.color, .blend = blend}},
                needs_mask ? make_polygon_mask(source.compute_outline(), mask) : mask, output);
  }

  SharedMask make_layer_mask(const Layer& layer, const InheritedState& parent_state, const SharedMask& outer_mask) {
    const auto make_track_mask = [&](const PolygonTrack& polygon) {
      const Affine to_canvas =
          view_.compute_canvas_transform({.to_world = parent_state.to_world,
                                          .is_screen_space = parent_state.is_screen_space || layer.is_screen_space});
      return make_polygon_mask(to_canvas.map_points(polygon.evaluate_at(time_)), outer_mask);
    };
    return std::visit(Overloaded{[&](std::monostate) { return outer_mask; }, make_track_mask,
                                 [&](Matte matte) { return get_matte_mask(matte.index, outer_mask); }},
                      layer.clip);
  }

  SharedMask get_matte_mask(std::uint32_t layer_index, const SharedMask& outer_mask) {
    assert(layer_index < composition_.layers.size());
    SharedMask& mask = matte_masks_[{layer_index, outer_mask}];
    if (mask) return mask;
    const Layer& layer = composition_.layers[layer_index];
    raster::DrawList source;
    append_layer(layer, evaluate_matte_pose(layer), compute_matte_state(layer.parent_index), nullptr, source);
    return mask = make_mask(std::move(source), outer_mask);
  }

  /// The pose of a matte or its ancestor, without the properties that a matte ignores.
  motion::LayerPose evaluate_matte_pose(const Layer& layer) const {
    motion::LayerPose pose = layer.evaluate_pose(time_);
    pose.opacity = 1;
    pose.tint = kWhite;
    pose.visible = 1;
    pose.blend = BlendMode::normal;
    return pose;
  }

  /// The state that a matte inherits from the group at `group_index`, which may be `kNone`.
  InheritedState compute_matte_state(int group_index) const {
    if (group_index == motion::kNone) return {.is_matte = true};
    const Layer& group = composition_.layers[group_index];
    return compute_matte_state(group.parent_index).apply_layer(group, evaluate_matte_pose(group), time_);
  }

  const Composition& composition_;
  Time time_;
  Affine to_canvas_;  ///< From the composition's pixels to those of the root composition.
  PixelSize canvas_size_;
  ViewTransforms view_;
  EvaluationObserver* observer_;
  std::map<std::pair<std::uint32_t, SharedMask>, SharedMask> matte_masks_;  ///< Keyed by layer index and outer mask.
};

}  // namespace

void build_draw_list(const Composition& composition, Time time, raster::DrawList& output,
                     EvaluationObserver* observer) {
  assert(std::isfinite(time));
  output.clear();
  output.reserve(composition.layers.size() + 2);
  CompositionEvaluator(composition, time, {}, composition.size, observer).append_composition({}, output);
}

raster::DrawList build_draw_list(const Composition& composition, Time time) {
  raster::DrawList draws;
  build_draw_list(composition, time, draws);
  return draws;
}

}  // namespace kadr::scene
