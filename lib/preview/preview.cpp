#include "preview/preview.h"

#include <algorithm>
#include <ranges>

#include "core/error.h"
#include "encode/png/small_png.h"
#include "io/atomic_file_writer.h"
#include "io/files.h"
#include "io/overwrite_policy.h"
#include "io/text_checksum.h"
#include "output/png_output.h"
#include "render/schedule.h"

namespace kadr::preview {
namespace {

/// Throws `Error` if a name in `options.layer_names` matches no layer of the root composition.
void require_known_layers(const scene::Scene& scene, const PreviewOptions& options) {
  const auto names = std::ranges::to<std::vector>(std::views::transform(scene.layers, &scene::Layer::name));
  for (const std::string& name : options.layer_names) {
    if (std::ranges::contains(names, name)) continue;
    throw Error(
        {.location = "--layer", .message = "no layer is named " + quote_text(name), .fix = suggest_name(name, names)});
  }
}

Bytes encode_preview_png(const scene::Scene& scene, const PreviewOptions& options) {
  using Kind = PreviewOptions::Kind;
  const auto render_image = options.kind == Kind::onion    ? render_onion_skin
                            : options.kind == Kind::curves ? render_curve_plot
                                                           : render_contact_sheet;
  const Bytes png =
      encode::encode_small_png(render_image(scene, options), true, scene.fingerprint.combine_with("preview"));
  return image::add_png_kind(png, image::PngKind::preview);
}

}  // namespace

void write_preview(const scene::Scene& scene, const std::filesystem::path& file, const PreviewOptions& options) {
  const bool is_svg = io::get_lowercase_extension(file) == ".svg";
  if (!is_svg && io::get_lowercase_extension(file) != ".png") {
    throw Error({.file = file,
                 .message = "the extension of a preview file must be .png or .svg",
                 .fix = "pass -o a path that ends in .png or .svg"});
  }
  if (is_svg && (options.kind == PreviewOptions::Kind::curves || options.show_meshes)) {
    throw Error({.file = file,
                 .message = "an .svg preview supports only skeleton paths, not --curves or --mesh",
                 .fix = "pass -o a .png path"});
  }
  require_known_layers(scene, options);
  const auto is_unedited_svg = [&](const std::filesystem::path& svg) {
    // Files written by kadr 0.2.0 have no checksum; overwriting one with identical paths loses no data.
    return io::has_valid_checksum(svg) ||
           io::has_content(svg, "<!-- kadr preview -->\n" + format_skeleton_svg(scene, options));
  };
  io::OverwritePolicy(options.force, scene.input_paths)
      .require_writable(
          file, is_svg ? io::OutputRecognizer(is_unedited_svg) : output::make_png_recognizer(image::PngKind::preview));
  const Bytes content =
      is_svg ? Bytes(std::from_range, io::join_with_checksum("<!-- ", " -->\n" + format_skeleton_svg(scene, options)))
             : encode_preview_png(scene, options);
  io::ensure_directory(file.parent_path());
  io::write_file(file, content);
}

std::vector<int> sample_frames(FrameRange range, int max_count) {
  std::vector<int> frames;
  if (max_count > 1) {
    const int step = (range.last - range.first + max_count - 2) / (max_count - 1);
    for (int frame = range.first; frame < range.last; frame += step) frames.push_back(frame);
  }
  frames.push_back(range.last);
  return frames;
}

std::vector<int> select_preview_frames(const scene::Scene& scene, const PreviewOptions& options) {
  return sample_frames(render::select_frames(scene, options.frames), options.max_frame_count);
}

std::vector<inspect::InspectedLayer> inspect_selected_layers(const scene::Scene& scene, int frame,
                                                             const PreviewOptions& options) {
  std::vector<inspect::InspectedLayer> layers = inspect::inspect_frame(scene, frame);
  if (options.layer_names.empty()) return layers;
  const auto is_named = [&](const scene::Layer* layer) {
    return std::ranges::contains(options.layer_names, layer->name);
  };
  std::erase_if(layers, [&](const inspect::InspectedLayer& instance) {
    return !is_named(instance.layer) && std::ranges::none_of(instance.ancestors, is_named);
  });
  return layers;
}

}  // namespace kadr::preview
