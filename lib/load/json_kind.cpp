#include "load/json_kind.h"

#include <algorithm>
#include <array>
#include <format>
#include <string_view>
#include <vector>

#include "import/spine/json_parser.h"
#include "load/bake/bake_settings.h"
#include "load/layers.h"
#include "load/read_scene.h"

namespace kadr::load {
namespace {

/// Another program's format, identified by two top-level keys.
struct ForeignJsonFormat {
  std::array<std::string_view, 2> keys;
  std::string_view name;
};

constexpr ForeignJsonFormat kForeignJsonFormats[] = {{{"fr", "op"}, "a Lottie animation"},
                                                     {{"armature", "version"}, "a DragonBones export"},
                                                     {{"SubTexture", "imagePath"}, "a DragonBones texture atlas"},
                                                     {{"scon_version", "entity"}, "a Spriter project"},
                                                     {{"FileReferences", "Version"}, "a Live2D model"},
                                                     {{"tilewidth", "tileheight"}, "a Tiled map or tileset"},
                                                     {{"jsonVersion", "levels"}, "an LDtk project"},
                                                     {{"asset", "nodes"}, "a glTF model"}};

bool has_any_key(const JsonField& field, std::initializer_list<std::string_view> keys) {
  return field.is_object() && std::ranges::any_of(keys, [&](auto key) { return field.find_member(key).has_value(); });
}

bool has_scene_only_key(const JsonField& root) {
  const auto camera = root.find_member("camera");  // A layer's is a boolean.
  return has_any_key(root, {"size", "fps", "last_frame", "loop", "background", "golden", "rig"}) ||
         (camera && !camera->is_bool());
}

/// Whether `field` is an array with a layer in it, directly or in a group.
bool is_layer_list(const JsonField& field) {
  return field.is_array() && std::ranges::any_of(field.get_items(), [](const JsonField& item) {
           return has_any_key(item, {"sprite", "cels", "skeleton", "include"}) ||
                  (has_any_key(item, {"layers"}) && is_layer_list(item["layers"]));
         });
}

/// Whether `root` has an array whose key is `key` or a misspelling of it.
bool has_similar_array(const JsonField& root, const std::string& key) {
  return std::ranges::any_of(root.get_members(), [&](const JsonField& member) {
    return member.is_array() && member.get_key().starts_with(key[0]) &&
           suggest_name(member.get_key(), std::array{key}).starts_with("did you mean");
  });
}

/// Whether `root` has kadr layers, or else mostly scene keys.
bool resembles_scene(const JsonField& root) {
  const std::vector<JsonField> members = root.get_members();
  const auto scene_key_count = std::ranges::count_if(
      members, [](const JsonField& member) { return std::ranges::contains(kSceneKeys, member.get_key()); });
  if (root.find_member("layers") ? is_layer_list(root["layers"])
                                 : has_scene_only_key(root) && std::ranges::any_of(members, is_layer_list)) {
    return true;
  }
  const auto other_key_count = std::ssize(members) - scene_key_count;
  if (has_array_member(root, "layers")) return scene_key_count >= other_key_count;
  if (has_similar_array(root, "size") && has_similar_array(root, "layers"))
    return scene_key_count + 2 >= other_key_count;
  if (has_array_member(root, "size") && other_key_count == 0) return true;
  return has_any_key(root, {"background", "last_frame"}) && scene_key_count > other_key_count;
}

/// Whether "rig" is a path, or else a string among only the keys of a bake file.
bool resembles_bake_file(const JsonField& root) {
  const auto rig = root.find_member("rig");
  std::error_code ignored;
  const auto is_bake_key = [](const JsonField& member) {
    return std::ranges::contains(kBakeFileKeys, member.get_key());
  };
  return rig && rig->is_string() &&
         (rig->get_string().contains('.') || is_regular_file(rig->get_path(), ignored) ||
          std::ranges::all_of(root.get_members(), is_bake_key));
}

JsonKind classify_json(const JsonField& root) {
  if (!root.is_object()) return JsonKind::unrelated;
  if (identify_other_format(root)) return JsonKind::other_format;
  if (resembles_bake_file(root)) return JsonKind::bake_file;
  if (!resembles_scene(root)) return JsonKind::unrelated;
  return has_scene_only_key(root) ? JsonKind::scene : JsonKind::ambiguous;
}

}  // namespace

JsonKind classify_json_file(const std::filesystem::path& file) {
  try {
    return classify_json(io::JsonDocument::read_from_file(file).get_root());
  } catch (const Error&) {
    return JsonKind::ambiguous;
  }
}

std::optional<Diagnostic> identify_unsupported_format(const JsonField& root, std::string_view expected_format) {
  if (!root.is_object()) return std::nullopt;
  for (const auto& [keys, name] : kForeignJsonFormats) {
    if (!root.find_member(keys[0]) || !root.find_member(keys[1])) continue;
    return Diagnostic{.file = root.get_file(),
                      .message = std::format("this is {}, not {}", name, expected_format),
                      .fix = "kadr does not read this format; export Spine JSON, a sprite sheet or PNG frames"};
  }
  if (has_array_member(root, "bones") && root.find_member("slots") && !has_scene_only_key(root) &&
      !spine::is_skeleton_export(root)) {
    return Diagnostic{.file = root.get_file(),
                      .message = R"(this Spine export has no "skeleton" section, so its Spine version is unknown)",
                      .fix = R"(export it again, or add the version, as in "skeleton": {"spine": "3.8"})"};
  }
  return std::nullopt;
}

std::optional<Diagnostic> identify_other_format(const JsonField& root) {
  if (!root.is_object()) return std::nullopt;
  if (auto diagnostic = identify_unsupported_format(root, "a scene")) return diagnostic;
  const auto make_diagnostic = [&](std::string_view name, const char* fix) {
    return Diagnostic{.file = root.get_file(), .message = std::format("this is {}, not a scene", name), .fix = fix};
  };
  if (root.find_member("origin") && root.find_member("made_by")) {
    return make_diagnostic("the origin file of a rendered rig", "specify the rig or its bake file");
  }
  if (has_scene_only_key(root)) return std::nullopt;

  if (root.find_member("mouthCues")) {
    return make_diagnostic("a cue file", R"(reference it from a speech line with "cues")");
  }
  if (const auto frames = root.find_member("frames");
      has_array_member(root, "textures") || (frames && (frames->is_object() || frames->is_array()))) {
    return make_diagnostic("a sprite sheet", R"(reference it from a layer with "cels": {"sheet": ...})");
  }
  if (has_array_member(root, "bones")) {
    return make_diagnostic("a skeleton", R"(reference it from a layer with "skeleton")");
  }
  if (has_any_key(root, {"name", "sprite", "cels", "skeleton", "include", "position"}) && has_only_layer_keys(root)) {
    return make_diagnostic("a layer", R"(reference it from a layer with "include")");
  }
  return std::nullopt;
}

}  // namespace kadr::load
