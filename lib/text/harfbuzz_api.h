#pragma once

#include <hb.h>

#include "io/shared_library.h"

namespace kadr::text {

/// The HarfBuzz functions that kadr calls. They are loaded at run time because HarfBuzz and its dependencies
/// (FreeType, GLib and others) would add 15% to the dynamic linking time of every command.
struct HarfBuzzApi {
  io::SharedLibrary library{"libharfbuzz.so.0", "libharfbuzz0b"};

// NOLINTNEXTLINE(bugprone-macro-parentheses): `name` is a declarator.
#define KADR_IMPORT_FUNCTION(name) decltype(&::name) name = library.get_function<decltype(::name)>(#name)
  KADR_IMPORT_FUNCTION(hb_blob_create);
  KADR_IMPORT_FUNCTION(hb_blob_destroy);
  KADR_IMPORT_FUNCTION(hb_buffer_add_utf32);
  KADR_IMPORT_FUNCTION(hb_buffer_create);
  KADR_IMPORT_FUNCTION(hb_buffer_destroy);
  KADR_IMPORT_FUNCTION(hb_buffer_get_glyph_infos);
  KADR_IMPORT_FUNCTION(hb_buffer_get_glyph_positions);
  KADR_IMPORT_FUNCTION(hb_buffer_set_direction);
  KADR_IMPORT_FUNCTION(hb_buffer_set_script);
  KADR_IMPORT_FUNCTION(hb_draw_funcs_create);
  KADR_IMPORT_FUNCTION(hb_draw_funcs_set_close_path_func);
  KADR_IMPORT_FUNCTION(hb_draw_funcs_set_line_to_func);
  KADR_IMPORT_FUNCTION(hb_draw_funcs_set_move_to_func);
  KADR_IMPORT_FUNCTION(hb_draw_funcs_set_quadratic_to_func);
  KADR_IMPORT_FUNCTION(hb_face_create);
  KADR_IMPORT_FUNCTION(hb_face_destroy);
  KADR_IMPORT_FUNCTION(hb_face_get_upem);
  KADR_IMPORT_FUNCTION(hb_font_create);
  KADR_IMPORT_FUNCTION(hb_font_get_glyph_shape);
  KADR_IMPORT_FUNCTION(hb_shape);
  KADR_IMPORT_FUNCTION(hb_unicode_funcs_get_default);
  KADR_IMPORT_FUNCTION(hb_unicode_script);
#undef KADR_IMPORT_FUNCTION
};

/// Loads HarfBuzz on the first call, from any thread. Throws an `Error` if it is not installed.
inline const HarfBuzzApi& get_harfbuzz_api() {
  static const HarfBuzzApi api;
  return api;
}

}  // namespace kadr::text
