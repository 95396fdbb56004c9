#include <format>

#include "compare/report/checksummed_markup.h"
#include "compare/report/formats.h"
#include "core/text.h"
#include "core/xml_escape.h"
#include "io/atomic_file_writer.h"

namespace kadr::compare {
namespace {

constexpr std::string_view kJunitPrefix = "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites name=\"kadr\"";
constexpr ChecksummedMarkup kJunitMarkup{"JUnit checksum", kJunitPrefix};

/// Returns the start tag of a test case, without its closing bracket.
std::string format_start_tag(const std::string& name) {
  const std::size_t slash_offset = name.rfind('/');
  return std::format(R"(    <testcase classname="{}" name="{}")",
                     escape_xml(slash_offset == std::string::npos ? "kadr" : name.substr(0, slash_offset)),
                     escape_xml(name));
}

std::string format_test_case(const FrameResult& frame, const std::string& accept_command) {
  const std::string start_tag = format_start_tag(frame.name);
  if (!is_failure(frame.status)) return start_tag + "/>\n";

  // GitLab shows only the element's text, and other tools only its "message" attribute.
  const std::string message = escape_xml(frame.name + ' ' + describe_failure({&frame, 1}));
  std::string details = message;
  for (const std::string& error : frame.errors) {
    for (const std::string_view line : split_lines(error)) details += '\n' + escape_xml(line);
  }
  if (!accept_command.empty()) details += "\nto accept: " + escape_xml(accept_command);
  return std::format("{0}>\n      <{1} type=\"{2}\" message=\"{3}\">{4}</{1}>\n    </testcase>\n", start_tag,
                     frame.status == ComparisonStatus::error ? "error" : "failure", get_status_name(frame.status),
                     message, details);
}

std::string format_junit(const ComparisonResult& result) {
  const std::ptrdiff_t error_count = result.count_frames(ComparisonStatus::error);
  const std::size_t skipped_count = result.uncompared_files.size();
  const std::string counts =
      std::format(R"(tests="{}" failures="{}" errors="{}")", result.frames.size() + skipped_count,
                  result.count_failures() - error_count, error_count);
  std::string xml =
      std::format("{0} {1}>\n  <testsuite name=\"kadr\" {1} skipped=\"{2}\">\n", kJunitPrefix, counts, skipped_count);
  for (const FrameResult& frame : result.frames) xml += format_test_case(frame, result.accept_command);
  for (const UncomparedFile& file : result.uncompared_files) {
    xml += std::format("{}>\n      <skipped message=\"{}\"/>\n    </testcase>\n", format_start_tag(file.name),
                       escape_xml(describe_uncompared_file(file)));
  }
  return kJunitMarkup.add_checksum(xml += "  </testsuite>\n</testsuites>\n");
}

}  // namespace

void require_writable_junit(const std::filesystem::path& file, const io::OverwritePolicy& policy) {
  // Overwriting an empty file, such as one from mktemp, loses no data.
  policy.require_writable(file, [](const auto& path) { return kJunitMarkup(path) || io::has_content(path, ""); });
}

void write_junit(const std::filesystem::path& file, const ComparisonResult& result, const io::OverwritePolicy& policy) {
  require_writable_junit(file, policy);
  io::ensure_directory(file.parent_path());
  io::write_file(file, view_as_bytes(format_junit(result)));
}

void remove_previous_junit(const std::filesystem::path& file) {
  io::OverwritePolicy().remove_output(file, kJunitMarkup);
}

}  // namespace kadr::compare
