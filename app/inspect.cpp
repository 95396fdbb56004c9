#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "commands.h"
#include "inspect/report.h"
#include "load/bake/bake.h"
#include "options.h"
#include "render/schedule.h"
#include "terminal.h"

namespace kadr::app {
namespace {

constexpr const char* kInspectExamples = R"(Examples:
  kadr inspect scene.json                        its layers, and its first and last frames
  kadr inspect scene.json --frames 10-12         bones and draws of those frames
  kadr inspect scene.json --json                 every frame, for scripts
  kadr inspect hero.json                         a Spine rig's animations, skins and bounds)";

struct InspectArguments {
  std::string scene_file;
  std::optional<FrameRange> frames;
  bool json = false;
  load::LoadOptions load_options;
};

int run_inspect(const InspectArguments& arguments) {
  const load::LoadOptions& options = arguments.load_options;
  const bool selects_frames = options.animation || options.selects_all_animations || arguments.frames;
  if (const auto rig = selects_frames ? std::nullopt : load::summarize_rig(arguments.scene_file, options)) {
    write_text(arguments.json ? inspect::format_rig_summary_json(*rig) : inspect::format_rig_summary_text(*rig));
    return kExitSuccess;
  }
  assets::AssetCache asset_cache;
  const std::vector<scene::Scene> scenes = load::load_scenes(arguments.scene_file, options, asset_cache);
  for (const scene::Scene& scene : scenes) render::select_frames(scene, arguments.frames);  // Throws before any output.
  print_notes(arguments.scene_file, scenes);

  const auto write_chunk = [](std::string_view text) { write_text(text); };
  const bool is_json_list = arguments.json && scenes.size() > 1;
  if (is_json_list) write_text("{\"scenes\": [\n");
  for (const scene::Scene& scene : scenes) {
    if (&scene != scenes.data()) write_text(arguments.json ? ",\n" : "\n");
    if (arguments.json) {
      inspect::write_inspection_json(scene, render::select_frames(scene, arguments.frames), write_chunk);
    } else {
      inspect::write_inspection_text(scene, arguments.frames, write_chunk);
    }
  }
  if (arguments.json) write_text(is_json_list ? "]}\n" : "\n");
  return kExitSuccess;
}

}  // namespace

void add_inspect_command(CLI::App& app) {
  const auto arguments = std::make_shared<InspectArguments>();
  CLI::App& command = *app.add_subcommand("inspect", "Print a scene's layers and the positions of its bones and draws");
  command.add_option("SCENE", arguments->scene_file, "A scene or a rig")->required()->type_name("FILE");
  add_frames_option(command, arguments->frames);
  command.add_flag("--json", arguments->json, "Print JSON, by default for every frame");
  add_load_options(command, arguments->load_options);
  command.footer(kInspectExamples);
  set_command_action(command, [arguments] { return run_inspect(*arguments); });
}

}  // namespace kadr::app
