#pragma once

#include <initializer_list>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "assets/asset_loader.h"
#include "assets/name_table.h"
#include "core/color.h"
#include "core/time.h"
#include "io/json.h"
#include "raster/draw_list.h"

// The base header of the module: readers of the value types that several scene keys share.

namespace kadr::load {

using assets::AssetLoader;
using assets::NameTable;
using assets::SharedTexture;
using io::check_limit;
using io::get_optional_items;
using io::get_optional_members;
using io::JsonField;

inline double read_number(const JsonField& field) { return field.get_number(); }
inline Vec2 read_point(const JsonField& field) { return field.get_vec2(); }
std::vector<Vec2> read_points(const JsonField& field);

/// Parses "#rrggbb" or "#rrggbbaa".
std::optional<Color> parse_color(std::string_view text);
Color read_color(const JsonField& field);

/// Reads one factor for both axes, or `[x, y]`.
Vec2 read_scale(const JsonField& field);

/// Reads `[width, height]`, each from 1 to `limits::kMaxImageDimension`.
PixelSize read_size(const JsonField& field);

/// Reads a number, or a string such as "30000/1001".
FrameRate read_frame_rate(const JsonField& field);

/// Returns `bilinear` if `field` is absent.
raster::Filter read_filter(const std::optional<JsonField>& field);

/// Formats a string or a number for an error message.
std::string format_value(const JsonField& field);
/// Formats `size` as "640x480".
std::string format_size(PixelSize size);

/// Throws at `second` if both fields are present.
void reject_conflicting_keys(const std::optional<JsonField>& first, const std::optional<JsonField>& second);

std::vector<std::string_view> concatenate_keys(std::vector<std::string_view> keys, const auto&... key_lists) {
  (keys.append_range(key_lists), ...);
  return keys;
}

inline bool has_array_member(const JsonField& object, std::string_view key) {
  return object.find_member(key) && object[key].is_array();
}

/// Returns the items of an array, or `field` itself if it is not an array.
std::vector<JsonField> get_items_or_self(const JsonField& field);

/// A stack of JSON objects in which a member of a higher object overrides the same key in a lower one: a layer above
/// the files that it includes, or a skin entry above its part.
class MergedObject {
 public:
  explicit MergedObject(const JsonField& object) : objects_{object} {}

  void add_fallback(const JsonField& object) { objects_.push_back(object); }
  MergedObject copy_with_override(const JsonField& object) const;

  std::optional<JsonField> find_member(std::string_view key) const;
  /// Returns the highest member with one of `keys`. Throws if its object has two of them.
  std::optional<JsonField> find_exclusive_member(std::initializer_list<std::string_view> keys) const;
  JsonField operator[](std::string_view key) const;
  void require_known_keys(std::span<const std::string_view> known_keys) const;

  /// The location of errors that concern no single member.
  const JsonField& get_top_object() const { return objects_.front(); }

 private:
  std::vector<JsonField> objects_;
};

}  // namespace kadr::load
