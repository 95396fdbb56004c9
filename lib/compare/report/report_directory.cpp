#include "compare/report/report_directory.h"

#include <unistd.h>

#include <algorithm>
#include <cctype>
#include <format>
#include <vector>

#include "compare/directory_listing.h"
#include "compare/report/checksummed_markup.h"
#include "core/embedded_file.h"
#include "image/png_chunks.h"
#include "io/atomic_file_writer.h"

namespace kadr::compare {

std::span<const EmbeddedFile> get_report_page_files();

namespace {

constexpr ChecksummedMarkup kReportPageMarkup{"report checksum", "<!DOCTYPE html>\n<!-- kadr report"};

Fingerprint make_report_fingerprint() { return Fingerprint().combine_with(std::string_view("kadr report image")); }

bool has_report_image_name(const std::string& name) {
  return name.ends_with(".expected.png") || name.ends_with(".actual.png") || name.ends_with(".diff.png");
}

/// Copies the critical chunks and tRNS, and adds the report fingerprint. Without a colour profile, a browser displays
/// the compared values.
Bytes make_report_image(ByteSpan png) {
  Bytes content(image::kPngSignature.begin(), image::kPngSignature.end());
  content.reserve(png.size() + 64);
  ByteSpan remainder = png.subspan(content.size());
  for (std::string_view type; type != "IEND";) {
    const ByteSpan chunk = remainder.first(12 + load_big_endian_32(remainder.data()));
    type = view_as_text(chunk.subspan(4, 4));
    if (type[0] <= 'Z' || type == "tRNS") content.append_range(chunk);
    if (type == "IHDR") image::append_png_fingerprint(content, make_report_fingerprint());
    remainder = remainder.subspan(chunk.size());
  }
  return content;
}

/// Returns the end of `frame_name` without its extension, in characters that are valid in any URL or file name.
std::string make_portable_stem(std::string_view frame_name) {
  constexpr std::size_t kMaxLength = 80;
  frame_name = frame_name.substr(0, frame_name.rfind('.'));
  std::string stem(frame_name.substr(frame_name.size() - std::min(frame_name.size(), kMaxLength)));
  std::ranges::replace_if(
      stem, [](unsigned char byte) { return byte > 127 || !(std::isalnum(byte) || byte == '_'); }, '-');
  return stem;
}

/// Escapes each "<", which occurs only inside strings, so that `json` cannot close its script element.
std::string escape_script_json(std::string_view json) {
  std::string text;
  for (const char& character : json) text += character == '<' ? "\\u003c" : std::string_view(&character, 1);
  return text;
}

/// Returns index.html with {{comparison}} replaced by `comparison_json`, and every other {{NAME}} by that file.
std::string expand_page_template(std::string_view comparison_json) {
  std::string_view remainder = get_embedded_content(get_report_page_files(), "index.html");
  std::string page;
  for (std::size_t start = remainder.find("{{"); start != std::string_view::npos; start = remainder.find("{{")) {
    const std::size_t end = remainder.find("}}", start);
    const std::string_view name = remainder.substr(start + 2, end - start - 2);
    page += remainder.substr(0, start);
    page += name == "comparison" ? escape_script_json(comparison_json)
                                 : get_embedded_content(get_report_page_files(), name);
    remainder.remove_prefix(end + 2);
  }
  return page += remainder;
}

}  // namespace

bool is_report_page(const std::filesystem::path& file) {
  return file.filename() == "index.html" && kReportPageMarkup(file);
}

bool is_report_image(const std::filesystem::path& file) {
  return image::read_png_fingerprint(file) == make_report_fingerprint();
}

void ReportDirectory::remove_previous_report() const {
  const std::filesystem::path image_directory = directory_ / kReportImageDirectory;
  const auto is_report_file = [](const std::filesystem::path& file) {
    return is_report_image(file) || is_report_page(file) || io::AtomicFileWriter::parse_final_path(file).has_value();
  };
  std::vector<std::filesystem::path> files{page_file_};
  if (std::error_code ignored_error; is_directory(image_directory, ignored_error)) {
    for (const std::filesystem::path& file : open_directory(image_directory)) {
      if (has_report_image_name(file) || is_report_file(file)) files.push_back(file);
    }
  }
  // Without a previous report, a passing run writes nothing, so an existing file is not yet a conflict.
  if (std::ranges::none_of(files, is_report_file)) return;
  for (const std::filesystem::path& file : files) policy_.require_writable(file, is_report_file);
  for (const std::filesystem::path& file : files) policy_.remove_output(file, is_report_file);
  ::rmdir(image_directory.c_str());  // Has no effect if other files remain.
}

std::string ReportDirectory::write_image(std::size_t result_index, std::string_view frame_name, std::string_view role,
                                         ByteSpan png) const {
  std::string relative_path =
      std::format("{}/{:04}-{}.{}.png", kReportImageDirectory, result_index, make_portable_stem(frame_name), role);
  policy_.require_writable(page_file_, is_report_page);
  policy_.require_writable(directory_ / relative_path, is_report_image);
  io::ensure_directory(directory_ / kReportImageDirectory);
  io::write_file(directory_ / relative_path, make_report_image(png));
  return relative_path;
}

std::filesystem::path ReportDirectory::write_page(std::string_view comparison_json) const {
  policy_.require_writable(page_file_, is_report_page);
  io::ensure_directory(directory_);
  io::write_file(page_file_, view_as_bytes(kReportPageMarkup.add_checksum(expand_page_template(comparison_json))));
  return page_file_;
}

}  // namespace kadr::compare
