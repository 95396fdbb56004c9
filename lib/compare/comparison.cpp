#include "compare/comparison.h"

#include <algorithm>

#include "compare/report/formats.h"
#include "compare/sequences.h"
#include "io/atomic_file_writer.h"

namespace kadr::compare {

Comparison::Comparison(const CompareOptions& options, std::span<const std::filesystem::path> inputs)
    : options_(options),
      policy_(options.force, inputs),
      report_(options.report_directory.empty()
                  ? std::nullopt
                  : std::make_optional<ReportDirectory>(options.report_directory, policy_)),
      comparator_(options.rules, report_ ? &*report_ : nullptr) {
  policy_.add_inputs({&options.rules.ignore_mask_file, 1});
  if (!options.junit_file.empty()) require_writable_junit(options.junit_file, policy_);
  if (report_) report_->remove_previous_report();
}

void Comparison::compare_frames(std::string_view label, std::size_t pair_count, const FramePairSource& get_pair) {
  const std::size_t first_index = frame_results_.size();
  frame_results_.resize(first_index + pair_count);
  const ProgressScope progress(options_.progress, label, pair_count);
  render::for_each_frame({0, static_cast<int>(pair_count) - 1}, [&](int index) {
    const std::size_t result_index = first_index + index;
    frame_results_[result_index] = comparator_.compare_pair(get_pair(index), contexts_.get_context(), result_index);
    progress.count_frame();
  });
}

ComparisonResult Comparison::finish_run(ComparisonResult result) {
  result.frames = std::move(frame_results_);
  std::ranges::sort(result.frames, is_before_in_sequence_order, &FrameResult::name);
  if (result.has_passed()) {
    result.accept_command.clear();
  } else if (report_) {
    result.report_page = report_->write_page(format_comparison_json(result));
  }
  if (!options_.junit_file.empty()) write_junit(options_.junit_file, result, policy_);
  return result;
}

}  // namespace kadr::compare
