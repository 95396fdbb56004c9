#include <algorithm>
#include <cmath>
#include <format>

#include "core/error.h"
#include "core/overloaded.h"
#include "core/text.h"
#include "inspect/key_matrix.h"
#include "inspect/report.h"
#include "render/schedule.h"

namespace kadr::inspect {
namespace {

std::string format_rounded(double number) {
  std::string text;
  append_number(std::round(number * 100) / 100, text);
  return text;
}

std::string format_point(Vec2 point) { return format_rounded(point.x) + ", " + format_rounded(point.y); }

std::string format_bounds(const Bounds& bounds) {
  if (bounds.is_empty()) return "nothing drawn";
  const Vec2 extent = bounds.max - bounds.min;
  return std::format("{:.0f}x{:.0f}, from {:.0f}, {:.0f} to {:.0f}, {:.0f}", extent.x, extent.y, bounds.min.x,
                     bounds.min.y, bounds.max.x, bounds.max.y);
}

std::string describe_sprite(const scene::SpriteLayer& layer) {
  const scene::CelList& cels = layer.sprite.cels;
  std::string text = std::format("sprite {}x{}", cels[0].texture->get_size().width, cels[0].texture->get_size().height);
  if (cels.size() > 1) text += ", " + format_count(std::ssize(cels), "cel");
  if (!layer.vertices.empty()) text += std::format(", {} vertices", format_thousands(std::ssize(layer.vertices)));
  if (!layer.morph.target_names.empty())
    text += ", " + format_count(std::ssize(layer.morph.target_names), "morph target");
  return text;
}

std::string describe_skeleton(const motion::Skeleton& skeleton, const std::string& indent) {
  std::string text = "skeleton, " + format_count(std::ssize(skeleton.bones), "bone");
  if (!skeleton.slots.empty()) text += ", " + format_count(std::ssize(skeleton.slots), "part");
  if (!skeleton.constraints.empty()) text += ", " + format_count(std::ssize(skeleton.constraints), "constraint");
  for (const motion::Animation& clip : skeleton.animations) {
    text += std::format("\n{}  clip {}, length {}", indent, escape_control_characters(clip.name),
                        format_rounded(clip.duration));
  }
  for (const motion::Skin& skin : skeleton.skins)
    text += std::format("\n{}  skin {}", indent, escape_control_characters(skin.name));
  return text;
}

void write_layer_tree(const scene::Composition& composition, const scene::Group& group, const std::string& indent,
                      const TextSink& write) {
  const Overloaded write_content{
      [&](const scene::Group& children) {
        write("group\n");
        write_layer_tree(composition, children, indent + "  ", write);
      },
      [&](const std::shared_ptr<const scene::SpriteLayer>& sprite) { write(describe_sprite(*sprite) + "\n"); },
      [&](const scene::SkeletonLayer& layer) { write(describe_skeleton(layer.rig->skeleton, indent) + "\n"); },
      [&](const scene::Precomposition& instance) {
        write(std::format("composition {}x{}\n", instance.source->size.width, instance.source->size.height));
        write_layer_tree(*instance.source, instance.source->root_group, indent + "  ", write);
      }};
  for (const std::uint32_t index : group.layer_indices) {
    write(indent + escape_control_characters(composition.layers[index].name) + ": ");
    std::visit(write_content, composition.layers[index].content);
  }
}

std::string describe_key_matrix(const KeyMatrix& matrix) {
  constexpr const char* kRowFormat = "  {:<16}{:>9}{:>10}{:>10}\n";
  std::string text = "\nkey matrix of " + escape_control_characters(matrix.layer->name) + "\n" +
                     std::format(kRowFormat, "link", "a0", "am", "l");
  for (const KeyMatrix::Link& link : matrix.links) {
    text += std::format(kRowFormat, escape_control_characters(link.name), format_rounded(link.first_angle),
                        format_rounded(link.last_angle), format_rounded(link.length));
  }
  text += "sweep\n";
  int stroke_number = 0;
  for (const auto& [link_index, is_backtrack] : matrix.sweep) {
    text += std::format("  {:>4}  {:<8} {}\n", ++stroke_number, is_backtrack ? "return" : "forward",
                        escape_control_characters(matrix.links[link_index].name));
  }
  return text;
}

std::string describe_draw(const InspectedDraw& draw) {
  Bounds bounds;
  for (const Vec2 vertex : draw.vertices) bounds.expand_to_include(vertex);
  std::string text = std::format("    draw {:<16} {} to {}", escape_control_characters(draw.name),
                                 format_point(bounds.min), format_point(bounds.max));
  if (!draw.attachment_name.empty() && draw.attachment_name != draw.name)
    text += "; shows " + escape_control_characters(draw.attachment_name);
  if (draw.cel != 0) text += std::format("; cel {}", draw.cel);
  if (draw.color != kWhite) {
    const Rgba color = convert_to_rgba(draw.color);
    text += std::format("; #{:02x}{:02x}{:02x}{:02x}", color.r, color.g, color.b, color.a);
  }
  for (const auto& [target, weight] : draw.morph_weights)
    text += std::format("; {} {:.3g}", escape_control_characters(target), weight);
  return text + "\n";
}

std::string describe_frame(const scene::Scene& scene, int frame) {
  std::string text = std::format("\nframe {} at {:.3f} s\n", frame, scene.fps.convert_to_seconds(frame));
  for (const InspectedLayer& layer : inspect_frame(scene, frame)) {
    text += std::format("  {}{}\n", escape_control_characters(layer.layer->name),
                        layer.draws.empty() ? " (nothing shows)" : "");
    for (const InspectedBone& bone : layer.bones) {
      text += std::format("    bone {:<16} {} to {}; angle {}\n", escape_control_characters(bone.name),
                          format_point(bone.start), format_point(bone.tip), format_rounded(bone.angle));
    }
    for (const InspectedDraw& draw : layer.draws) text += describe_draw(draw);
  }
  return text;
}

}  // namespace

void write_inspection_text(const scene::Scene& scene, const std::optional<FrameRange>& frames, const TextSink& write) {
  const FrameRange range = render::select_frames(scene, frames);
  write(std::format("{}: {}x{}, {} fps, {} ({} s){}, {}\n", escape_control_characters(scene.name), scene.size.width,
                    scene.size.height, scene.fps.format_rate(), format_count(scene.get_frame_count(), "frame"),
                    format_rounded(scene.fps.convert_to_seconds(scene.get_frame_count())),
                    scene.is_looping ? ", a loop" : "", scene.is_opaque ? "opaque" : "with alpha"));
  write_layer_tree(scene, scene.root_group, "  ", write);
  for (const KeyMatrix& matrix : compute_key_matrices(scene)) write(describe_key_matrix(matrix));

  const int step = frames ? 1 : std::max(range.last, 1);
  for (int frame = range.first; frame <= range.last; frame += step) write(describe_frame(scene, frame));
}

std::string format_rig_summary_text(const scene::RigSummary& rig) {
  std::string text = std::format("Spine {} rig: {}, {}\nsetup pose: {}\n{} at {} fps\n",
                                 escape_control_characters(rig.version), format_count(std::ssize(rig.bones), "bone"),
                                 format_count(std::ssize(rig.slots), "slot"), format_bounds(rig.setup_bounds),
                                 format_count(std::ssize(rig.animations), "animation"), rig.fps.format_rate());
  for (const auto& [name, seconds, frame_count, is_looping, bounds] : rig.animations) {
    text += std::format("  {:<20} {:6.2f} s {:>11}  {:<5}  {}\n", escape_control_characters(name), seconds,
                        format_count(frame_count, "frame"), is_looping ? "loops" : "", format_bounds(bounds));
  }
  text += format_count(std::ssize(rig.skins), "skin") + '\n';
  for (const std::string& skin : rig.skins) text += "  " + escape_control_characters(skin) + '\n';
  return text;
}

}  // namespace kadr::inspect
