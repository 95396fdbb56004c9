#pragma once

#include <array>
#include <cstdint>
#include <initializer_list>
#include <map>
#include <string>
#include <string_view>
#include <tuple>
#include <utility>
#include <vector>

#include "core/text.h"
#include "import/spine/document.h"

namespace kadr::spine {

enum class Version : std::uint8_t { v3_8, v4_0, v4_1, v4_2, v4_3 };

/// The constraints of one type. Different types may use the same name.
struct ConstraintTable {
  std::string_view type;  ///< The type's name in JSON.
  NameTable names;
  std::vector<std::uint32_t> document_indices;  ///< For each name, its index in `SpineDocument::constraints`.

  std::uint32_t resolve_key(const JsonField& field) const { return document_indices[names.resolve_key(field)]; }
};

/// The document being filled, and the tables that resolve its names to indices.
struct ParseState {
  enum ConstraintType : std::uint8_t { kIk, kTransform, kPath };

  Version version = Version::v4_3;
  SpineDocument document;

  NameTable bones{"bone"};
  NameTable slots{"slot"};
  NameTable skins{"skin"};
  std::vector<NameTable> attachment_names;  ///< One per slot.
  /// By skin index, slot index and attachment name.
  std::map<std::tuple<std::uint32_t, std::uint32_t, std::string>, std::uint32_t> attachment_indices;
  std::array<ConstraintTable, 3> constraints{{{"ik", NameTable("IK constraint"), {}},
                                              {"transform", NameTable("transform constraint"), {}},
                                              {"path", NameTable("path constraint"), {}}}};

  /// Returns the index of `name` among the slot's attachment names, and adds it if it is new.
  std::uint32_t intern_attachment_name(std::uint32_t slot_index, const std::string& name, const JsonField& field);
  /// Interns the member `key` of `object`. Returns `kNone` if it is missing or null.
  int read_attachment_name(const JsonField& object, std::string_view key, std::uint32_t slot_index);
  /// Throws an error at `field` if the skin has no attachment `name` in the slot.
  std::uint32_t resolve_attachment(std::uint32_t skin_index, std::uint32_t slot_index, const std::string& name,
                                   const JsonField& field) const;
  /// Resolves the optional array "bones" of `object`.
  std::vector<std::uint32_t> resolve_bones(const JsonField& object) const;
};

/// Reads "rrggbb" or "rrggbbaa".
Color read_hex_color(const JsonField& field);
Color read_color_or(const JsonField& object, std::string_view key, const Color& default_color);
/// Reads an integer from 0 to `max_value`.
int read_int_or(const JsonField& object, std::string_view key, int max_value, int default_value);
motion::Inherit read_inherit_mode(const JsonField& object, std::string_view key);

/// Reads the member `key`, ignoring case, which differs between versions. The first choice is the default.
template <typename Value>
Value read_enum(const JsonField& object, std::string_view key,
                std::initializer_list<std::pair<std::string_view, Value>> choices) {
  const auto field = object.find_member(key);
  if (!field) return choices.begin()->second;
  for (const auto& [name, value] : choices) {
    if (convert_to_lowercase(name) == convert_to_lowercase(field->get_string())) return value;
  }
  return field->get_enum(choices);
}

// In each of these, `object` is a constraint or one of its keyframes.
motion::ConstraintParameters read_ik_parameters(const JsonField& object, Version version);
motion::ConstraintParameters read_transform_parameters(const JsonField& object, Version version);
motion::ConstraintParameters read_path_parameters(const JsonField& object, Version version);

void parse_constraints(const JsonField& root, ParseState& state);
void parse_skins(const JsonField& root, ParseState& state);
AnimationData parse_animation(const JsonField& field, ParseState& state);

}  // namespace kadr::spine
