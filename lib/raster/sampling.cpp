#include "raster/sampling.h"

#include <algorithm>
#include <numbers>

#include "raster/scan_conversion.h"

namespace kadr::raster {
namespace {

struct AxisLevel {
  int index = 0;
  int next_weight = 0;  ///< Out of 256.
};

/// Bilinear filtering suffices up to a minification of about sqrt(2). From there to 2 the next level fades in, so that
/// a zoom is continuous.
AxisLevel select_axis_level(double minification, int max_index) {
  constexpr double kFadeStart = std::numbers::sqrt2;
  int index = 0;
  for (; minification > kFadeStart && index < max_index; ++index, minification /= 2) {
    const double weight = (minification - kFadeStart) / (2 - kFadeStart) * 256;
    if (weight < 255) return {index, static_cast<int>(weight)};
  }
  return {index, 0};
}

Vec2 compute_texel_size(MipIndex mip_index) {
  return {static_cast<double>(1 << mip_index.x), static_cast<double>(1 << mip_index.y)};
}

}  // namespace

std::optional<Sampling> select_sampling(const Texture& texture, const Affine& to_texels, Filter filter, Border border,
                                        double sharpness) {
  if (!is_drawable(to_texels.x_axis) || !is_drawable(to_texels.y_axis) || !is_drawable(to_texels.origin)) return {};
  const auto map_level = [&](MipIndex mip_index) {
    const Vec2 texel_size = compute_texel_size(mip_index);
    const Affine to_level_texels =
        mip_index == MipIndex{} ? to_texels : Affine::make_scaling({1 / texel_size.x, 1 / texel_size.y}) * to_texels;
    return MappedLevel{&texture.get_level(mip_index, border), to_level_texels};
  };
  if (filter == Filter::nearest) {
    const MappedLevel base = map_level({});
    return Sampling{NearestSource{base}, base.level, {1, 1}};
  }

  const Vec2 minification = compute_minification(to_texels) / sharpness;
  const MipIndex max_index = texture.get_max_mip_index();
  const AxisLevel level_x = select_axis_level(minification.x, max_index.x);
  const AxisLevel level_y = select_axis_level(minification.y, max_index.y);
  const MipIndex fine_index{level_x.index, level_y.index};
  const MipIndex coarse_index{fine_index.x + (level_x.next_weight > 0 ? 1 : 0),
                              fine_index.y + (level_y.next_weight > 0 ? 1 : 0)};
  const MappedLevel fine = map_level(fine_index);
  if (coarse_index == fine_index) return Sampling{BilinearSource{fine}, fine.level, compute_texel_size(fine_index)};
  const MappedLevel coarse = map_level(coarse_index);
  return Sampling{TrilinearSource{fine, coarse, std::max(level_x.next_weight, level_y.next_weight)}, coarse.level,
                  compute_texel_size(coarse_index)};
}

}  // namespace kadr::raster
