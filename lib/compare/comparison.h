#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "compare/frame_comparator.h"
#include "core/progress.h"
#include "io/overwrite_policy.h"
#include "render/schedule.h"

namespace kadr::compare {

/// The options that `diff` and `golden check` have in common.
struct CompareOptions {
  MatchRules rules;
  std::filesystem::path report_directory;  ///< Empty for no report.
  std::filesystem::path junit_file;        ///< Empty for no JUnit file.
  bool force = false;                      ///< Lets both outputs replace files that kadr did not write.
  ProgressObserver* progress = nullptr;

  bool has_outputs() const { return !report_directory.empty() || !junit_file.empty(); }
};

/// Returns the frame pair at `index`. Called on any thread.
using FramePairSource = std::function<FramePair(int index)>;

/// One run of `diff` or `golden check`. Construction removes the previous report.
class Comparison {
 public:
  /// No output replaces or removes a file in `inputs`, or one that is passed to `add_inputs`.
  Comparison(const CompareOptions& options, std::span<const std::filesystem::path> inputs);
  Comparison(const Comparison&) = delete;
  Comparison& operator=(const Comparison&) = delete;

  void add_inputs(std::span<const std::filesystem::path> files) { policy_.add_inputs(files); }
  void add_result(FrameResult result) { frame_results_.push_back(std::move(result)); }

  /// Compares the pairs at indices 0 to `pair_count` - 1 on all threads, and reports progress under `label`.
  void compare_frames(std::string_view label, std::size_t pair_count, const FramePairSource& get_pair);

  /// Moves the frame results into `result`, and writes the report and the JUnit file.
  ComparisonResult finish_run(ComparisonResult result);

 private:
  CompareOptions options_;
  io::OverwritePolicy policy_;
  std::optional<ReportDirectory> report_;
  FrameComparator comparator_;
  render::WorkerContexts<FrameComparator::Context> contexts_;
  std::vector<FrameResult> frame_results_;
};

}  // namespace kadr::compare
