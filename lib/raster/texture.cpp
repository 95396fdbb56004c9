#include "raster/texture.h"

#include <algorithm>
#include <bit>
#include <cassert>
#include <utility>

#include "raster/spans.h"
#include "raster/texture_cache.h"

namespace kadr::raster {

/// A node of an insert-only list, so readers need no lock.
struct Texture::DerivedLevel {
  int key;
  TextureLevel level;
  DerivedLevel* next;
};

Texture::Texture(const image::RgbaImage& pixels)
    : size_(pixels.get_size()),
      base_(std::in_place, size_, Border::repeat_edge,
            [&](int y, std::span<PremultipliedRgba> row) { premultiply_row(pixels.get_row(y), row.data()); }) {}

Texture::Texture(const image::Bitmap<PremultipliedRgba>& pixels)
    : size_(pixels.get_size()),
      base_(std::in_place, size_, Border::repeat_edge, [&](int y, std::span<PremultipliedRgba> row) {
        std::ranges::transform(pixels.get_row(y), row.begin(), [](PremultipliedRgba p) {
          return PremultipliedRgba{std::min(p.r, p.a), std::min(p.g, p.a), std::min(p.b, p.a), p.a};
        });
      }) {}

Texture::Texture(PixelSize size, Decoder decode, std::shared_ptr<TextureCache> cache)
    : size_(size), cache_entry_(std::make_shared<TextureCacheEntry>(size, std::move(decode), std::move(cache))) {}

Texture::~Texture() {
  for (DerivedLevel* node = derived_levels_; node != nullptr;) node = std::unique_ptr<DerivedLevel>(node)->next;
}

PixelRect Texture::get_deferred_content_bounds() const { return cache_entry_->get_coverage().content_bounds; }
bool Texture::is_deferred_opaque() const { return cache_entry_->get_coverage().is_opaque; }
std::shared_ptr<const Texture> Texture::pin_deferred_texels() const { return cache_entry_->pin_texture(); }

std::size_t Texture::count_bytes() const {
  std::size_t byte_count = TextureLevel::estimate_bytes(size_);
  for (const DerivedLevel* node = derived_levels_; node != nullptr; node = node->next) {
    byte_count += TextureLevel::estimate_bytes(node->level.get_size());
  }
  return byte_count;
}

template <typename CreateLevel>
const TextureLevel& Texture::get_derived_level(int key, CreateLevel create_level) const {
  for (const DerivedLevel* node = derived_levels_; node != nullptr; node = node->next) {
    if (node->key == key) return node->level;
  }
  // Racing threads insert equal levels, and neither blocks.
  auto* node = new DerivedLevel{key, create_level(), derived_levels_};
  while (!derived_levels_.compare_exchange_weak(node->next, node)) {
  }
  return node->level;
}

MipIndex Texture::get_max_mip_index() const {
  const auto count_halvings = [](unsigned side) { return static_cast<int>(std::bit_width(side - 1)); };
  return {count_halvings(get_size().width), count_halvings(get_size().height)};
}

const TextureLevel& Texture::get_level(MipIndex mip_index, Border border) const {
  assert(base_);
  const int key = (mip_index.x * 32 + mip_index.y) * 2;
  if (border == Border::transparent) {
    const TextureLevel& repeating_level = get_level(mip_index, Border::repeat_edge);
    return repeating_level.touches_edge()
               ? get_derived_level(key + 1, [&] { return repeating_level.create_transparent_border_level(); })
               : repeating_level;
  }
  if (key == 0) return *base_;
  return get_derived_level(key, [&] {
    const bool halve_x = mip_index.x >= mip_index.y;
    const bool halve_y = mip_index.y >= mip_index.x;
    const MipIndex parent_index{mip_index.x - (halve_x ? 1 : 0), mip_index.y - (halve_y ? 1 : 0)};
    return get_level(parent_index, border).create_halved_level(halve_x, halve_y);
  });
}

const TextureLevel& Texture::get_mirrored_level() const {
  return get_derived_level(-1, [this] { return base_->create_mirrored_level(); });
}

}  // namespace kadr::raster
