#pragma once

#include <cstdint>
#include <memory>
#include <variant>
#include <vector>

#include "core/color.h"
#include "core/geometry.h"
#include "raster/texture.h"
#include "raster/textured_mesh.h"

// The rasterizer's complete input for a frame, in canvas pixels. Draws compare by value, which identifies the static
// ones. The scene owns the textures and meshes.

namespace kadr::raster {

enum class Filter : std::uint8_t { bilinear, nearest };

struct CompositeOptions {
  Color color = kWhite;      ///< Multiplies the texels, or fills an untextured shape. Alpha is the opacity.
  Color dark_tint = kBlack;  ///< Two-colour tint: the colour of black texels. Its alpha is unused.
  BlendMode blend = BlendMode::normal;
  Filter filter = Filter::bilinear;

  friend bool operator==(const CompositeOptions&, const CompositeOptions&) = default;
};

struct Draw;
/// Back to front.
using DrawList = std::vector<Draw>;

struct SpriteDraw {
  const Texture* texture = nullptr;
  Affine to_canvas;  ///< From texture pixels.

  friend bool operator==(const SpriteDraw&, const SpriteDraw&) = default;
};

struct MeshDraw {
  const TexturedMesh* mesh = nullptr;
  std::vector<Vec2> vertices;

  friend bool operator==(const MeshDraw&, const MeshDraw&) = default;
};

/// Lines with round caps, filled as one shape so that overlaps are blended once.
struct StrokeDraw {
  struct Line {
    Vec2 from;
    Vec2 to;
    double width = 1;

    friend bool operator==(const Line&, const Line&) = default;
  };
  std::vector<Line> lines;

  friend bool operator==(const StrokeDraw&, const StrokeDraw&) = default;
};

/// Convex or concave, filled by the non-zero winding rule.
struct PolygonDraw {
  std::vector<Vec2> points;

  friend bool operator==(const PolygonDraw&, const PolygonDraw&) = default;
};

/// Draws that are composited in isolation, and then blended as one image.
struct GroupDraw {
  DrawList children;

  friend bool operator==(const GroupDraw&, const GroupDraw&);
};

/// Multiplies a draw by the alpha of `source`. Consecutive draws that share a `Mask` object rasterize it once. To nest
/// masks, assign the outer mask to the draws of `source`.
struct Mask {
  DrawList source;
};

struct Draw {
  std::variant<SpriteDraw, MeshDraw, StrokeDraw, PolygonDraw, GroupDraw> content;
  CompositeOptions composite;
  std::shared_ptr<const Mask> mask;

  friend bool operator==(const Draw&, const Draw&);
};

/// Conservative bounds of the pixels that `draws` can change, not clipped to a canvas.
Bounds compute_bounds(const DrawList& draws);

}  // namespace kadr::raster
