#pragma once

#include <filesystem>
#include <span>
#include <string>

#include "compare/comparison_result.h"
#include "compare/golden/golden.h"
#include "io/overwrite_policy.h"

// The results of a comparison or an update as text, JSON and JUnit XML.

namespace kadr::compare {

/// Returns the text that follows the name of `run`, such as "differs: 1,204 px, up to 38/255, within 410,220 96x64".
/// `run` is one or more frames of one sequence that have the same failure status.
std::string describe_failure(std::span<const FrameResult> run);

/// Returns "notes.txt is different, and was not compared: it is not an image". Escapes control characters.
std::string describe_uncompared_file(const UncomparedFile& file);

/// Returns "3 of 49 frames failed: 2 changed, 1 missing".
std::string describe_totals(const ComparisonResult& result);

/// Returns a line for each run of failed frames, then the totals, the report path and the accept command.
std::string format_comparison_summary(const ComparisonResult& result);

/// Returns a line for each run of added, changed or removed frames, then the totals.
std::string format_update_summary(const UpdateResult& result);

/// The output of `--json`, which is also the data of the report page.
std::string format_comparison_json(const ComparisonResult& result);

std::string format_update_json(const UpdateResult& result);

/// Throws unless `policy` permits writing JUnit XML to `file`.
void require_writable_junit(const std::filesystem::path& file, const io::OverwritePolicy& policy);

/// Writes a test case for each frame, with its directory as the class name, and a skipped one for each uncompared file.
void write_junit(const std::filesystem::path& file, const ComparisonResult& result, const io::OverwritePolicy& policy);

/// Removes `file` if a previous run wrote it, so that a run that aborts leaves no stale results.
void remove_previous_junit(const std::filesystem::path& file);

}  // namespace kadr::compare
