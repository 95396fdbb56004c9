#include <algorithm>
#include <format>

#include "core/limits.h"
#include "import/spine/json/parse_state.h"
#include "import/spine/json_parser.h"

namespace kadr::spine {
namespace {

void parse_header(const JsonField& header, ParseState& state) {
  constexpr std::array kSupportedVersions{"3.8", "4.0", "4.1", "4.2", "4.3"};
  const std::string& version = state.document.version = header.get_string_or("spine", "");
  const std::string major_minor = version.substr(0, version.find_first_not_of("0123456789", version.find('.') + 1));
  const auto* match = std::find(kSupportedVersions.begin(), kSupportedVersions.end(), major_minor);
  if (match == kSupportedVersions.end()) {
    throw header.find_member("spine").value_or(header).make_error(
        version.empty() ? "the export does not specify its Spine version"
                        : "Spine version " + quote_text(version) + " is not supported",
        "export the rig as JSON from Spine 3.8, 4.0, 4.1, 4.2 or 4.3");
  }
  state.version = static_cast<Version>(match - kSupportedVersions.begin());

  const auto field = header.find_member("fps");
  if (!field) return;
  const auto fps = field->is_string()   ? FrameRate::parse_rate(field->get_string())
                   : field->is_number() ? FrameRate::from_number(field->get_number())
                                        : std::nullopt;
  state.document.fps = std::unexpected(
      field->make_error(R"("fps" is not a valid frame rate)", "write a number above 0 and up to 10000"));
  if (fps) state.document.fps = *fps;
}

void parse_bones(const JsonField& root, ParseState& state) {
  const std::vector<JsonField> fields = get_optional_items(root.find_member("bones"));
  check_limit(root, fields.size(), limits::kMaxBoneCount, "bones");
  for (const JsonField& field : fields) {
    motion::Bone bone{.name = field["name"].get_string(),
                      .length = field.get_number_or("length", 0),
                      .requires_skin = field.get_bool_or("skin", false)};
    if (const auto parent = field.find_member("parent")) {
      const std::optional<std::uint32_t> parent_index = state.bones.find_index(parent->get_string());
      if (!parent_index) {
        throw parent->make_error(
            std::format("parent {} does not match a preceding bone", quote_text(parent->get_string())),
            "list each parent before its children");
      }
      bone.parent_index = static_cast<int>(*parent_index);
    }
    state.bones.add_name(bone.name, field["name"]);
    state.document.bones.push_back(std::move(bone));
    state.document.bone_setup_poses.push_back(
        {.position = {field.get_number_or("x", 0), field.get_number_or("y", 0)},
         .angle = field.get_number_or("rotation", 0),
         .scale = {field.get_number_or("scaleX", 1), field.get_number_or("scaleY", 1)},
         .shear = {field.get_number_or("shearX", 0), field.get_number_or("shearY", 0)},
         .inherit = read_inherit_mode(field, field.find_member("transform") ? "transform" : "inherit")});
  }
}

void parse_slots(const JsonField& root, ParseState& state) {
  using enum BlendMode;
  const std::vector<JsonField> fields = get_optional_items(root.find_member("slots"));
  check_limit(root, fields.size(), limits::kMaxLayerCount, "slots");
  for (const JsonField& field : fields) {
    const std::string& name = field["name"].get_string();
    const std::uint32_t slot_index = state.slots.add_name(name, field["name"]);
    state.attachment_names.emplace_back("attachment");
    state.document.slots.push_back({.name = name, .bone_index = state.bones.resolve_value(field["bone"])});
    state.document.slot_setup_poses.push_back(
        {.tint = read_color_or(field, "color", kWhite),
         .dark_tint = read_color_or(field, "dark", kBlack),
         .blend = read_enum<BlendMode>(
             field, "blend", {{"normal", normal}, {"additive", add}, {"multiply", multiply}, {"screen", screen}}),
         .attachment = state.read_attachment_name(field, "attachment", slot_index)});
  }
}

}  // namespace

std::uint32_t ParseState::intern_attachment_name(std::uint32_t slot_index, const std::string& name,
                                                 const JsonField& field) {
  const std::optional<std::uint32_t> index = attachment_names[slot_index].find_index(name);
  return index ? *index : attachment_names[slot_index].add_name(name, field);
}

int ParseState::read_attachment_name(const JsonField& object, std::string_view key, std::uint32_t slot_index) {
  const auto field = object.find_member(key);
  if (!field || field->is_null()) return motion::kNone;
  return static_cast<int>(intern_attachment_name(slot_index, field->get_string(), *field));
}

std::uint32_t ParseState::resolve_attachment(std::uint32_t skin_index, std::uint32_t slot_index,
                                             const std::string& name, const JsonField& field) const {
  const auto entry = attachment_indices.find({skin_index, slot_index, name});
  if (entry != attachment_indices.end()) return entry->second;
  throw field.make_error(
      std::format("the skin {} has no attachment {} in the slot {}", quote_text(skins.get_names()[skin_index]),
                  quote_text(name), quote_text(slots.get_names()[slot_index])),
      "export the rig again, with all of its skins");
}

std::vector<std::uint32_t> ParseState::resolve_bones(const JsonField& object) const {
  std::vector<std::uint32_t> indices;
  for (const JsonField& name : get_optional_items(object.find_member("bones"))) {
    indices.push_back(bones.resolve_value(name));
  }
  return indices;
}

Color read_hex_color(const JsonField& field) {
  if (const auto color = parse_hex_color(field.get_string())) return *color;
  throw field.make_error(quote_text(field.get_string()) + " is not a colour", R"(write "rrggbb" or "rrggbbaa")");
}

Color read_color_or(const JsonField& object, std::string_view key, const Color& default_color) {
  return object.find_member(key).transform(read_hex_color).value_or(default_color);
}

int read_int_or(const JsonField& object, std::string_view key, int max_value, int default_value) {
  const auto field = object.find_member(key);
  return field ? field->get_int(0, max_value) : default_value;
}

motion::Inherit read_inherit_mode(const JsonField& object, std::string_view key) {
  return read_enum<motion::Inherit>(object, key,
                                    {{"normal", motion::kInheritAll},
                                     {"onlyTranslation", motion::kInheritOnlyTranslation},
                                     {"noRotationOrReflection", motion::kInheritNoRotationOrReflection},
                                     {"noScale", motion::kInheritNoScale},
                                     {"noScaleOrReflection", motion::kInheritNoScaleOrReflection}});
}

bool is_skeleton_export(const JsonField& root) {
  const auto header = root.is_object() ? root.find_member("skeleton") : std::nullopt;
  return header && header->is_object() && !header->find_member("bones") &&
         (header->find_member("spine") || root.find_member("bones"));
}

void reject_binary_export(const std::filesystem::path& file) {
  const std::string name = convert_to_lowercase(file.filename().string());
  if (!name.ends_with(".skel") && !name.ends_with(".skel.bytes")) return;
  throw Error({.file = file,
               .message = "a binary Spine export (.skel) cannot be read",
               .fix = "in Spine's Export window, choose JSON instead of Binary"});
}

SpineDocument parse_spine_json(const JsonField& root) {
  ParseState state{.document = {.file = root.get_file()}};
  parse_header(root["skeleton"], state);
  root.require_known_keys({"skeleton", "bones", "slots", "ik", "transform", "path", "physics", "constraints", "skins",
                           "events", "animations"});
  parse_bones(root, state);
  parse_slots(root, state);
  parse_constraints(root, state);
  parse_skins(root, state);
  for (const JsonField& field : get_optional_members(root.find_member("animations"))) {
    state.document.animations.push_back(parse_animation(field, state));
  }
  for (std::size_t i = 0; i < state.document.slots.size(); ++i) {
    state.document.slots[i].attachment_names = state.attachment_names[i].get_names();
  }
  return std::move(state.document);
}

}  // namespace kadr::spine
