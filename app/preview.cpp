#include "preview/preview.h"

#include <filesystem>
#include <format>
#include <memory>
#include <print>
#include <vector>

#include "commands.h"
#include "options.h"
#include "terminal.h"

namespace kadr::app {
namespace {

constexpr const char* kPreviewExamples = R"(Examples:
  kadr preview walk.json -o walk.png                              a contact sheet
  kadr preview walk.json -o walk.png --onion --bones              an onion skin
  kadr preview puppet.json -o rig.png --frames 12 --bones --mesh  one frame, large, with its rig
  kadr preview head.json -o plot.png --curves                     speech, weights and angles
  kadr preview walk.json -o walk.svg                              each pose as one pen stroke)";

struct PreviewArguments {
  std::filesystem::path scene_file;
  std::filesystem::path output_path;
  load::LoadOptions load_options;
  preview::PreviewOptions options;
};

int run_preview(const PreviewArguments& arguments) {
  assets::AssetCache asset_cache;
  const std::vector<scene::Scene> scenes = load::load_scenes(arguments.scene_file, arguments.load_options, asset_cache);
  if (scenes.size() != 1) {
    throw Error({.file = arguments.scene_file,
                 .message = std::format("a preview requires one animation, not {}", scenes.size()),
                 .fix = "select one with --animation"});
  }
  preview::write_preview(scenes.front(), arguments.output_path, arguments.options);
  std::print("{}{}\n", escape_control_characters(arguments.output_path.string()), format_notes(scenes.front().notes));
  return kExitSuccess;
}

}  // namespace

void add_preview_command(CLI::App& app) {
  CLI::App& command = *app.add_subcommand("preview", "Summarize a scene in one image");
  const auto arguments = std::make_shared<PreviewArguments>();
  preview::PreviewOptions& options = arguments->options;
  command.add_option("SCENE", arguments->scene_file, "A scene or a rig")->required()->type_name("FILE");
  command.add_option("-o,--output", arguments->output_path, "A .png, or an .svg of pen strokes")
      ->required()
      ->type_name("FILE");
  CLI::Option* onion_flag = command.add_flag_callback(
      "--onion", [&options] { options.kind = preview::PreviewOptions::Kind::onion; },
      "Superimpose the frames as an onion skin");
  CLI::Option* bones_flag = command.add_flag("--bones", options.show_bones, "Overlay the bones");
  CLI::Option* mesh_flag = command.add_flag("--mesh,--meshes", options.show_meshes, "Overlay the meshes");
  CLI::Option* count_option =
      add_count_option(command, "--count", options.max_frame_count, 1, 1000, "The maximum number of frames to show");
  command
      .add_flag_callback(
          "--curves", [&options] { options.kind = preview::PreviewOptions::Kind::curves; },
          "Plot speech, morph weights, angles and positions against the frame")
      ->excludes(onion_flag, bones_flag, mesh_flag, count_option);
  add_frames_option(command, options.frames);
  command
      .add_option("--layer", options.layer_names, "Limit overlays, curves and strokes to this layer; may be repeated")
      ->allow_extra_args(false)
      ->type_name("NAME");
  command.add_flag("--force", options.force, "Overwrite a file that kadr did not write, or that was edited");
  add_load_options(command, arguments->load_options);
  command.footer(kPreviewExamples);
  set_command_action(command, [arguments] { return run_preview(*arguments); });
}

}  // namespace kadr::app
