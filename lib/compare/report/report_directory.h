#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include "core/bytes.h"
#include "io/overwrite_policy.h"

namespace kadr::compare {

inline constexpr std::string_view kReportImageDirectory = "kadr-report-images";

// Whether `file` is the unedited page or an image of a report. Each is an `OutputRecognizer`.
bool is_report_page(const std::filesystem::path& file);
bool is_report_image(const std::filesystem::path& file);

/// Writes index.html and a subdirectory of images. Each file has a checksum or fingerprint that identifies it as
/// report output, and `policy` protects all other files, so `directory` need not be empty.
class ReportDirectory {
 public:
  ReportDirectory(const std::filesystem::path& directory, const io::OverwritePolicy& policy)
      : directory_(directory), page_file_(directory / "index.html"), policy_(policy) {}

  /// Throws, and removes nothing, if a file of the previous report is an input or has been edited.
  void remove_previous_report() const;

  /// Writes a copy of the valid file `png`, and returns its path relative to the page. Thread-safe.
  std::string write_image(std::size_t result_index, std::string_view frame_name, std::string_view role,
                          ByteSpan png) const;

  /// Writes the page with `comparison_json` embedded, and returns its path.
  std::filesystem::path write_page(std::string_view comparison_json) const;

 private:
  std::filesystem::path directory_;
  std::filesystem::path page_file_;
  const io::OverwritePolicy& policy_;
};

}  // namespace kadr::compare
