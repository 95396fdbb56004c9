#pragma once

#include <atomic>
#include <functional>
#include <memory>
#include <optional>

#include "image/bitmap.h"
#include "raster/texture_level.h"

namespace kadr::raster {

/// A mip level: the number of times that a texture is halved along each axis.
struct MipIndex {
  int x = 0;
  int y = 0;

  friend bool operator==(MipIndex, MipIndex) = default;
};

class TextureCache;
class TextureCacheEntry;

/// An image prepared for sampling. Immutable and thread-safe.
/// Each cel or atlas region is a separate texture, so that filtering cannot read its neighbours.
///
/// A resident texture owns its texels. A deferred one decodes them on demand into a `TextureCache`; its
/// address, by which draws are compared, is unaffected by eviction.
class Texture {
 public:
  /// Returns the same straight-alpha pixels on every call, or throws. It is called on any thread.
  using Decoder = std::function<image::RgbaImage()>;

  explicit Texture(const image::RgbaImage& pixels);
  /// Clamps each colour channel to the pixel's alpha.
  explicit Texture(const image::Bitmap<PremultipliedRgba>& pixels);
  /// A deferred texture. `decode` returns an image of `size`.
  Texture(PixelSize size, Decoder decode, std::shared_ptr<TextureCache> cache);
  Texture(const Texture&) = delete;
  Texture& operator=(const Texture&) = delete;
  ~Texture();

  PixelSize get_size() const { return size_; }
  /// The index of the 1x1 level.
  MipIndex get_max_mip_index() const;
  /// The bounds of the non-transparent texels; empty if there are none.
  PixelRect get_content_bounds() const { return base_ ? base_->get_content_bounds() : get_deferred_content_bounds(); }
  bool is_opaque() const { return base_ ? base_->is_opaque() : is_deferred_opaque(); }

  /// A resident texture with the same texels, valid while both the pointer and this texture exist.
  /// If this one is resident the pointer is non-owning, and involves no lock or reference count.
  std::shared_ptr<const Texture> pin_texels() const {
    return base_ ? std::shared_ptr<const Texture>(std::shared_ptr<void>(), this) : pin_deferred_texels();
  }

  // The remaining functions require a resident texture.

  PremultipliedRgba get_texel(int x, int y) const { return base_->get_row(y)[x]; }
  /// The approximate memory use of all levels created so far.
  std::size_t count_bytes() const;
  /// Levels other than the base level are created on first use.
  const TextureLevel& get_level(MipIndex mip_index, Border border) const;
  const TextureLevel& get_mirrored_level() const;

 private:
  struct DerivedLevel;

  template <typename CreateLevel>
  const TextureLevel& get_derived_level(int key, CreateLevel create_level) const;

  PixelRect get_deferred_content_bounds() const;
  bool is_deferred_opaque() const;
  std::shared_ptr<const Texture> pin_deferred_texels() const;

  PixelSize size_;
  std::optional<TextureLevel> base_;                ///< Only if resident.
  std::shared_ptr<TextureCacheEntry> cache_entry_;  ///< Only if deferred.
  mutable std::atomic<DerivedLevel*> derived_levels_ = nullptr;
};

}  // namespace kadr::raster
