#include "text/font.h"

#include <fribidi.h>

#include <algorithm>
#include <cstdint>
#include <memory>
#include <new>
#include <span>
#include <string_view>
#include <vector>

#include "core/embedded_file.h"
#include "text/harfbuzz_api.h"

namespace kadr::text {

std::span<const EmbeddedFile> get_font_files();

namespace {

/// The `draw_data` of HarfBuzz's outline callbacks.
struct OutlineFlattener {
  Affine transform;  ///< From font units to the coordinates of `points`.
  std::vector<Vec2>& points;
};

void append_vertex(hb_draw_funcs_t*, void* draw_data, hb_draw_state_t*, float x, float y, void*) {
  auto& [transform, points] = *static_cast<OutlineFlattener*>(draw_data);
  points.push_back(transform.map_point({x, y}));
}

void append_quadratic(hb_draw_funcs_t*, void* draw_data, hb_draw_state_t*, float control_x, float control_y,
                      float end_x, float end_y, void*) {
  constexpr int kSegmentsPerCurve = 3;  // Enough at the size of labels.
  auto& [transform, points] = *static_cast<OutlineFlattener*>(draw_data);
  const Vec2 start = points.back();
  const Vec2 control = transform.map_point({control_x, control_y});
  const Vec2 end = transform.map_point({end_x, end_y});
  for (int segment = 1; segment <= kSegmentsPerCurve; ++segment) {
    const double t = static_cast<double>(segment) / kSegmentsPerCurve;
    points.push_back(start * ((1 - t) * (1 - t)) + control * (2 * t * (1 - t)) + end * (t * t));
  }
}

void close_contour(hb_draw_funcs_t*, void* draw_data, hb_draw_state_t*, void*) {
  auto& [transform, points] = *static_cast<OutlineFlattener*>(draw_data);
  points.push_back(transform.origin);
}

/// The HarfBuzz objects live until the process exits.
struct Font {
  hb_font_t* handle;
  hb_draw_funcs_t* outline_callbacks;
  double ems_per_unit;
};

template <typename Object>
using HarfBuzzHandle = std::unique_ptr<Object, void (*)(Object*)>;

Font load_embedded_font() {
  const HarfBuzzApi& api = get_harfbuzz_api();
  const std::string_view content = get_font_files().front().content;
  const HarfBuzzHandle<hb_blob_t> blob(
      api.hb_blob_create(content.data(), content.size(), HB_MEMORY_MODE_READONLY, nullptr, nullptr),
      api.hb_blob_destroy);
  const HarfBuzzHandle<hb_face_t> face(api.hb_face_create(blob.get(), 0), api.hb_face_destroy);

  // TrueType outlines have no cubic curves.
  hb_draw_funcs_t* const callbacks = api.hb_draw_funcs_create();
  api.hb_draw_funcs_set_move_to_func(callbacks, append_vertex, nullptr, nullptr);
  api.hb_draw_funcs_set_line_to_func(callbacks, append_vertex, nullptr, nullptr);
  api.hb_draw_funcs_set_quadratic_to_func(callbacks, append_quadratic, nullptr, nullptr);
  api.hb_draw_funcs_set_close_path_func(callbacks, close_contour, nullptr, nullptr);
  return {api.hb_font_create(face.get()), callbacks, 1.0 / api.hb_face_get_upem(face.get())};
}

const Font& get_font() {
  static const Font font = load_embedded_font();
  return font;
}

/// A range of code points with one bidirectional embedding level and one script: the unit of shaping.
struct TextRun {
  int start_index = 0;
  int length = 0;
  hb_direction_t direction = HB_DIRECTION_LTR;
  hb_script_t script = HB_SCRIPT_COMMON;
};

/// Returns `HB_SCRIPT_COMMON` for characters that take the script of their run, such as digits and combining marks.
hb_script_t get_script(char32_t code_point) {
  const HarfBuzzApi& api = get_harfbuzz_api();
  const hb_script_t script = api.hb_unicode_script(api.hb_unicode_funcs_get_default(), code_point);
  return script == HB_SCRIPT_INHERITED || script == HB_SCRIPT_UNKNOWN ? HB_SCRIPT_COMMON : script;
}

bool are_scripts_compatible(hb_script_t first, hb_script_t second) {
  return first == second || first == HB_SCRIPT_COMMON || second == HB_SCRIPT_COMMON;
}

/// Splits one line into runs, in visual order from left to right. The first strong character sets the base direction.
std::vector<TextRun> itemize_text(std::span<const std::uint32_t> code_points) {
  if (code_points.empty()) return {};
  const int length = static_cast<int>(code_points.size());
  std::vector<FriBidiStrIndex> visual_indices(length);
  std::vector<FriBidiLevel> levels(length);
  FriBidiParType base_direction = FRIBIDI_PAR_ON;
  if (fribidi_log2vis(code_points.data(), length, &base_direction, nullptr, visual_indices.data(), nullptr,
                      levels.data()) == 0) {
    throw std::bad_alloc();
  }

  std::vector<TextRun> runs;
  for (int index = 0; index < length; ++index) {
    const hb_script_t script = get_script(code_points[index]);
    if (index == 0 || levels[index] != levels[index - 1] || !are_scripts_compatible(script, runs.back().script)) {
      const hb_direction_t direction = FRIBIDI_LEVEL_IS_RTL(levels[index]) ? HB_DIRECTION_RTL : HB_DIRECTION_LTR;
      runs.push_back({.start_index = index, .direction = direction});
    }
    if (script != HB_SCRIPT_COMMON) runs.back().script = script;
    ++runs.back().length;
  }
  std::ranges::sort(runs, {}, [&](const TextRun& run) { return visual_indices[run.start_index]; });
  return runs;
}

/// `code_points` is the whole line, since joining depends on the characters around `run`.
void append_shaped_run(std::span<const std::uint32_t> code_points, const TextRun& run, ShapedLine& line) {
  const HarfBuzzApi& api = get_harfbuzz_api();
  const Font& font = get_font();
  const HarfBuzzHandle<hb_buffer_t> buffer(api.hb_buffer_create(), api.hb_buffer_destroy);
  api.hb_buffer_add_utf32(buffer.get(), code_points.data(), static_cast<int>(code_points.size()), run.start_index,
                          run.length);
  api.hb_buffer_set_direction(buffer.get(), run.direction);
  api.hb_buffer_set_script(buffer.get(), run.script);
  api.hb_shape(font.handle, buffer.get(), nullptr, 0);

  unsigned glyph_count = 0;
  const hb_glyph_info_t* const infos = api.hb_buffer_get_glyph_infos(buffer.get(), &glyph_count);
  const hb_glyph_position_t* const positions = api.hb_buffer_get_glyph_positions(buffer.get(), nullptr);
  for (unsigned index = 0; index < glyph_count; ++index) {
    const hb_glyph_position_t& position = positions[index];
    line.glyphs.push_back({.glyph_id = infos[index].codepoint,
                           .cluster_index = infos[index].cluster,
                           .position = {line.advance_width + position.x_offset * font.ems_per_unit,
                                        position.y_offset * font.ems_per_unit}});
    line.advance_width += position.x_advance * font.ems_per_unit;
  }
}

}  // namespace

ShapedLine shape_line(std::u32string_view text) {
  const std::vector<std::uint32_t> code_points(text.begin(), text.end());
  ShapedLine line;
  for (const TextRun& run : itemize_text(code_points)) append_shaped_run(code_points, run, line);
  return line;
}

void append_glyph_outline(std::uint32_t glyph_id, const Affine& transform, std::vector<Vec2>& points) {
  const Font& font = get_font();
  OutlineFlattener flattener{transform * Affine::make_scaling({font.ems_per_unit, font.ems_per_unit}), points};
  points.push_back(transform.origin);
  get_harfbuzz_api().hb_font_get_glyph_shape(font.handle, glyph_id, font.outline_callbacks, &flattener);
}

}  // namespace kadr::text
