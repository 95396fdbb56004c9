#include "compare/golden/canvas.h"

#include <cassert>

#include "core/limits.h"
#include "image/png_chunks.h"
#include "io/files.h"
#include "output/frame_name_pattern.h"

namespace kadr::compare {
namespace {

// A private chunk of fixed size directly before IEND, so that it can be read without the rest of the file.
constexpr std::string_view kLayoutChunkType = "kaFR";
constexpr std::size_t kLayoutDataSize = 96;
constexpr std::size_t kChunkCrcSize = 4;
constexpr std::size_t kEndChunkSize = 12;

std::optional<scene::CanvasLayout> read_stored_layout(const std::filesystem::path& file) {
  const Bytes suffix =
      io::read_file_suffix(file, kLayoutChunkType.size() + kLayoutDataSize + kChunkCrcSize + kEndChunkSize);
  if (!view_as_text(suffix).starts_with(kLayoutChunkType)) return std::nullopt;
  return scene::CanvasLayout::parse_layout(view_as_text(suffix).substr(kLayoutChunkType.size(), kLayoutDataSize));
}

scene::CanvasLayout compute_layout_with_margin(const scene::Scene& scene) {
  const auto& [request, bounds] = *scene.bake_info;
  if (bounds.is_empty() || (request.size && request.scale)) return scene.get_canvas_layout();
  const double margin = std::max(bounds.max.x - bounds.min.x, bounds.max.y - bounds.min.y) / 8;
  const auto layout = request.compute_layout({bounds.min - Vec2{margin, margin}, bounds.max + Vec2{margin, margin}});
  if (std::max(layout.size.width, layout.size.height) > limits::kMaxImageDimension) return scene.get_canvas_layout();
  return layout;
}

}  // namespace

GoldenCanvas apply_golden_canvas(scene::Scene& scene, const std::filesystem::path& directory) {
  assert(scene.is_baked());
  const auto& [request, bounds] = *scene.bake_info;
  GoldenCanvas canvas{.new_layout = compute_layout_with_margin(scene),
                      .stored_layout = read_stored_layout(directory / output::FrameNamePattern().format_name(0)),
                      .exceeds_canvas = std::vector<bool>(scene.get_frame_count())};
  std::optional<scene::CanvasLayout>& stored_layout = canvas.stored_layout;
  // A canvas of fixed size cannot grow, so only a new layout can contain the bounds again.
  const bool is_cropped = stored_layout && request.size && !request.origin && !stored_layout->contains_bounds(bounds);
  if (stored_layout && (is_cropped || !request.is_satisfied_by(*stored_layout))) stored_layout.reset();
  scene.set_canvas_layout(stored_layout.value_or(canvas.new_layout));

  if (!stored_layout || request.size || stored_layout->contains_bounds(bounds)) return canvas;
  for (int frame = 0; frame < scene.get_frame_count(); ++frame) {
    canvas.exceeds_canvas[frame] =
        !scene::CanvasLayout{scene.size}.contains_bounds(raster::compute_bounds(scene::build_draw_list(scene, frame)));
  }
  return canvas;
}

Bytes add_layout_chunk(ByteSpan png, const scene::CanvasLayout& layout) {
  std::string text = layout.format_layout();
  text.resize(kLayoutDataSize, ' ');
  Bytes content(png.begin(), png.end() - kEndChunkSize);
  image::append_png_chunk(content, kLayoutChunkType, view_as_bytes(text));
  content.append_range(png.last(kEndChunkSize));
  return content;
}

}  // namespace kadr::compare
