#include <algorithm>

#include "compare/golden/canvas.h"
#include "compare/golden/golden.h"
#include "compare/golden/golden_set.h"
#include "core/error.h"
#include "core/text.h"
#include "render/schedule.h"

namespace kadr::compare {
namespace {

std::string format_update_command(const GoldenOptions& options) {
  const auto format_path = [](const std::string& path) {
    return ' ' + quote_shell_argument(path.starts_with('-') ? "./" + path : path);
  };
  const GoldenOptions defaults;
  std::string command = "kadr golden update";
  if (options.scene_directory != defaults.scene_directory || options.golden_directory != defaults.golden_directory)
    command += format_path(options.scene_directory) + format_path(options.golden_directory);
  for (const std::string& name : options.selected_names) command += " --only=" + quote_shell_argument(name);
  if (const auto& model = options.load_options.speech_model_directory)
    command += " --speech-model" + format_path(*model);
  return command;
}

/// Returns false if `file` fails to load.
bool check_scene_file(const SceneFile& file, GoldenSet& goldens, Comparison& comparison) {
  std::vector<scene::Scene> scenes;
  try {
    scenes = goldens.load_scenes(file);
  } catch (const Error& error) {
    comparison.add_result({.name = file.name + file.path.extension().native(),
                           .status = ComparisonStatus::error,
                           .errors = {error.what()}});
    return false;
  }
  for (scene::Scene& scene : scenes) {
    comparison.add_inputs(scene.input_paths);
    std::optional<GoldenCanvas> canvas;
    if (scene.is_baked()) canvas = apply_golden_canvas(scene, goldens.get_path(scene.name));
    const render::Renderer renderer(scene);
    const std::vector<GoldenFrame> frames = goldens.register_frames(scene);
    render::WorkerContexts<render::RenderContext> contexts;
    comparison.compare_frames(scene.name, frames.size(), [&](int index) {
      FramePair pair = goldens.make_frame_pair(frames[index], renderer, contexts.get_context());
      if (canvas && canvas->exceeds_canvas[frames[index].number]) pair.required_size = canvas->new_layout.size;
      return pair;
    });
  }
  return true;
}

void check_orphans(const GoldenSet& goldens, const std::filesystem::path& report_directory, Comparison& comparison) {
  const std::vector<std::string> images = goldens.find_orphan_images();
  comparison.compare_frames("orphans", images.size(), [&](int index) {
    return FramePair{.name = images[index], .expected_file = goldens.get_path(images[index]), .is_golden = true};
  });
  for (const std::string& directory : goldens.find_orphan_directories()) {
    const auto next_image = std::ranges::lower_bound(images, directory + '/');
    if (next_image != images.end() && is_within(*next_image, directory)) continue;  // Its images already fail.
    if (std::error_code ignored_error; equivalent(goldens.get_path(directory), report_directory, ignored_error))
      continue;
    comparison.add_result({.name = directory + '/', .status = ComparisonStatus::orphan});
  }
}

}  // namespace

ComparisonResult check_goldens(const GoldenOptions& golden_options, const CompareOptions& compare_options) {
  GoldenSet goldens(golden_options);
  std::vector<std::filesystem::path> inputs;
  if (compare_options.has_outputs()) {
    inputs = goldens.find_all_inputs();
    for (const std::string& name : goldens.get_listing().images) inputs.push_back(goldens.get_path(name));
  }
  Comparison comparison(compare_options, inputs);

  bool are_all_loaded = true;
  for (const SceneFile& file : goldens.get_selected_files())
    are_all_loaded &= check_scene_file(file, goldens, comparison);
  check_orphans(goldens, compare_options.report_directory, comparison);
  std::vector<std::string> skipped_files;
  for (const SceneFile& file : goldens.get_skipped_files()) {
    if (goldens.is_selected(file.name)) skipped_files.push_back(file.name + file.path.extension().native());
  }
  return comparison.finish_run({.expected_path = golden_options.golden_directory,
                                .actual_path = golden_options.scene_directory,
                                .accept_command = are_all_loaded ? format_update_command(golden_options) : "",
                                .skipped_files = std::move(skipped_files)});
}

}  // namespace kadr::compare
