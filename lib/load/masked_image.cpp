#include "load/masked_image.h"

#include <algorithm>
#include <cassert>
#include <format>
#include <utility>

namespace kadr::load {
namespace {

/// Rec. 709 luma times alpha, so black and transparent pixels both have coverage 0.
std::uint8_t compute_mask_coverage(Rgba pixel) {
  return multiply_unorm8((54U * pixel.r + 183U * pixel.g + 19U * pixel.b + 128) >> 8, pixel.a);
}

bool has_visible_pixel(const image::RgbaImage& image) {
  return std::ranges::any_of(image.get_pixels(), [](Rgba pixel) { return pixel.a > 0; });
}

void apply_color_key(Rgba key, image::RgbaImage& image) {
  for (Rgba& pixel : image.get_pixels()) {
    if (pixel.r == key.r && pixel.g == key.g && pixel.b == key.b) pixel.a = 0;
  }
}

void apply_mask(const image::RgbaImage& mask, bool is_inverted, image::RgbaImage& image) {
  assert(mask.get_size() == image.get_size());
  const std::span<Rgba> pixels = image.get_pixels();
  for (std::size_t i = 0; i < pixels.size(); ++i) {
    const std::uint8_t coverage = compute_mask_coverage(mask.get_pixels()[i]);
    pixels[i].a = multiply_unorm8(pixels[i].a, is_inverted ? 255 - coverage : coverage);
  }
}

}  // namespace

JsonField get_mask_path_field(const JsonField& mask) {
  if (!mask.is_object()) return mask;
  mask.require_known_keys({"image", "invert"});
  return mask["image"];
}

MaskedImage::MaskedImage(assets::ImageAsset asset, const MergedObject& fields, AssetLoader& assets, bool defer_mask)
    : asset_(std::move(asset)), cache_key_(asset_.fingerprint) {
  if (const auto field = fields.find_member("mask")) {
    const JsonField path = get_mask_path_field(*field);
    mask_ = Mask{assets::FieldLocation(*field),
                 assets.load_image({assets.resolve_file(path), image::ColorValues::stored, defer_mask}, path),
                 field->is_object() && field->get_bool_or("invert", false)};
    if (mask_->asset.size != get_size()) {
      throw field->make_error(std::format(R"("mask" ({}) is {}, but its sprite is {})", format_value(path),
                                          format_size(mask_->asset.size), format_size(get_size())),
                              "make them the same size");
    }
    cache_key_ =
        cache_key_.combine_with(mask_->is_inverted ? "inverted mask" : "mask").combine_with(mask_->asset.fingerprint);
  }
  if (const auto field = fields.find_member("color_key")) {
    color_key_ = convert_to_rgba(read_color(*field));
    cache_key_ = cache_key_.combine_with(std::format("key {} {} {}", color_key_->r, color_key_->g, color_key_->b));
  }
}

image::RgbaImage MaskedImage::decode_with_color_key() const {
  if (!color_key_) return asset_.pixels ? *asset_.pixels : image::decode_image(asset_.read_content(), asset_.path);
  // The key matches stored values, so it is applied before the conversion to sRGB.
  const Bytes content = asset_.read_content();
  image::RgbaImage output = asset_.pixels && !image::needs_color_conversion(content, asset_.path)
                                ? *asset_.pixels
                                : image::decode_image(content, asset_.path, image::ColorValues::stored);
  apply_color_key(*color_key_, output);
  image::convert_to_srgb(output, content, asset_.path);
  return output;
}

image::RgbaImage MaskedImage::decode_pixels() const {
  image::RgbaImage output = decode_with_color_key();
  if (!mask_ || !has_visible_pixel(output)) return output;
  const auto& [location, mask, is_inverted] = *mask_;
  if (mask.pixels) {
    apply_mask(*mask.pixels, is_inverted, output);
  } else {
    apply_mask(image::decode_image(mask.read_content(), mask.path, image::ColorValues::stored), is_inverted, output);
  }
  if (has_visible_pixel(output)) return output;
  throw location.make_error(
      std::format(R"("mask" ({}) hides the whole sprite)", quote_text(mask.path.filename().native())),
      is_inverted ? R"(if white pixels are the visible ones, remove "invert")"
                  : R"(if black pixels are the visible ones, use {"image": ..., "invert": true})");
}

const image::RgbaImage& MaskedImage::get_pixels() {
  if (asset_.pixels && !mask_ && !color_key_) return *asset_.pixels;
  if (!masked_pixels_) masked_pixels_ = decode_pixels();
  return *masked_pixels_;
}

SharedTexture MaskedImage::extract_texture(const PixelRect& region, assets::AssetCache& cache) {
  assert(region.left >= 0 && region.top >= 0 && region.right <= get_size().width && region.bottom <= get_size().height);
  if (region == PixelRect::from_size(get_size())) {
    return cache.get_or_create<raster::Texture>(cache_key_, [&]() -> auto& { return get_pixels(); });
  }
  const std::string region_key =
      std::format("region {} {} {} {}", region.left, region.top, region.right, region.bottom);
  return cache.get_or_create<raster::Texture>(cache_key_.combine_with(region_key),
                                              [&] { return get_pixels().copy_region(region); });
}

}  // namespace kadr::load
