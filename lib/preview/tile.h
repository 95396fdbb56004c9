#pragma once

#include "inspect/inspection.h"
#include "preview/canvas.h"

namespace kadr::preview {

/// One frame, scaled to fit a page, with optional overlays.
class Tile {
 public:
  /// The largest scale at which `scene_size` fits `max_size`. Above 1 it is an integer, which keeps pixels square.
  static double compute_zoom(PixelSize scene_size, PixelSize max_size);

  /// Renders `draws` over a checkerboard.
  Tile(const raster::DrawList& draws, PixelSize scene_size, double zoom);

  void overlay_meshes(std::span<const inspect::InspectedLayer> layers);
  /// Also labels the bones if the tile is large and the bone count is small.
  void overlay_bones(std::span<const inspect::InspectedLayer> layers);
  /// Draws a polyline through `points`, in scene pixels, with a dot in each sampled frame's colour.
  void overlay_trail(std::vector<Vec2> points);

  std::shared_ptr<const raster::Texture> render_texture() const;

 private:
  void draw_bone_labels(std::span<const inspect::InspectedBone> bones);

  Canvas canvas_;
  Affine to_tile_;
};

/// Draws `tile` on `page` with a one-pixel border.
void draw_tile(Canvas& page, std::shared_ptr<const raster::Texture> tile, int left, int top);

}  // namespace kadr::preview
