#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "compare/comparison_result.h"
#include "compare/report/report_directory.h"

namespace kadr::compare {

/// An expected and an actual frame. The path of a frame that does not exist is empty.
struct FramePair {
  std::string name;
  std::filesystem::path expected_file;
  std::filesystem::path actual_file;
  std::function<image::RgbaImage()> render_actual;  ///< If set, replaces `actual_file`.
  bool is_golden = false;                  ///< Selects `orphan` and `missing_golden` instead of `missing` and `extra`.
  std::optional<PixelSize> required_size;  ///< Set if the frame draws outside its canvas. The pair then always fails.
};

/// The file content and the decoded pixels of one frame of a pair.
struct FrameBuffers {
  std::filesystem::path file;
  Bytes content;
  bool is_loaded = false;
  image::ColorValues color_values = image::ColorValues::srgb;
  image::RgbaImage pixels;
  std::vector<std::string> errors;
};

/// Compares frame pairs under one set of rules. Thread-safe.
class FrameComparator {
 public:
  /// One per thread. It keeps its buffers between pairs, because allocating them costs as much as decoding.
  struct Context {
    FrameBuffers expected;
    FrameBuffers actual;
  };

  /// The images of failed frames are written to `report`, unless it is null.
  explicit FrameComparator(const MatchRules& rules, const ReportDirectory* report = nullptr)
      : rules_(rules), ignored_regions_(rules), report_(report) {}

  /// An unreadable file gives the status `error`, not an exception. `result_index` is unique within a report.
  FrameResult compare_pair(const FramePair& pair, Context& context, std::size_t result_index = 0) const;

 private:
  void compare_pixels(Context& context, std::size_t result_index, FrameResult& result) const;
  void write_report_images(const Context& context, std::size_t result_index, FrameResult& result) const;

  MatchRules rules_;
  IgnoredRegions ignored_regions_;
  const ReportDirectory* report_;
};

}  // namespace kadr::compare
