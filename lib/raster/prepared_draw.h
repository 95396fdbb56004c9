#pragma once

#include <map>
#include <memory>
#include <variant>
#include <vector>

#include "raster/prepared_mesh.h"
#include "raster/prepared_sprite.h"

namespace kadr::raster {

struct PreparedDraw;

struct PreparedGroup {
  std::vector<PreparedDraw> draws;
  PixelRect bounds;
};

/// A draw with the setup that is done once per frame instead of once per band. Its `Draw` must outlive it.
struct PreparedDraw {
  PixelRect bounds;  ///< Within the canvas. Empty if the draw is invisible, and then `content` is unspecified.
  BlendParameters parameters;
  std::shared_ptr<const PreparedGroup> mask;
  std::variant<const StrokeDraw*, const PolygonDraw*, PreparedSprite, PreparedMesh, PreparedGroup> content;
  std::shared_ptr<const Texture> pinned_texture;  ///< Prevents eviction of the texels that `content` samples.

  /// Whether the draw's bounds equal `rect`, and it replaces every pixel in them.
  bool occludes_rect(const PixelRect& rect) const;
};

/// Prepares draws for one canvas. A mask that several draws share is prepared once.
class DrawPreparer {
 public:
  explicit DrawPreparer(PixelSize canvas_size) : canvas_(PixelRect::from_size(canvas_size)) {}

  PreparedDraw prepare_draw(const Draw& draw);
  /// Omits invisible draws.
  PreparedGroup prepare_group(const DrawList& draws);

 private:
  void prepare_content(const Draw& draw, PreparedDraw& output);

  PixelRect canvas_;
  std::map<const Mask*, std::shared_ptr<const PreparedGroup>> masks_;
};

}  // namespace kadr::raster
