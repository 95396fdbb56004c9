#include "raster/texture_level.h"

#include <algorithm>
#include <bit>
#include <cassert>
#include <cstring>
#include <limits>

#include "image/huge_pages.h"

namespace kadr::raster {
namespace {

/// The rounded mean of four texels, two channels at a time.
PremultipliedRgba average_texels(const std::array<PremultipliedRgba, 4>& texels) {
  constexpr std::uint32_t kEvenBytes = 0x00ff00ff;
  std::uint32_t even = 0x00020002;
  std::uint32_t odd = even;
  for (const PremultipliedRgba texel : texels) {
    even += std::bit_cast<std::uint32_t>(texel) & kEvenBytes;
    odd += std::bit_cast<std::uint32_t>(texel) >> 8 & kEvenBytes;
  }
  return std::bit_cast<PremultipliedRgba>((even >> 2 & kEvenBytes) | (odd >> 2 & kEvenBytes) << 8);
}

/// The bitwise OR and the bitwise AND of texels' alpha values.
struct AlphaBits {
  std::uint8_t any;
  std::uint8_t all;
};

AlphaBits reduce_alpha(std::span<const PremultipliedRgba> texels) {
  std::uint32_t any = 0;
  std::uint32_t all = ~any;
  for (const PremultipliedRgba& texel : texels) {
    std::uint32_t word = 0;
    std::memcpy(&word, &texel, sizeof word);
    any |= word;
    all &= word;
  }
  return {std::bit_cast<PremultipliedRgba>(any).a, std::bit_cast<PremultipliedRgba>(all).a};
}

}  // namespace

TextureLevel::TextureLevel(PixelSize size) : size_(size) {
  assert(size.width <= std::numeric_limits<decltype(TexelRun::right)>::max());
  const std::size_t count = get_stride() * (size.height + 3) + 2 * kPadding;
  texels_ = std::make_unique_for_overwrite<PremultipliedRgba[]>(count);
  image::prefer_huge_pages(std::as_bytes(std::span(texels_.get(), count)));
  std::fill_n(texels_.get(), kPadding, PremultipliedRgba{});
  std::fill_n(get_mutable_row(size.height) + size.width + 1, get_stride() + kPadding, PremultipliedRgba{});
}

void TextureLevel::encode_runs(int y) {
  // Runs shorter than a vector cost more to visit than they save.
  constexpr int kBlockWidth = 8;
  const std::span texels(get_row(y), size_.width);
  const int block_width = is_opaque_ && reduce_alpha(texels).all == 255 ? size_.width : kBlockWidth;
  for (int left = 0; left < size_.width; left += block_width) {
    const int right = std::min(left + block_width, size_.width);
    const auto [any, all] = reduce_alpha(texels.subspan(left, right - left));
    const bool is_opaque = all == 255;
    alpha_bound_ |= any;
    is_opaque_ = is_opaque_ && is_opaque;
    if (any == 0) continue;
    if (runs_.size() > run_offsets_.back() && runs_.back().right == left && runs_.back().is_opaque == is_opaque) {
      runs_.back().right = right;
    } else {
      runs_.push_back({static_cast<std::uint16_t>(left), static_cast<std::uint16_t>(right), is_opaque});
    }
  }
  run_offsets_.push_back(runs_.size());
}

void TextureLevel::fill_border(Border border) {
  const auto get_border_texel = [border](PremultipliedRgba edge) {
    return border == Border::transparent ? PremultipliedRgba{} : edge;
  };
  for (int y = 0; y < size_.height; ++y) {
    PremultipliedRgba* texels = get_mutable_row(y);
    texels[-1] = get_border_texel(texels[0]);
    texels[size_.width] = get_border_texel(texels[size_.width - 1]);
  }
  std::transform(get_row(0) - 1, get_row(1) - 1, get_mutable_row(-1) - 1, get_border_texel);
  std::transform(get_row(size_.height - 1) - 1, get_row(size_.height) - 1, get_mutable_row(size_.height) - 1,
                 get_border_texel);
}

void TextureLevel::compute_content_bounds_and_hull() {
  std::array<double, 16> support{};
  support.fill(-std::numeric_limits<double>::infinity());
  for (int y = 0; y < size_.height; ++y) {
    if (get_runs(y).empty()) continue;
    int left = get_runs(y).front().left;
    int right = get_runs(y).back().right;
    while (get_row(y)[left].a == 0) ++left;
    while (get_row(y)[right - 1].a == 0) --right;
    content_bounds_ = content_bounds_ | PixelRect{left, y, right, y + 1};
    for (std::size_t side = 0; side < support.size(); ++side) {
      const Vec2 normal = kHullNormals[side];
      const Vec2 corner{normal.x < 0 ? left - 1.0 : right + 1.0, normal.y < 0 ? y - 1.0 : y + 2.0};
      support[side] = std::max(support[side], dot(normal, corner));
    }
  }
  if (content_bounds_.is_empty()) return;
  for (std::size_t side = 0; side < support.size(); ++side) {
    const std::size_t next = (side + 1) % support.size();
    // Adjacent normals have a cross product of 1, so this is the intersection of their sides.
    hull_[side] = make_perpendicular(kHullNormals[side] * support[next] - kHullNormals[next] * support[side]);
  }
}

bool TextureLevel::touches_edge() const {
  return !content_bounds_.is_empty() &&
         (content_bounds_.left == 0 || content_bounds_.top == 0 || content_bounds_.right == size_.width ||
          content_bounds_.bottom == size_.height);
}

TextureLevel TextureLevel::create_halved_level(bool halve_x, bool halve_y) const {
  const int dx = halve_x ? 1 : 0;
  const int dy = halve_y ? 1 : 0;
  const PixelSize size{(size_.width + dx) >> dx, (size_.height + dy) >> dy};
  return {size, Border::repeat_edge, [&](int y, std::span<PremultipliedRgba> output) {
            const PremultipliedRgba* upper = get_row(y << dy);
            const PremultipliedRgba* lower = get_row((y << dy) + dy);
            for (int x = 0; x < size.width; ++x) {
              const int left = x << dx;
              output[x] = average_texels({upper[left], upper[left + dx], lower[left], lower[left + dx]});
            }
          }};
}

TextureLevel TextureLevel::create_mirrored_level() const {
  return {size_, Border::repeat_edge, [this](int y, std::span<PremultipliedRgba> output) {
            std::reverse_copy(get_row(y), get_row(y) + size_.width, output.begin());
          }};
}

TextureLevel TextureLevel::create_transparent_border_level() const {
  return {size_, Border::transparent,
          [this](int y, std::span<PremultipliedRgba> output) { std::copy_n(get_row(y), size_.width, output.begin()); }};
}

}  // namespace kadr::raster
