#include <ranges>

#include "compare/report/formats.h"
#include "compare/sequences.h"
#include "io/json_serialization.h"

namespace kadr::compare {
namespace {

using ReportJson = nlohmann::ordered_json;

void set_nonempty_member(ReportJson& object, const char* key, const std::string& text) {
  if (!text.empty()) object[key] = text;
}

ReportJson make_frame_json(const FrameResult& frame) {
  ReportJson entry{{"name", frame.name}, {"status", get_status_name(frame.status)}};
  if (const NumberedName name(frame.name); name.number) {
    entry["sequence"] = name.format_sequence_name();
    entry["frame"] = *name.number;
  }
  if (const auto& size = frame.expected_size) entry["expected_size"] = {size->width, size->height};
  if (const auto& size = frame.actual_size) entry["actual_size"] = {size->width, size->height};

  const auto& [pixel_count, bounds, max_distance, pixel] = frame.difference;
  if (frame.status <= ComparisonStatus::changed) {
    entry["pixels"] = pixel_count;
    entry["largest"] = max_distance;
  }
  if (pixel_count > 0) entry["bounds"] = {bounds.left, bounds.top, bounds.get_width(), bounds.get_height()};
  if (max_distance > 0)
    entry["worst_pixel"] = {
        {"at", {pixel.x, pixel.y}}, {"expected", pixel.expected_color}, {"actual", pixel.actual_color}};
  if (!frame.errors.empty()) entry["errors"] = frame.errors;

  ReportJson images = ReportJson::object();
  set_nonempty_member(images, "expected", frame.image_paths.expected);
  set_nonempty_member(images, "actual", frame.image_paths.actual);
  set_nonempty_member(images, "diff", frame.image_paths.diff);
  if (!images.empty()) entry["images"] = std::move(images);
  return entry;
}

}  // namespace

std::string format_comparison_json(const ComparisonResult& result) {
  ReportJson root{{"passed", result.has_passed()},
                  {"summary", describe_totals(result)},
                  {"expected", result.expected_path},
                  {"actual", result.actual_path}};
  set_nonempty_member(root, "accept", result.accept_command);
  set_nonempty_member(root, "report", result.report_page);
  for (const auto [index, name] : std::views::enumerate(kStatusNames))
    root["counts"][std::string(name)] = result.count_frames(static_cast<ComparisonStatus>(index));
  if (!result.skipped_files.empty()) root["skipped"] = result.skipped_files;
  ReportJson& uncompared_files = root["not_compared"] = ReportJson::array();
  for (const auto& [name, status] : result.uncompared_files)
    uncompared_files.push_back({{"name", name}, {"status", get_status_name(status)}});

  // Serializes each frame separately, on one line. A tree of all frames would need ten times the memory.
  std::string text = io::serialize_json(root);
  text.pop_back();
  text += ",\"frames\":[";
  for (const FrameResult& frame : result.frames) {
    text += &frame == result.frames.data() ? "\n" : ",\n";
    text += io::serialize_json(make_frame_json(frame));
  }
  return std::move(text) + "\n]}\n";
}

std::string format_update_json(const UpdateResult& result) {
  const ReportJson root{{"dry_run", result.is_dry_run},
                        {"added", result.added_names},
                        {"changed", result.changed_names},
                        {"removed", result.removed_names},
                        {"orphans_left", result.remaining_orphans},
                        {"unchanged", result.unchanged_count}};
  return io::serialize_json(root) + '\n';
}

}  // namespace kadr::compare
