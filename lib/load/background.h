#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "load/values.h"
#include "scene/scene.h"

namespace kadr::load {

/// A parsed background, before the canvas size is known.
struct BackgroundSettings {
  enum class Fit : std::uint8_t { cover, contain, stretch, none, tile };

  Color color = kTransparent;
  std::optional<assets::ImageAsset> image;
  Fit fit = Fit::cover;
  raster::Filter filter = raster::Filter::bilinear;

  static BackgroundSettings from_json(const JsonField& field, AssetLoader& assets);
  /// `text` is the value of --background: a colour or an image path.
  static BackgroundSettings from_option(const std::string& text, AssetLoader& assets);

  /// Sets `scene.background` and `scene.is_opaque`. `scene.size` is already set, and is `screen_size` after scaling.
  void apply_to_scene(scene::Scene& scene, PixelSize screen_size, AssetLoader& assets) const;
};

}  // namespace kadr::load
