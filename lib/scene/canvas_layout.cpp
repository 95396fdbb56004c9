#include "scene/canvas_layout.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <format>

#include "core/limits.h"
#include "core/text.h"

namespace kadr::scene {
namespace {

/// The transparent border in pixels that texture filtering may reach into; minification reaches further.
double get_filter_margin(double scale) { return scale < 1 ? 4 : 2; }

/// Video encoders require even dimensions.
int round_up_to_even(double pixels) {
  return pixels <= limits::kMaxImageDimension ? (static_cast<int>(pixels) + 1) / 2 * 2 : limits::kMaxImageDimension + 1;
}

double compute_fit_scale(const Bounds& extent, PixelSize size) {
  const Vec2 extent_size = extent.max - extent.min;
  const auto compute_axis_scale = [](int dimension, double units) {
    return std::max(dimension - 2 * get_filter_margin(0), dimension / 2.0) / std::max(units, 1.0);
  };
  return std::min(compute_axis_scale(size.width, extent_size.x), compute_axis_scale(size.height, extent_size.y));
}

Vec2 floor_vector(Vec2 v) { return {std::floor(v.x), std::floor(v.y)}; }

}  // namespace

bool CanvasLayout::contains_bounds(const Bounds& extent) const {
  // `extent` includes a filter radius of half a pixel.
  const Vec2 min_corner = get_canvas_transform().map_point(extent.min + Vec2{0.5, 0.5});
  const Vec2 max_corner = get_canvas_transform().map_point(extent.max - Vec2{0.5, 0.5});
  return extent.is_empty() ||
         (min_corner.x >= 0 && min_corner.y >= 0 && max_corner.x <= size.width && max_corner.y <= size.height);
}

std::string CanvasLayout::format_layout() const {
  return std::format("{} {} {} {} {}", size.width, size.height, origin.x, origin.y, scale);
}

std::optional<CanvasLayout> CanvasLayout::parse_layout(std::string_view text) {
  const std::vector<std::string_view> words = split_words(text);
  std::array<double, 5> numbers{};
  if (words.size() != numbers.size()) return std::nullopt;
  for (std::size_t i = 0; i < numbers.size(); ++i) {
    const std::optional<double> number = parse_number<double>(words[i]);
    if (!number || !(std::abs(*number) <= limits::kMaxNumberMagnitude)) return std::nullopt;
    numbers[i] = *number;
  }
  const auto [width, height, x, y, scale] = numbers;
  if (std::min(width, height) < 1 || std::max(width, height) > limits::kMaxImageDimension || scale <= 0)
    return std::nullopt;
  return CanvasLayout{{static_cast<int>(width), static_cast<int>(height)}, {x, y}, scale};
}

CanvasLayout CanvasLayoutRequest::compute_layout(Bounds extent) const {
  if (extent.is_empty()) extent.expand_to_include(Vec2{});
  if (origin) return {*size, *origin, scale.value_or(1)};
  if (size) {
    const double final_scale = scale.value_or(compute_fit_scale(extent, *size));
    const Vec2 centered_origin =
        (Vec2{1.0 * size->width, 1.0 * size->height} - (extent.min + extent.max) * final_scale) / 2;
    return {*size, floor_vector(centered_origin + Vec2{0.5, 0.5}), final_scale};
  }
  const double final_scale = scale.value_or(1);
  const Vec2 margin{get_filter_margin(final_scale), get_filter_margin(final_scale)};
  const Vec2 final_origin = margin - floor_vector(extent.min * final_scale);
  const Vec2 min_size = final_origin + margin - floor_vector(-extent.max * final_scale);
  return {{round_up_to_even(min_size.x), round_up_to_even(min_size.y)}, final_origin, final_scale};
}

bool CanvasLayoutRequest::is_satisfied_by(const CanvasLayout& layout) const {
  const bool is_scale_fitted = size && !origin && !scale;
  return layout.size == size.value_or(layout.size) && layout.origin == origin.value_or(layout.origin) &&
         (is_scale_fitted || layout.scale == scale.value_or(1));
}

}  // namespace kadr::scene
