#include "import/sprite_sheet/atlas_region.h"

#include <cmath>
#include <format>
#include <ranges>

#include "core/limits.h"

namespace kadr::sprite_sheet {
namespace {

int read_sheet_pixels(const io::JsonField& field) { return field.get_int(0, limits::kMaxImageDimension); }

double read_signed_number(const io::JsonField& field) {
  return field.get_number(-limits::kMaxImageDimension, limits::kMaxImageDimension);
}

/// Converts a fraction of `extent` to pixels. Snaps to an integer within 0.01, so that export rounding causes no blur.
double read_anchor_pixels(const io::JsonField& fraction_field, int extent) {
  const double pixels = read_signed_number(fraction_field) * extent;
  return std::abs(pixels - std::round(pixels)) < 0.01 ? std::round(pixels) : pixels;
}

std::vector<SheetTriangle> read_sheet_triangles(const io::JsonField& frame) {
  const auto triangle_list = frame.find_member("triangles");
  if (!triangle_list) return {};
  const std::vector<io::JsonField> vertices = frame["verticesUV"].get_items();
  std::vector<SheetTriangle> triangles;
  for (const io::JsonField& triangle : triangle_list->get_items()) {
    const std::vector<io::JsonField> indices = triangle.get_items();
    if (indices.size() != 3 || vertices.empty())
      throw triangle.make_error(R"(a polygon triangle must have 3 indices into "verticesUV")",
                                "export the sheet again");
    for (auto&& [vertex, index] : std::views::zip(triangles.emplace_back(), indices))
      vertex = vertices[index.get_int(0, static_cast<int>(vertices.size()) - 1)].get_vec2();
  }
  return triangles;
}

}  // namespace

PixelSize read_sheet_size(const io::JsonField& field) {
  return {read_sheet_pixels(field["w"]), read_sheet_pixels(field["h"])};
}

SheetCel read_atlas_region(const io::JsonField& frame, std::size_t page_index, PixelSize page_size) {
  const io::JsonField rect_field = frame["frame"];
  const PixelSize unrotated_size = read_sheet_size(rect_field);
  SheetCel cel{
      .page_index = page_index, .is_rotated = frame.get_bool_or("rotated", false), .untrimmed_size = unrotated_size};
  cel.atlas_region = PixelRect::from_position_and_size(
      read_sheet_pixels(rect_field["x"]), read_sheet_pixels(rect_field["y"]),
      cel.is_rotated ? PixelSize{unrotated_size.height, unrotated_size.width} : unrotated_size);
  if (cel.atlas_region.right > page_size.width || cel.atlas_region.bottom > page_size.height) {
    throw rect_field.make_error(
        std::format("the atlas region exceeds the image size {}x{}", page_size.width, page_size.height),
        "export the image and its JSON together");
  }
  if (const auto trim_rect = frame.find_member("spriteSourceSize")) {
    cel.trim_offset = {read_signed_number((*trim_rect)["x"]), read_signed_number((*trim_rect)["y"])};
  }
  if (const auto size = frame.find_member("sourceSize")) cel.untrimmed_size = read_sheet_size(*size);
  if (const auto duration = frame.find_member("duration"))
    cel.duration_seconds = duration->get_number(0, limits::kMaxNumberMagnitude) / 1000;
  if (const auto anchor = frame.find_member(frame.find_member("anchor") ? "anchor" : "pivot")) {
    cel.anchor = {read_anchor_pixels((*anchor)["x"], cel.untrimmed_size.width),
                  read_anchor_pixels((*anchor)["y"], cel.untrimmed_size.height)};
  }
  cel.triangles = read_sheet_triangles(frame);
  return cel;
}

void remove_inner_padding(const io::JsonField& frame, SheetCel& cel) {
  const auto trim_rect = frame.find_member("spriteSourceSize");
  if (!trim_rect || !trim_rect->find_member("w") || !trim_rect->find_member("h") || cel.is_rotated) return;
  const PixelSize size = read_sheet_size(*trim_rect);
  const int padding = (cel.atlas_region.get_width() - size.width) / 2;
  if (padding > 0 && cel.atlas_region.get_size() == PixelSize{size.width + 2 * padding, size.height + 2 * padding})
    cel.atlas_region =
        PixelRect::from_position_and_size(cel.atlas_region.left + padding, cel.atlas_region.top + padding, size);
}

}  // namespace kadr::sprite_sheet
