#include "load/bake/bake_settings.h"

#include <string_view>

#include "core/limits.h"
#include "import/spine/json_parser.h"
#include "load/rig/rig_file.h"
#include "load/values.h"

namespace kadr::load {
namespace {

std::vector<SelectedName> read_selected_names(const JsonField& root, std::string_view key) {
  const auto field = root.find_member(key);
  if (!field) return {};
  std::vector<SelectedName> names;
  for (const JsonField& name : get_items_or_self(*field)) names.push_back({name.get_string(), name.get_pointer()});
  if (names.empty()) throw field->make_error(quote_text(key) + " is an empty list", "add a name, or remove the key");
  return names;
}

JsonField load_spine_export(const JsonField& field, AssetLoader& assets) {
  const JsonField root = load_rig_file(field, assets);
  if (spine::is_skeleton_export(root)) return root;
  throw field.make_error(quote_text(field.get_string()) + " is not a Spine export",
                         R"(specify one, or use this file in a scene's layer, as "skeleton")");
}

scene::CanvasLayoutRequest read_layout_request(const JsonField& root) {
  scene::CanvasLayoutRequest request;
  if (const auto size = root.find_member("size")) request.size = read_size(*size);
  if (const auto scale = root.find_member("scale")) {
    request.scale = scale->get_number(1 / limits::kMaxNumberMagnitude, limits::kMaxNumberMagnitude);
  }
  if (const auto origin = root.find_member("origin")) {
    if (!request.size) throw origin->make_error(R"("origin" requires "size")", R"(add "size": [width, height])");
    request.origin = origin->get_vec2();
  }
  return request;
}

BakeSettings read_bake_file(const JsonField& root, const LoadOptions& options, AssetLoader& assets) {
  root.require_known_keys(kBakeFileKeys);
  BakeSettings settings{.file = root.get_file(),
                        .document = spine::parse_spine_json(load_spine_export(root["rig"], assets)),
                        .rig_options = read_rig_options(MergedObject(root), options, assets),
                        .animations = read_selected_names(root, "animation"),
                        .selects_all_animations = root.get_bool_or("all", !root.find_member("animation")),
                        .skins = read_selected_names(root, "skin"),
                        .layout_request = read_layout_request(root)};
  if (settings.selects_all_animations) reject_conflicting_keys(root.find_member("animation"), root.find_member("all"));
  if (const auto fps = root.find_member("fps")) settings.document.fps = read_frame_rate(*fps);
  if (const auto background = root.find_member("background")) {
    settings.background = BackgroundSettings::from_json(*background, assets);
  }
  return settings;
}

void apply_options(const LoadOptions& options, AssetLoader& assets, BakeSettings& settings) {
  if (options.animation) settings.animations = {{*options.animation, "--animation"}};
  settings.selects_all_animations =
      options.selects_all_animations || (settings.selects_all_animations && !options.animation);
  if (!options.skins.empty()) settings.skins.clear();
  for (const std::string& skin : options.skins) settings.skins.push_back({skin, "--skin"});
  if (options.atlas) settings.rig_options.atlas = options.atlas;
  if (options.premultiplied) settings.rig_options.premultiplied = options.premultiplied;
  settings.fps = options.fps.value_or(settings.authored_fps);
  // "origin" is valid only for the size and scale in the bake file.
  if (options.size || options.scale) settings.layout_request.origin.reset();
  if (options.size) settings.layout_request.size = options.size;
  if (options.scale) settings.layout_request.scale = options.scale;
  if (options.background) settings.background = BackgroundSettings::from_option(*options.background, assets);
}

}  // namespace

bool is_bake_file(const JsonField& root) { return root.is_object() && root.find_member("rig"); }

BakeSettings read_bake_settings(const JsonField& root, const LoadOptions& options, AssetLoader& assets) {
  BakeSettings settings = is_bake_file(root)
                              ? read_bake_file(root, options, assets)
                              : BakeSettings{.file = root.get_file(),
                                             .document = spine::parse_spine_json(root),
                                             .rig_options = {.no_physics = options.no_physics},
                                             .selects_all_animations = options.defaults_to_all_animations};
  if (!settings.document.fps) throw Error(settings.document.fps.error().get_diagnostic());
  settings.authored_fps = *settings.document.fps;
  apply_options(options, assets, settings);
  if (const auto& image = settings.background.image; image && !settings.layout_request.size) {
    settings.layout_request.size = image->size;
  }
  return settings;
}

}  // namespace kadr::load
