#include <filesystem>
#include <memory>
#include <print>
#include <vector>

#include "commands.h"
#include "core/limits.h"
#include "core/text.h"
#include "options.h"
#include "progress_bar.h"
#include "sheet/write_sheet.h"
#include "terminal.h"

namespace kadr::app {
namespace {

constexpr const char* kSheetExamples = R"(Examples:
  kadr sheet walk.json -o game/walk.png               game/walk.png and game/walk.json
  kadr sheet hero.json --scale 0.5 -o game/hero.png   every animation of a rig, with a common origin)";

struct SheetArguments {
  std::filesystem::path scene_file;
  std::filesystem::path output_path;
  load::LoadOptions load_options;
  sheet::SheetOptions options;
};

int run_sheet(const SheetArguments& arguments) {
  assets::AssetCache asset_cache;
  const std::vector<scene::Scene> scenes = load::load_scenes(arguments.scene_file, arguments.load_options, asset_cache);
  const sheet::SheetIndex index = sheet::write_sheet(scenes, arguments.output_path, arguments.options);
  std::vector<std::string> notes;
  for (const scene::Scene& scene : scenes) {
    for (const std::string& note : scene.notes) notes.push_back(scenes.size() > 1 ? scene.name + ": " + note : note);
  }
  std::print("{} in {}, {} stored{}\n", format_count(std::ssize(index.frames), "frame"),
             format_count(std::ssize(index.animations), "animation"), format_thousands(std::ssize(index.regions)),
             format_notes(notes));
  for (const auto& [image_path, json_path, size] : index.pages) {
    std::print("{} ({}x{}), {}\n", escape_control_characters(image_path.string()), size.width, size.height,
               escape_control_characters(json_path.string()));
  }
  return kExitSuccess;
}

}  // namespace

void add_sheet_command(CLI::App& app) {
  CLI::App& command = *app.add_subcommand("sheet", "Pack a scene or a rig into a sprite sheet");
  const auto arguments = std::make_shared<SheetArguments>();
  arguments->load_options.defaults_to_all_animations = true;
  sheet::SheetOptions& options = arguments->options;
  options.progress = get_progress_bar();
  command.add_option("SCENE", arguments->scene_file, "A scene or a rig")->required()->type_name("FILE");
  command.add_option("-o,--output", arguments->output_path, "The sheet's image; the JSON file gets the same base name")
      ->required()
      ->type_name("FILE.png");
  add_count_option(command, "--max-size", options.max_page_size, 1, limits::kMaxImageDimension,
                   "The maximum width and height of a page; excess frames go on further pages");
  add_count_option(command, "--padding", options.padding, 0, 64, "Transparent pixels between frames");
  add_count_option(command, "--extrude", options.extrude, 0, 64, "Pixels by which each frame's edges are repeated");
  add_compression_option(command, options.compression);
  command.add_flag("--force", options.force, "Overwrite files that kadr did not write, or that were edited");
  add_load_options(command, arguments->load_options);
  command.footer(kSheetExamples);
  set_command_action(command, [arguments] { return run_sheet(*arguments); });
}

}  // namespace kadr::app
