#pragma once

#include <optional>

#include "load/values.h"

namespace kadr::load {

/// An image with its "mask" and "color_key" applied.
/// It refers to no JSON document, loader or cache, so a deferred texture can keep it after loading.
class MaskedImage {
 public:
  /// Reads "mask" and "color_key" from `fields`. With `defer_mask`, the mask is only probed here, and is decoded by
  /// each call of `decode_pixels`.
  MaskedImage(assets::ImageAsset asset, const MergedObject& fields, AssetLoader& assets, bool defer_mask = false);

  PixelSize get_size() const { return asset_.size; }
  /// Equal only for equal pixels.
  const Fingerprint& get_cache_key() const { return cache_key_; }
  bool has_mask() const { return mask_.has_value(); }

  /// Returns the whole image in sRGB. Decodes the files that were only probed, and caches nothing. Thread-safe.
  image::RgbaImage decode_pixels() const;

  /// `region` is inside the image. Not thread-safe.
  SharedTexture extract_texture(const PixelRect& region, assets::AssetCache& cache);

 private:
  struct Mask {
    assets::FieldLocation location;
    assets::ImageAsset asset;
    bool is_inverted = false;
  };

  image::RgbaImage decode_with_color_key() const;
  const image::RgbaImage& get_pixels();

  assets::ImageAsset asset_;
  std::optional<Mask> mask_;
  std::optional<Rgba> color_key_;
  Fingerprint cache_key_;
  std::optional<image::RgbaImage> masked_pixels_;  ///< Computed on the first cache miss of `extract_texture`.
};

/// Returns the field that holds the path of a "mask".
JsonField get_mask_path_field(const JsonField& mask);

}  // namespace kadr::load
