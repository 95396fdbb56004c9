#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <limits>
#include <optional>
#include <vector>

namespace kadr {

struct Vec2 {
  double x = 0;
  double y = 0;

  friend bool operator==(Vec2, Vec2) = default;
  friend Vec2 operator+(Vec2 a, Vec2 b) { return {a.x + b.x, a.y + b.y}; }
  friend Vec2 operator-(Vec2 a, Vec2 b) { return {a.x - b.x, a.y - b.y}; }
  friend Vec2 operator-(Vec2 v) { return {-v.x, -v.y}; }
  friend Vec2 operator*(Vec2 v, double scalar) { return {v.x * scalar, v.y * scalar}; }
  friend Vec2 operator/(Vec2 v, double scalar) { return {v.x / scalar, v.y / scalar}; }
  Vec2& operator+=(Vec2 other) { return *this = *this + other; }
  Vec2& operator-=(Vec2 other) { return *this = *this - other; }
};

inline double dot(Vec2 a, Vec2 b) { return a.x * b.x + a.y * b.y; }
inline double cross(Vec2 a, Vec2 b) { return a.x * b.y - a.y * b.x; }
inline double compute_length(Vec2 v) { return std::sqrt(dot(v, v)); }

/// Returns `v` scaled to unit length, or `fallback` if its length is 0.
inline Vec2 normalize_vector(Vec2 v, Vec2 fallback = {}) {
  const double length = compute_length(v);
  return length > 0 ? v / length : fallback;
}

/// Returns `v` rotated by 90 degrees from the x axis toward the y axis.
inline Vec2 make_perpendicular(Vec2 v) { return {-v.y, v.x}; }

/// Maps (x, y) to x * x_axis + y * y_axis + origin.
struct Affine {
  Vec2 x_axis{1, 0};
  Vec2 y_axis{0, 1};
  Vec2 origin;

  static Affine make_translation(Vec2 offset) { return {.origin = offset}; }
  static Affine make_scaling(Vec2 factors) { return {{factors.x, 0}, {0, factors.y}, {}}; }
  /// Returns the rotation that maps the x axis to the unit vector `direction`.
  static Affine make_rotation(Vec2 direction) { return {direction, make_perpendicular(direction), {}}; }

  Vec2 map_vector(Vec2 v) const { return x_axis * v.x + y_axis * v.y; }
  Vec2 map_point(Vec2 point) const { return map_vector(point) + origin; }
  std::vector<Vec2> map_points(std::vector<Vec2> points) const {
    for (Vec2& point : points) point = map_point(point);
    return points;
  }
  double compute_determinant() const { return cross(x_axis, y_axis); }

  /// Returns nullopt if the matrix is singular or an element is not finite.
  std::optional<Affine> compute_inverse() const {
    const double determinant = compute_determinant();
    Affine inverse{Vec2{y_axis.y, -x_axis.y} / determinant, Vec2{-y_axis.x, x_axis.x} / determinant, {}};
    inverse.origin = -inverse.map_vector(origin);
    if (!std::isfinite(determinant + inverse.compute_determinant() + inverse.origin.x + inverse.origin.y))
      return std::nullopt;
    return inverse;
  }

  friend bool operator==(const Affine&, const Affine&) = default;
  /// Applies `inner`, then `outer`.
  friend Affine operator*(const Affine& outer, const Affine& inner) {
    return {outer.map_vector(inner.x_axis), outer.map_vector(inner.y_axis), outer.map_point(inner.origin)};
  }
};

/// The axis-aligned bounding box of a set of points. Empty by default.
struct Bounds {
  Vec2 min{std::numeric_limits<double>::infinity(), std::numeric_limits<double>::infinity()};
  Vec2 max = -min;

  bool is_empty() const { return !(min.x <= max.x && min.y <= max.y); }
  void expand_to_include(Vec2 point) {
    min = {std::min(min.x, point.x), std::min(min.y, point.y)};
    max = {std::max(max.x, point.x), std::max(max.y, point.y)};
  }
  void expand_to_include(const Bounds& other) {
    if (other.is_empty()) return;
    expand_to_include(other.min);
    expand_to_include(other.max);
  }
};

struct PixelSize {
  int width = 0;
  int height = 0;

  std::size_t get_area() const { return static_cast<std::size_t>(width) * static_cast<std::size_t>(height); }
  friend bool operator==(PixelSize, PixelSize) = default;
};

/// An integer rectangle. `right` and `bottom` are exclusive.
struct PixelRect {
  int left = 0;
  int top = 0;
  int right = 0;
  int bottom = 0;

  static PixelRect from_size(PixelSize size) { return {0, 0, size.width, size.height}; }
  static PixelRect from_position_and_size(int x, int y, PixelSize size) {
    return {x, y, x + size.width, y + size.height};
  }

  int get_width() const { return right - left; }
  int get_height() const { return bottom - top; }
  PixelSize get_size() const { return {get_width(), get_height()}; }
  bool is_empty() const { return right <= left || bottom <= top; }

  friend bool operator==(const PixelRect&, const PixelRect&) = default;
  /// The intersection, which may be empty.
  friend PixelRect operator&(const PixelRect& a, const PixelRect& b) {
    return {std::max(a.left, b.left), std::max(a.top, b.top), std::min(a.right, b.right), std::min(a.bottom, b.bottom)};
  }
  /// The bounding rectangle of the union.
  friend PixelRect operator|(const PixelRect& a, const PixelRect& b) {
    if (a.is_empty() || b.is_empty()) return a.is_empty() ? b : a;
    return {std::min(a.left, b.left), std::min(a.top, b.top), std::max(a.right, b.right), std::max(a.bottom, b.bottom)};
  }
};

}  // namespace kadr
