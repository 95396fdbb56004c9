#pragma once

#include <filesystem>
#include <vector>

#include "io/atomic_file_writer.h"
#include "io/overwrite_policy.h"
#include "sheet/sheet_index.h"

namespace kadr::sheet {

/// Writes the pages of a sheet to temporary files, and renames them only after all are complete.
class SheetFiles {
 public:
  /// `image_file` is the image of page 0. Throws unless `policy` permits writing that page.
  SheetFiles(const std::filesystem::path& image_file, io::OverwritePolicy policy);

  SheetIndex::Page add_page(PixelSize size, ByteSpan png);

  /// Writes the JSON files, renames all files, and removes the surplus pages of the previous sheet.
  void commit_files(const SheetIndex& index);

 private:
  SheetIndex::Page make_page_paths(std::size_t page_index) const;
  bool is_in_previous_sheet(const SheetIndex::Page& page) const;
  void require_writable(const SheetIndex::Page& page) const;
  void stage_file(const std::filesystem::path& file, ByteSpan content);

  std::filesystem::path image_file_;
  io::OverwritePolicy policy_;
  std::vector<std::filesystem::path> previous_json_files_;
  std::vector<io::AtomicFileWriter> writers_;
};

}  // namespace kadr::sheet
