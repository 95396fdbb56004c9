#include "preview/tile.h"

#include <algorithm>
#include <cmath>

#include "raster/compositor.h"
#include "text/text_layout.h"

namespace kadr::preview {
namespace {

constexpr int kCheckerSize = 10;
constexpr Color kBoneColor = make_hex_color(0xffc933);
constexpr Color kMeshColor = make_hex_color(0x00b8e6);
constexpr std::size_t kMaxLabeledBoneCount = 40;
constexpr int kMinTileSizeForLabels = 560;

std::shared_ptr<const raster::Texture> make_checkerboard(PixelSize size) {
  image::RgbaImage squares({size.width / kCheckerSize + 1, size.height / kCheckerSize + 1});
  for (int y = 0; y < squares.get_height(); ++y) {
    for (int x = 0; x < squares.get_width(); ++x)
      squares.get_pixel(x, y) = convert_to_rgba(make_hex_color((x + y) % 2 == 0 ? 0xf1f2f5 : 0xe8eaee));
  }
  return std::make_shared<const raster::Texture>(squares);
}

int scale_dimension(int pixels, double zoom) { return std::max(1, static_cast<int>(std::round(pixels * zoom))); }

/// A kite that is widest near `start`, which shows the bone's direction.
std::vector<Vec2> compute_bone_outline(Vec2 start, Vec2 tip, double half_width) {
  const Vec2 axis = tip - start;
  const double length = std::max(compute_length(axis), 1e-9);
  const Vec2 half_normal = make_perpendicular(axis) * (std::min(half_width, length / 5) / length);
  const Vec2 widest_point = start + axis * std::min(0.2, 3 * half_width / length);
  return {start, widest_point + half_normal, tip, widest_point - half_normal, start};
}

}  // namespace

double Tile::compute_zoom(PixelSize scene_size, PixelSize max_size) {
  const double zoom = std::min(static_cast<double>(max_size.width) / scene_size.width,
                               static_cast<double>(max_size.height) / scene_size.height);
  return zoom < 1 ? zoom : std::floor(zoom);
}

Tile::Tile(const raster::DrawList& draws, PixelSize scene_size, double zoom)
    : canvas_({scale_dimension(scene_size.width, zoom), scale_dimension(scene_size.height, zoom)}),
      to_tile_(Affine::make_scaling({static_cast<double>(canvas_.get_size().width) / scene_size.width,
                                     static_cast<double>(canvas_.get_size().height) / scene_size.height})) {
  canvas_.draw_texture(make_checkerboard(canvas_.get_size()), Affine::make_scaling({kCheckerSize, kCheckerSize}),
                       raster::Filter::nearest);
  canvas_.draw_texture(std::make_shared<const raster::Texture>(raster::rasterize_premultiplied(draws, scene_size)),
                       to_tile_, zoom > 1 ? raster::Filter::nearest : raster::Filter::bilinear);
}

void Tile::overlay_meshes(std::span<const inspect::InspectedLayer> layers) {
  raster::StrokeDraw edges;
  const double width = std::clamp(0.4 * to_tile_.x_axis.x, 0.3, 0.7);
  for (const inspect::InspectedLayer& layer : layers) {
    for (const inspect::InspectedDraw& draw : layer.draws) {
      if (draw.mesh == nullptr) continue;
      const std::vector<Vec2> vertices = to_tile_.map_points(draw.vertices);
      for (const raster::Triangle& triangle : draw.mesh->get_triangles()) {
        for (std::size_t i = 0; i < 3; ++i)
          edges.lines.push_back({vertices[triangle[i]], vertices[triangle[(i + 1) % 3]], width});
      }
    }
  }
  canvas_.draw_lines(std::move(edges), kMeshColor);
}

void Tile::overlay_bones(std::span<const inspect::InspectedLayer> layers) {
  const int tile_extent = std::max(canvas_.get_size().width, canvas_.get_size().height);
  const double half_width = std::clamp(tile_extent / 160.0, 2.0, 5.0);
  std::vector<inspect::InspectedBone> bones;
  for (const inspect::InspectedLayer& layer : layers) bones.append_range(layer.bones);
  std::vector<Vec2> joints;
  for (const inspect::InspectedBone& bone : bones) {
    joints.push_back(to_tile_.map_point(bone.start));
    const std::vector<Vec2> outline = compute_bone_outline(joints.back(), to_tile_.map_point(bone.tip), half_width);
    canvas_.draw_polyline(outline, 1.6, kForegroundColor);
    canvas_.fill_polygon(outline, kBoneColor);
  }
  canvas_.draw_dots(joints, half_width + 2.5, kForegroundColor);
  canvas_.draw_dots(joints, half_width + 0.5, kBackgroundColor);
  if (tile_extent >= kMinTileSizeForLabels && joints.size() <= kMaxLabeledBoneCount) draw_bone_labels(bones);
}

// A label moves down until it overlaps no earlier label.
void Tile::draw_bone_labels(std::span<const inspect::InspectedBone> bones) {
  constexpr double kFontSize = 11;
  constexpr int kLabelHeight = 15;
  std::vector<PixelRect> label_rects;
  const auto [width, height] = canvas_.get_size();
  for (const inspect::InspectedBone& bone : bones) {
    const Vec2 midpoint = to_tile_.map_point((bone.start + bone.tip) / 2);
    if (!(midpoint.x >= 0 && midpoint.y >= 0 && midpoint.x < width && midpoint.y < height)) continue;
    const std::string name = text::truncate_text(bone.name, kFontSize, 140);
    PixelRect label = PixelRect::from_position_and_size(
        static_cast<int>(midpoint.x) + 7, static_cast<int>(midpoint.y) - kLabelHeight / 2,
        {static_cast<int>(text::measure_text_width(name, kFontSize)) + 7, kLabelHeight});
    while (std::ranges::any_of(label_rects, [&](const PixelRect& other) { return !(other & label).is_empty(); })) {
      label = PixelRect::from_position_and_size(label.left, label.top + 2, label.get_size());
    }
    label_rects.push_back(label);
    canvas_.fill_rect(label, kForegroundColor * Color{1, 1, 1, 0.75});
    canvas_.draw_text(name, make_point(label.left + 3, label.bottom - 4), {kFontSize, kBackgroundColor});
  }
}

void Tile::overlay_trail(std::vector<Vec2> points) {
  points = to_tile_.map_points(std::move(points));
  canvas_.draw_polyline(points, 1, kSecondaryColor);
  canvas_.draw_dots(points, 7, kBackgroundColor);
  for (std::size_t i = 0; i < points.size(); ++i) {
    canvas_.draw_dots(std::span(points).subspan(i, 1), 5, compute_frame_color(i, points.size()));
  }
}

std::shared_ptr<const raster::Texture> Tile::render_texture() const {
  return std::make_shared<const raster::Texture>(canvas_.render_image());
}

void draw_tile(Canvas& page, std::shared_ptr<const raster::Texture> tile, int left, int top) {
  page.fill_rect(
      PixelRect::from_position_and_size(left - 1, top - 1, {tile->get_size().width + 2, tile->get_size().height + 2}),
      kGridColor);
  page.draw_texture(std::move(tile), Affine::make_translation(make_point(left, top)));
}

}  // namespace kadr::preview
