#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "core/geometry.h"

namespace kadr::sheet {

/// The content of a sheet's JSON files.
struct SheetIndex {
  struct Page {
    std::filesystem::path image_file;
    std::filesystem::path json_file;
    PixelSize size;
  };
  /// Frames with equal pixels use the same region.
  struct AtlasRegion {
    std::size_t page_index = 0;
    PixelRect bounds;  ///< Excludes the extruded border.
  };
  struct Frame {
    std::string name;
    std::size_t region_index = 0;
    PixelRect trimmed_bounds;  ///< Within `frame_size`.
    double duration_milliseconds = 0;
  };
  struct Animation {
    std::string name;
    std::size_t first_frame_index = 0;
    std::size_t frame_count = 0;
  };

  PixelSize frame_size;  ///< Untrimmed, and the same for every animation.
  Vec2 origin;
  std::vector<Page> pages;
  std::vector<AtlasRegion> regions;
  std::vector<Frame> frames;
  std::vector<Animation> animations;
};

/// Returns one text per page, in TexturePacker's hash format. The first also lists the animations and the other pages.
std::vector<std::string> format_sheet_json(const SheetIndex& index);

/// Likewise, in the format of kadr 0.2.0, which has no checksum.
std::vector<std::string> format_legacy_sheet_json(const SheetIndex& index);

/// Returns `json_file` followed by the JSON files of the pages that it lists, or nothing if kadr did not write it.
std::vector<std::filesystem::path> list_sheet_json_files(const std::filesystem::path& json_file);

}  // namespace kadr::sheet
