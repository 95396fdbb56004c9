#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "core/color.h"
#include "core/geometry.h"

namespace kadr::raster {

/// What a filter samples outside the texture.
enum class Border : std::uint8_t { repeat_edge, transparent };

/// Texels of one row that are either all opaque or of mixed alpha. Transparent texels need no run.
struct TexelRun {
  std::uint16_t left;
  std::uint16_t right;
  bool is_opaque;
};

/// The outward normals of a hull's sides, in order of angle.
// clang-format off
inline constexpr std::array<Vec2, 16> kHullNormals{{
    {1, 0},  {2, 1},   {1, 1},   {1, 2},   {0, 1},  {-1, 2}, {-1, 1}, {-2, 1},
    {-1, 0}, {-2, -1}, {-1, -1}, {-1, -2}, {0, -1}, {1, -2}, {1, -1}, {2, -1}}};
// clang-format on

/// A texture at one resolution, with a one-texel border so that filters need no special cases.
class TextureLevel {
 public:
  /// `fill_row(y, row)` writes each row.
  template <typename FillRow>
  TextureLevel(PixelSize size, Border border, FillRow fill_row) : TextureLevel(size) {
    for (int y = 0; y < size.height; ++y) {
      fill_row(y, std::span(get_mutable_row(y), size.width));
      encode_runs(y);
    }
    fill_border(border);
    compute_content_bounds_and_hull();
  }

  /// The approximate memory use of a level of `size`.
  static std::size_t estimate_bytes(PixelSize size) {
    return sizeof(TextureLevel) +
           (PixelSize{size.width + 2, size.height + 3}.get_area() + 2 * kPadding) * sizeof(PremultipliedRgba) +
           size.height * (sizeof(TexelRun) + sizeof(std::uint32_t));
  }

  PixelSize get_size() const { return size_; }
  std::ptrdiff_t get_stride() const { return size_.width + 2; }
  /// `y` is in [-1, height]. The texels at -1 and at the width or height are the border.
  const PremultipliedRgba* get_row(int y) const { return texels_.get() + kPadding + (y + 1) * get_stride() + 1; }
  std::span<const TexelRun> get_runs(int y) const {
    return std::span(runs_).subspan(run_offsets_[y], run_offsets_[y + 1] - run_offsets_[y]);
  }

  PixelRect get_content_bounds() const { return content_bounds_; }
  bool is_opaque() const { return is_opaque_; }
  /// At least the maximum alpha, and less than twice that value.
  int get_alpha_bound() const { return alpha_bound_; }
  /// Whether a visible texel is on the texture's edge, which then needs antialiasing.
  bool touches_edge() const;
  /// The end vertex of each side of a convex hull that contains the filter footprints of all visible texels.
  const std::array<Vec2, 16>& get_hull() const { return hull_; }

  /// Averages pairs of texels along the selected axes.
  TextureLevel create_halved_level(bool halve_x, bool halve_y) const;
  TextureLevel create_mirrored_level() const;
  TextureLevel create_transparent_border_level() const;

 private:
  /// The texels before and after the rows that a vector may read. A filter also reads one extra row, with zero weight.
  static constexpr int kPadding = 16;

  explicit TextureLevel(PixelSize size);
  PremultipliedRgba* get_mutable_row(int y) { return const_cast<PremultipliedRgba*>(get_row(y)); }
  void encode_runs(int y);
  void fill_border(Border border);
  void compute_content_bounds_and_hull();

  PixelSize size_;
  std::unique_ptr<PremultipliedRgba[]> texels_;
  std::vector<TexelRun> runs_;
  std::vector<std::uint32_t> run_offsets_{0};
  PixelRect content_bounds_;
  std::array<Vec2, 16> hull_{};
  bool is_opaque_ = true;
  std::uint8_t alpha_bound_ = 0;
};

}  // namespace kadr::raster
