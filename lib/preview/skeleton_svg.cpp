#include <format>

#include "core/error.h"
#include "core/xml_escape.h"
#include "inspect/key_matrix.h"
#include "preview/canvas.h"
#include "preview/preview.h"

namespace kadr::preview {
namespace {

std::string format_path_data(std::span<const Vec2> points) {
  std::string data;
  for (const Vec2 point : points) data += std::format("{}{:.3f} {:.3f}", data.empty() ? "M" : " L", point.x, point.y);
  return data;
}

std::string format_frame_group(const scene::Scene& scene, std::span<const int> frames, std::size_t sample_index,
                               const PreviewOptions& options) {
  std::string paths;
  for (const inspect::InspectedLayer& layer : inspect_selected_layers(scene, frames[sample_index], options)) {
    if (layer.bones.empty()) continue;
    paths += std::format("    <path d=\"{}\"><title>{}, frame {}</title></path>\n",
                         format_path_data(inspect::compute_traversal_points(layer.bones)),
                         escape_xml(layer.layer->name), frames[sample_index]);
  }
  if (paths.empty()) return paths;
  const Rgba color = convert_to_rgba(compute_frame_color(sample_index, frames.size()));
  const bool is_endpoint = sample_index == 0 || sample_index + 1 == frames.size();
  return std::format("  <g id=\"frame-{}\" stroke=\"#{:02x}{:02x}{:02x}\"{}>\n{}  </g>\n", frames[sample_index],
                     color.r, color.g, color.b, is_endpoint ? " stroke-width=\"3\"" : "", paths);
}

}  // namespace

std::string format_skeleton_svg(const scene::Scene& scene, const PreviewOptions& options) {
  const std::vector<int> frames = select_preview_frames(scene, options);
  std::string groups;
  for (std::size_t sample_index = 0; sample_index < frames.size(); ++sample_index)
    groups += format_frame_group(scene, frames, sample_index, options);
  if (groups.empty()) {
    throw Error({.location = escape_control_characters(scene.name),
                 .message = "an .svg preview requires a skeleton layer, and none is selected",
                 .fix = "pass -o a .png path"});
  }
  return std::format(
      R"(<svg xmlns="http://www.w3.org/2000/svg" width="{0}" height="{1}" viewBox="0 0 {0} {1}"
     fill="none" stroke-width="1" stroke-linecap="round" stroke-linejoin="round">
  <title>{2}</title>
{3}</svg>
)",
      scene.size.width, scene.size.height, escape_xml(scene.name), groups);
}

}  // namespace kadr::preview
