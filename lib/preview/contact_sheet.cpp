#include <algorithm>
#include <format>

#include "core/parallel.h"
#include "preview/preview.h"
#include "preview/tile.h"

namespace kadr::preview {
namespace {

/// The size available to all tiles. It is exceeded rather than shrinking them below `kMinTileSize`.
constexpr PixelSize kMaxGridSize{1800, 1300};
constexpr int kMinTileSize = 160;
constexpr int kTileGap = 14;
constexpr int kCaptionHeight = 22;
constexpr int kMinColumnWidth = 44;

struct ContactGrid {
  int column_count = 1;
  int row_count = 1;
  double zoom = 0;
};

/// Returns the grid with the largest zoom, and among those the fewest rows.
ContactGrid choose_grid(PixelSize scene_size, int tile_count) {
  ContactGrid best_grid;
  for (int row_count = 1; row_count <= tile_count; ++row_count) {
    const int column_count = (tile_count + row_count - 1) / row_count;
    const PixelSize max_size{std::max(kMaxGridSize.width / column_count - kTileGap, 1),
                             std::max(kMaxGridSize.height / row_count - kTileGap - kCaptionHeight, 1)};
    const double zoom = Tile::compute_zoom(scene_size, max_size);
    if (zoom > best_grid.zoom) best_grid = {column_count, row_count, zoom};
  }
  best_grid.zoom =
      std::max(best_grid.zoom, std::min(1.0, Tile::compute_zoom(scene_size, {kMinTileSize, kMinTileSize})));
  return best_grid;
}

std::shared_ptr<const raster::Texture> render_frame_tile(const scene::Scene& scene, int frame, double zoom,
                                                         const PreviewOptions& options) {
  Tile tile(scene::build_draw_list(scene, frame), scene.size, zoom);
  if (options.show_meshes || options.show_bones) {
    const std::vector<inspect::InspectedLayer> layers = inspect_selected_layers(scene, frame, options);
    if (options.show_meshes) tile.overlay_meshes(layers);
    if (options.show_bones) tile.overlay_bones(layers);
  }
  return tile.render_texture();
}

}  // namespace

image::RgbaImage render_contact_sheet(const scene::Scene& scene, const PreviewOptions& options) {
  const std::vector<int> frames = select_preview_frames(scene, options);
  const ContactGrid grid = choose_grid(scene.size, static_cast<int>(frames.size()));
  std::vector<std::shared_ptr<const raster::Texture>> tiles(frames.size());
  parallel_for(frames.size(),
               [&](std::size_t i) { tiles[i] = render_frame_tile(scene, frames[i], grid.zoom, options); });

  const PixelSize tile_size = tiles.front()->get_size();
  const PixelSize cell_size{std::max(tile_size.width, kMinColumnWidth) + kTileGap,
                            tile_size.height + kCaptionHeight + kTileGap};
  Canvas page =
      make_page(scene, frames,
                {grid.column_count * cell_size.width - kTileGap + 2 * kPageMargin, grid.row_count * cell_size.height});
  for (int i = 0; i < std::ssize(frames); ++i) {
    const int left = kPageMargin + i % grid.column_count * cell_size.width;
    const int top = kHeadingHeight + i / grid.column_count * cell_size.height;
    draw_tile(page, tiles[i], left, top);
    const double baseline = top + tile_size.height + kCaptionHeight - 5;
    page.draw_text(std::to_string(frames[i]), make_point(left, baseline), {14});
    if (tile_size.width < 120) continue;
    page.draw_text(std::format("{:.2f} s", scene.fps.convert_to_seconds(frames[i])),
                   make_point(left + tile_size.width, baseline), {12, kSecondaryColor, TextAlignment::right});
  }
  return page.render_image();
}

}  // namespace kadr::preview
