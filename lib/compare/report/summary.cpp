#include <algorithm>
#include <cassert>
#include <format>
#include <ranges>
#include <utility>

#include "compare/report/formats.h"
#include "compare/sequences.h"
#include "core/error.h"
#include "core/text.h"

namespace kadr::compare {
namespace {

/// The limit for one sequence, in which alternating failures would flood a log, and for the uncompared files.
constexpr int kMaxLineCount = 20;

std::string describe_difference(const Difference& difference) {
  const PixelRect& bounds = difference.bounds;
  return std::format("{} px, up to {}/255, within {},{} {}x{}", format_thousands(difference.pixel_count),
                     difference.max_distance, bounds.left, bounds.top, bounds.get_width(), bounds.get_height());
}

std::string describe_change(std::span<const FrameResult> run) {
  if (run.size() == 1) return "differs: " + describe_difference(run.front().difference);
  const FrameResult& worst_frame = *std::ranges::max_element(run, {}, [](const FrameResult& frame) {
    return std::pair(frame.difference.pixel_count, frame.difference.max_distance);
  });
  return std::format("differ, worst {}: {}", *NumberedName(worst_frame.name).number,
                     describe_difference(worst_frame.difference));
}

/// Whether one line can describe two adjacent frames.
bool have_same_description(const FrameResult& previous, const FrameResult& next) {
  const bool have_same_sizes = previous.expected_size == next.expected_size && previous.actual_size == next.actual_size;
  return previous.status == next.status && are_in_same_run(previous.name, next.name) &&
         (previous.status != ComparisonStatus::resized || have_same_sizes);
}

std::string describe_sequence(std::span<const FrameResult> frames) {
  std::string text;
  int line_count = 0;
  std::size_t omitted_count = 0;
  for (const std::span<const FrameResult> run : frames | std::views::chunk_by(have_same_description)) {
    if (!is_failure(run.front().status)) continue;
    if (++line_count > kMaxLineCount) {
      omitted_count += run.size();
      continue;
    }
    const std::vector<std::string_view> names(std::from_range, run | std::views::transform(&FrameResult::name));
    text += std::format("{} {}\n", describe_run(names), describe_failure(run));
  }
  if (omitted_count > 0)
    text += std::format("... and {} of this sequence; --json lists all\n", format_count(omitted_count, "more frame"));
  return text;
}

std::string format_run_lines(std::string_view prefix, const std::vector<std::string>& sorted_names,
                             std::string_view suffix = "") {
  const std::vector<std::string_view> names(std::from_range, sorted_names);
  std::string text;
  for (const auto run : names | std::views::chunk_by(are_in_same_run))
    text += std::format("{} {}{}\n", prefix, describe_run(run), suffix);
  return text;
}

std::string describe_frame_totals(const ComparisonResult& result) {
  const std::ptrdiff_t frame_count = std::ssize(result.frames);
  if (result.has_passed()) {
    std::string text = format_count(frame_count, "frame") + (frame_count == 1 ? " matches" : " match");
    if (const std::ptrdiff_t count = result.count_frames(ComparisonStatus::tolerated); count > 0)
      text += std::format(", {} only within the tolerance", format_thousands(count));
    return text;
  }
  std::vector<std::string> status_counts;
  for (const auto [index, name] : std::views::enumerate(kStatusNames)) {
    const auto status = static_cast<ComparisonStatus>(index);
    const std::ptrdiff_t count = result.count_frames(status);
    if (count == 0 || !is_failure(status)) continue;
    const bool is_noun = status >= ComparisonStatus::missing_golden;
    status_counts.push_back(is_noun ? format_count(count, name) : std::format("{} {}", format_thousands(count), name));
  }
  return std::format("{} of {} failed: {}", format_thousands(result.count_failures()),
                     format_count(frame_count, "frame"), join_strings(status_counts, ", "));
}

}  // namespace

std::string describe_failure(std::span<const FrameResult> run) {
  assert(!run.empty() && is_failure(run.front().status));
  const FrameResult& frame = run.front();
  const bool is_singular = run.size() == 1;
  switch (frame.status) {
    case ComparisonStatus::changed: return describe_change(run);
    case ComparisonStatus::resized:
      return std::format("{} resized from {}x{} to {}x{}", is_singular ? "is" : "are", frame.expected_size->width,
                         frame.expected_size->height, frame.actual_size->width, frame.actual_size->height);
    case ComparisonStatus::missing: return is_singular ? "is missing" : "are missing";
    case ComparisonStatus::extra: return is_singular ? "is extra" : "are extra";
    case ComparisonStatus::missing_golden: return is_singular ? "is missing its golden" : "are missing their goldens";
    case ComparisonStatus::orphan:
      return is_singular ? "is an orphan: no scene renders it" : "are orphans: no scene renders them";
    default: return "could not be compared";
  }
}

std::string describe_uncompared_file(const UncomparedFile& file) {
  return std::format("{} is {}, and was not compared: it is not an image", escape_control_characters(file.name),
                     get_status_name(file.status));
}

std::string describe_totals(const ComparisonResult& result) {
  std::string text = describe_frame_totals(result);
  if (const std::size_t file_count = result.uncompared_files.size(); file_count > 0)
    text += std::format("; {} not compared", format_count(file_count, "other file"));
  return text;
}

std::string format_comparison_summary(const ComparisonResult& result) {
  const auto are_in_same_sequence = [](const FrameResult& previous, const FrameResult& next) {
    return NumberedName(previous.name).is_in_same_sequence(NumberedName(next.name));
  };
  std::string text;
  for (const auto frames : result.frames | std::views::chunk_by(are_in_same_sequence))
    text += describe_sequence(frames);
  for (const UncomparedFile& file : result.uncompared_files | std::views::take(kMaxLineCount))
    text += describe_uncompared_file(file) + '\n';
  if (const auto omitted_count = std::ssize(result.uncompared_files) - kMaxLineCount; omitted_count > 0)
    text += std::format("... and {}; --json lists all\n", format_count(omitted_count, "more file"));
  if (const std::size_t file_count = result.skipped_files.size(); file_count > 0)
    text += std::format("skipped {} without a scene; --json lists the names\n", format_count(file_count, "JSON file"));
  text += describe_totals(result) + '\n';
  if (!result.report_page.empty()) text += std::format("report: {}\n", escape_control_characters(result.report_page));
  if (!result.accept_command.empty())
    text += std::format("to accept: {}\n", escape_control_characters(result.accept_command));
  return text;
}

std::string format_update_summary(const UpdateResult& result) {
  const auto& [is_dry_run, added_names, changed_names, removed_names, remaining_orphans, unchanged_count] = result;
  const auto is_frame = [](const std::string& name) { return !name.ends_with('/'); };
  return format_run_lines(is_dry_run ? "would add" : "added", added_names) +
         format_run_lines(is_dry_run ? "would change" : "changed", changed_names) +
         format_run_lines(is_dry_run ? "would remove" : "removed", removed_names) +
         format_run_lines("orphan", remaining_orphans,
                          ": not removed, as update did not write it; check fails until you move or delete it") +
         std::format("{} added, {} changed, {} removed, {} unchanged{}\n", format_thousands(added_names.size()),
                     format_thousands(changed_names.size()),
                     format_thousands(std::ranges::count_if(removed_names, is_frame)),
                     format_thousands(unchanged_count), is_dry_run ? " (a dry run: nothing was written)" : "");
}

}  // namespace kadr::compare
