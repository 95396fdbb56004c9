#include "sheet/sheet_files.h"

#include <algorithm>
#include <cassert>
#include <format>

#include "core/error.h"
#include "io/files.h"
#include "io/text_checksum.h"
#include "output/png_output.h"

namespace kadr::sheet {
namespace {

bool is_sheet_image(const std::filesystem::path& file) {
  return output::make_png_recognizer(image::PngKind::sheet)(file);
}

bool is_unedited_sheet_json(const std::filesystem::path& file) {
  return io::has_valid_checksum(file) && !list_sheet_json_files(file).empty();
}

}  // namespace

SheetFiles::SheetFiles(const std::filesystem::path& image_file, io::OverwritePolicy policy)
    : image_file_(image_file), policy_(std::move(policy)) {
  if (io::get_lowercase_extension(image_file) != ".png") {
    throw Error({.file = image_file,
                 .message = "the --output of a sheet must be a PNG file",
                 .fix = "specify a file name that ends in .png"});
  }
  previous_json_files_ = list_sheet_json_files(make_page_paths(0).json_file);
  require_writable(make_page_paths(0));
}

SheetIndex::Page SheetFiles::make_page_paths(std::size_t page_index) const {
  const std::string stem = image_file_.stem().string() + (page_index == 0 ? "" : std::format("-{}", page_index));
  const std::filesystem::path directory = image_file_.parent_path();
  return {directory / (stem + image_file_.extension().string()), directory / (stem + ".json")};
}

// The output fingerprint is not sufficient, because hero-1.png may be page 0 of another sheet.
bool SheetFiles::is_in_previous_sheet(const SheetIndex::Page& page) const {
  return std::ranges::contains(previous_json_files_, page.json_file);
}

void SheetFiles::require_writable(const SheetIndex::Page& page) const {
  const bool is_in_sheet = page.image_file == make_page_paths(0).image_file || is_in_previous_sheet(page);
  policy_.require_writable(page.image_file, [&](const auto& file) { return is_in_sheet && is_sheet_image(file); });
  // `commit_files` checks for edits, because that check can depend on the new content.
  policy_.require_writable(page.json_file,
                           [&](const auto& file) { return is_in_sheet && !list_sheet_json_files(file).empty(); });
}

void SheetFiles::stage_file(const std::filesystem::path& file, ByteSpan content) {
  io::AtomicFileWriter& writer = writers_.emplace_back(file);
  writer.write_bytes(content);
  writer.close_descriptor();
}

SheetIndex::Page SheetFiles::add_page(PixelSize size, ByteSpan png) {
  SheetIndex::Page page = make_page_paths(writers_.size());
  page.size = size;
  if (!writers_.empty()) require_writable(page);
  io::ensure_directory(page.image_file.parent_path());
  stage_file(page.image_file, image::add_png_kind(png, image::PngKind::sheet));
  return page;
}

void SheetFiles::commit_files(const SheetIndex& index) {
  assert(index.pages.size() == writers_.size());
  const std::vector<std::string> texts = format_sheet_json(index);
  std::vector<std::string> legacy_texts;
  for (std::size_t i = 0; i < texts.size(); ++i) {
    require_writable(index.pages[i]);  // A file may have been created during the render.
    policy_.require_writable(index.pages[i].json_file, [&](const std::filesystem::path& file) {
      if (io::has_valid_checksum(file)) return true;
      // A file from kadr 0.2.0 has no checksum, but overwriting it with the same values loses no data.
      if (legacy_texts.empty()) legacy_texts = format_legacy_sheet_json(index);
      return io::has_content(file, legacy_texts[i]);
    });
    stage_file(index.pages[i].json_file, view_as_bytes(texts[i]));
  }
  for (io::AtomicFileWriter& writer : writers_) writer.commit_file();

  for (std::size_t page_index = texts.size(); page_index < previous_json_files_.size(); ++page_index) {
    const SheetIndex::Page page = make_page_paths(page_index);
    // Removes both files of a page or neither, because an edited file is unusable without the other.
    if (is_in_previous_sheet(page) && policy_.is_removable(page.image_file, is_sheet_image) &&
        policy_.remove_output(page.json_file, is_unedited_sheet_json)) {
      io::remove_file_if_exists(page.image_file);
    }
  }
}

}  // namespace kadr::sheet
