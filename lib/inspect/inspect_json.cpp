#include <array>
#include <charconv>
#include <cmath>

#include <nlohmann/json.hpp>

#include "inspect/key_matrix.h"
#include "inspect/report.h"
#include "render/schedule.h"

namespace kadr::inspect {
namespace {

/// Serializes directly to `text`, since building a JSON document per frame would cost more than evaluating the frame.
/// A `const char*` is copied verbatim; any other string is quoted.
class InspectionJsonWriter {
 public:
  std::string text;

  template <typename... Values>
  void append_values(const Values&... values) {
    (append_value(values), ...);
  }

 private:
  void append_value(const char* syntax) { text += syntax; }
  void append_value(bool flag) { text += flag ? "true" : "false"; }
  void append_value(int number) { text += std::to_string(number); }
  void append_value(Vec2 point) { append_values("[", point.x, ", ", point.y, "]"); }
  void append_value(const Color& color) {
    append_values("[", color.r, ", ", color.g, ", ", color.b, ", ", color.a, "]");
  }

  void append_value(std::string_view name) {
    text += nlohmann::json(name).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
  }

  void append_value(double number) {
    if (!std::isfinite(number)) return append_value("null");
    append_number(number, text);
  }

  template <typename Item>
  void append_value(const std::vector<Item>& items) {
    append_value("[");
    for (const Item& item : items) append_values(&item == items.data() ? "" : ", ", item);
    append_value("]");
  }

  void append_value(const Bounds& bounds) {
    if (bounds.is_empty()) return append_value("null");
    append_value(std::vector{bounds.min.x, bounds.min.y, bounds.max.x, bounds.max.y});
  }

  void append_value(const scene::RigSummary::Clip& clip) {
    append_values("\n", R"({"name": )", clip.name, R"(, "duration": )", clip.duration_seconds, R"(, "frame_count": )",
                  clip.frame_count, R"(, "loop": )", clip.is_looping, R"(, "bounds": )", clip.bounds, "}");
  }

  void append_value(const InspectedBone& bone) {
    append_values(R"({"name": )", bone.name, R"(, "start": )", bone.start, R"(, "tip": )", bone.tip, R"(, "angle": )",
                  bone.angle, "}");
  }

  void append_value(const InspectedDraw& draw) {
    append_values(R"({"name": )", draw.name, R"(, "vertices": )", draw.vertices, R"(, "color": )", draw.color,
                  R"(, "cel": )", draw.cel);
    if (!draw.attachment_name.empty()) append_values(R"(, "attachment": )", draw.attachment_name);
    if (!draw.morph_weights.empty()) {
      append_value(R"(, "morph": {)");
      for (const auto& entry : draw.morph_weights)
        append_values(&entry == draw.morph_weights.data() ? "" : ", ", entry.first, ": ", entry.second);
      append_value("}");
    }
    append_value("}");
  }

  void append_value(const KeyMatrix::Link& link) {
    append_values(R"({"name": )", link.name, R"(, "a0": )", link.first_angle, R"(, "am": )", link.last_angle,
                  R"(, "l": )", link.length, "}");
  }

  void append_value(const KeyMatrix& matrix) {
    append_values(R"({"name": )", matrix.layer->name, R"(, "key_matrix": )", matrix.links, R"(, "sweep": [)");
    int stroke_number = 0;
    for (const auto& [link_index, is_backtrack] : matrix.sweep) {
      ++stroke_number;
      append_values(stroke_number == 1 ? "" : ", ", R"({"stroke": )", stroke_number, R"(, "link": )",
                    matrix.links[link_index].name, R"(, "return": )", is_backtrack, "}");
    }
    append_value("]}");
  }

  void append_value(const InspectedLayer& layer) {
    append_values(R"({"name": )", layer.layer->name, R"(, "bones": )", layer.bones, R"(, "draws": )", layer.draws, "}");
  }
};

std::string format_frame_json(const scene::Scene& scene, int frame, bool is_last) {
  InspectionJsonWriter json;
  json.append_values(R"({"frame": )", frame, R"(, "time": )", scene.fps.convert_to_seconds(frame), R"(, "layers": )",
                     inspect_frame(scene, frame), is_last ? "}\n" : "},\n");
  return std::move(json.text);
}

}  // namespace

void append_number(double number, std::string& text) {
  const bool is_fixed = number == 0 || (std::abs(number) >= 1e-4 && std::abs(number) < 1e16);
  std::array<char, 32> digits;
  // Adding 0 converts -0 to 0.
  const std::to_chars_result result =
      std::to_chars(digits.data(), digits.data() + digits.size(), number + 0.0,
                    is_fixed ? std::chars_format::fixed : std::chars_format::scientific);
  text.append(digits.data(), result.ptr);
}

void write_inspection_json(const scene::Scene& scene, FrameRange frames, const TextSink& write) {
  InspectionJsonWriter header;
  header.append_values(R"({"name": )", scene.name, R"(, "size": [)", scene.size.width, ", ", scene.size.height,
                       R"(], "fps": )", scene.fps.format_rate(), R"(, "last_frame": )", scene.last_frame,
                       R"(, "frame_count": )", scene.get_frame_count(), R"(, "loop": )", scene.is_looping,
                       R"(, "origin": )", scene.origin, R"(, "skeletons": )", compute_key_matrices(scene),
                       ", \"frames\": [\n");
  write(header.text);

  const auto format_frame = [&](int frame) { return format_frame_json(scene, frame, frame == frames.last); };
  const std::string first_text = format_frame(frames.first);
  write(first_text);
  if (frames.get_frame_count() > 1)
    render::process_frames_in_order({frames.first + 1, frames.last}, first_text.size(), format_frame, write);
  write("]}");
}

std::string format_rig_summary_json(const scene::RigSummary& rig) {
  InspectionJsonWriter json;
  json.append_values(R"({"spine": )", rig.version, R"(, "fps": )", rig.fps.format_rate(), R"(, "bones": )", rig.bones,
                     R"(, "slots": )", rig.slots, R"(, "skins": )", rig.skins, R"(, "bounds": )", rig.setup_bounds,
                     R"(, "animations": )", rig.animations, "}\n");
  return std::move(json.text);
}

}  // namespace kadr::inspect
