#include "load/background.h"

#include <algorithm>
#include <format>
#include <utility>

#include "load/values.h"
#include "raster/compositor.h"

namespace kadr::load {
namespace {

using Fit = BackgroundSettings::Fit;

Vec2 convert_to_vec2(PixelSize size) { return {1.0 * size.width, 1.0 * size.height}; }

/// A word such as "white" that names no file is treated as a colour, so that its error describes the colour syntax.
bool is_color_string(std::string_view text, const std::filesystem::path& path) {
  std::error_code ignored;
  return text.starts_with('#') || (text.find_first_of("./\\") == std::string_view::npos && !exists(path, ignored));
}

image::RgbaImage tile_image(const image::RgbaImage& tile, PixelSize size) {
  image::RgbaImage output(size);
  for (int y = 0; y < size.height; ++y) {
    const std::span<const Rgba> tile_row = tile.get_row(y % tile.get_height());
    for (int x = 0; x < size.width; x += tile.get_width()) {
      std::copy_n(tile_row.begin(), std::min(tile.get_width(), size.width - x), output.get_row(y).begin() + x);
    }
  }
  return output;
}

/// Returns the transform from source pixels to target pixels.
Affine compute_fit_transform(Fit fit, PixelSize source_size, PixelSize target_size) {
  if (fit == Fit::none || fit == Fit::tile) return {};
  const Vec2 source = convert_to_vec2(source_size);
  const Vec2 target = convert_to_vec2(target_size);
  const Vec2 ratios{target.x / source.x, target.y / source.y};
  if (fit == Fit::stretch) return Affine::make_scaling(ratios);
  const double factor = fit == Fit::cover ? std::max(ratios.x, ratios.y) : std::min(ratios.x, ratios.y);
  return Affine::make_translation((target - source * factor) / 2) * Affine::make_scaling({factor, factor});
}

/// Rasterizes `texture` on the canvas. Every pixel that an opaque `texture` fully covers is opaque.
image::RgbaImage resample_texture(const raster::Texture& texture, const Affine& to_canvas, raster::Filter filter,
                                  PixelSize canvas_size) {
  image::RgbaImage output =
      raster::rasterize_image({raster::Draw{raster::SpriteDraw{&texture, to_canvas}, {.filter = filter}}}, canvas_size);
  if (!texture.is_opaque()) return output;
  constexpr double kEpsilon = 1e-6;
  const Vec2 min = to_canvas.origin;
  const Vec2 max = to_canvas.map_point(convert_to_vec2(texture.get_size()));
  for (int y = 0; y < canvas_size.height; ++y) {
    if (y < min.y - kEpsilon || y + 1 > max.y + kEpsilon) continue;
    for (int x = 0; x < canvas_size.width; ++x) {
      if (x >= min.x - kEpsilon && x + 1 <= max.x + kEpsilon) output.get_pixel(x, y).a = 255;
    }
  }
  return output;
}

SharedTexture load_background_texture(const BackgroundSettings& settings, PixelSize screen_size, PixelSize canvas_size,
                                      AssetLoader& assets) {
  const assets::ImageAsset& asset = *settings.image;
  if (asset.size == screen_size && screen_size == canvas_size) return assets.load_texture(asset);
  const Fingerprint cache_key = asset.fingerprint.combine_with(
      std::format("background {} {} {} {}", std::to_underlying(settings.fit), std::to_underlying(settings.filter),
                  format_size(screen_size), format_size(canvas_size)));
  return assets.get_cache().get_or_create<raster::Texture>(cache_key, [&] {
    const bool is_tiled = settings.fit == Fit::tile;
    if (is_tiled && screen_size == canvas_size) return tile_image(*asset.pixels, screen_size);
    const SharedTexture texture = is_tiled
                                      ? std::make_shared<const raster::Texture>(tile_image(*asset.pixels, screen_size))
                                      : assets.load_texture(asset);
    const Affine to_canvas = compute_fit_transform(Fit::stretch, screen_size, canvas_size) *
                             compute_fit_transform(settings.fit, texture->get_size(), screen_size);
    return resample_texture(*texture, to_canvas, settings.filter, canvas_size);
  });
}

}  // namespace

BackgroundSettings BackgroundSettings::from_json(const JsonField& field, AssetLoader& assets) {
  if (!field.is_object()) {
    if (is_color_string(field.get_string(), field.get_path())) return {.color = read_color(field)};
    return {.image = assets.load_image_field(field)};
  }
  field.require_known_keys({"image", "color", "fit", "tile", "filter"});
  BackgroundSettings settings{.filter = read_filter(field.find_member("filter"))};
  if (const auto color = field.find_member("color")) settings.color = read_color(*color);
  if (const auto fit = field.find_member("fit")) {
    settings.fit = fit->get_enum<Fit>(
        {{"cover", Fit::cover}, {"contain", Fit::contain}, {"stretch", Fit::stretch}, {"none", Fit::none}});
  }
  if (field.get_bool_or("tile", false)) {
    if (settings.fit != Fit::none) reject_conflicting_keys(field.find_member("fit"), field.find_member("tile"));
    settings.fit = Fit::tile;
  }
  if (field.find_member("image") || !field.find_member("color")) {
    settings.image = assets.load_image_field(field["image"]);
  }
  return settings;
}

BackgroundSettings BackgroundSettings::from_option(const std::string& text, AssetLoader& assets) {
  if (!is_color_string(text, text)) {
    assets.track_setting("background image");
    return {.image = assets.load_image({text})};
  }
  const std::optional<Color> color = parse_color(text);
  if (!color) {
    throw Error({.location = "--background",
                 .message = quote_text(text) + " is not a colour",
                 .fix = "use '#rrggbb' or '#rrggbbaa'"});
  }
  assets.track_setting(std::format("background {} {} {} {}", color->r, color->g, color->b, color->a));
  return {.color = *color};
}

void BackgroundSettings::apply_to_scene(scene::Scene& scene, PixelSize screen_size, AssetLoader& assets) const {
  const auto texture = image ? load_background_texture(*this, screen_size, scene.size, assets) : nullptr;
  const bool is_texture_opaque = texture && texture->is_opaque();
  scene.background = {is_texture_opaque ? kTransparent : color, texture};
  scene.is_opaque = is_texture_opaque || color.a == 1;
}

}  // namespace kadr::load
