#include "load/values.h"

#include <format>

#include "core/limits.h"

namespace kadr::load {

std::vector<Vec2> read_points(const JsonField& field) {
  const std::vector<JsonField> items = field.get_items();
  check_limit(field, items.size(), limits::kMaxMeshVertexCount, "vertices");
  std::vector<Vec2> points;
  points.reserve(items.size());
  for (const JsonField& item : items) points.push_back(item.get_vec2());
  return points;
}

std::optional<Color> parse_color(std::string_view text) {
  return text.starts_with('#') ? parse_hex_color(text.substr(1)) : std::nullopt;
}

Color read_color(const JsonField& field) {
  if (const auto color = parse_color(field.get_string())) return *color;
  throw field.make_error(format_value(field) + " is not a colour", R"(use "#rrggbb" or "#rrggbbaa")");
}

Vec2 read_scale(const JsonField& field) {
  return field.is_array() ? field.get_vec2() : Vec2{field.get_number(), field.get_number()};
}

PixelSize read_size(const JsonField& field) {
  field.get_vec2();  // Throws unless `field` is a pair of numbers.
  const std::vector<JsonField> items = field.get_items();
  return {items[0].get_int(1, limits::kMaxImageDimension), items[1].get_int(1, limits::kMaxImageDimension)};
}

FrameRate read_frame_rate(const JsonField& field) {
  const auto rate =
      field.is_string() ? FrameRate::parse_rate(field.get_string()) : FrameRate::from_number(field.get_number());
  if (rate) return *rate;
  throw field.make_error(format_value(field) + " is not a frame rate",
                         R"(use a number above 0 and up to 10000, or a fraction such as "30000/1001")");
}

raster::Filter read_filter(const std::optional<JsonField>& field) {
  using enum raster::Filter;
  return field ? field->get_enum<raster::Filter>({{"bilinear", bilinear}, {"nearest", nearest}}) : bilinear;
}

std::string format_value(const JsonField& field) {
  return field.is_string() ? quote_text(field.get_string()) : std::format("{:.15g}", field.get_number());
}

std::string format_size(PixelSize size) { return std::format("{}x{}", size.width, size.height); }

void reject_conflicting_keys(const std::optional<JsonField>& first, const std::optional<JsonField>& second) {
  if (!first || !second) return;
  throw second->make_error(
      std::format("{} cannot be used together with {}", quote_text(second->get_key()), quote_text(first->get_key())),
      "remove one of them");
}

std::vector<JsonField> get_items_or_self(const JsonField& field) {
  return field.is_array() ? field.get_items() : std::vector{field};
}

MergedObject MergedObject::copy_with_override(const JsonField& object) const {
  MergedObject copy(object);
  copy.objects_.append_range(objects_);
  return copy;
}

std::optional<JsonField> MergedObject::find_member(std::string_view key) const {
  for (const JsonField& object : objects_) {
    if (const auto member = object.find_member(key)) return member;
  }
  return std::nullopt;
}

std::optional<JsonField> MergedObject::find_exclusive_member(std::initializer_list<std::string_view> keys) const {
  for (const JsonField& object : objects_) {
    std::optional<JsonField> match;
    for (const std::string_view key : keys) {
      const auto member = object.find_member(key);
      reject_conflicting_keys(match, member);
      if (member) match = member;
    }
    if (match) return match;
  }
  return std::nullopt;
}

JsonField MergedObject::operator[](std::string_view key) const {
  const auto member = find_member(key);
  return member ? *member : get_top_object()[key];
}

void MergedObject::require_known_keys(std::span<const std::string_view> known_keys) const {
  for (const JsonField& object : objects_) object.require_known_keys(known_keys);
}

}  // namespace kadr::load
