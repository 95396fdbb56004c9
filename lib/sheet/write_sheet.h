#pragma once

#include <filesystem>
#include <span>

#include "core/progress.h"
#include "output/compression.h"
#include "scene/scene.h"
#include "sheet/sheet_index.h"

namespace kadr::sheet {

struct SheetOptions {
  int max_page_size = 4096;  ///< The maximum width and height of a page, in pixels.
  int padding = 2;           ///< The transparent pixels between regions.
  int extrude = 1;           ///< The width of the border that repeats each region's edge pixels.
  output::Compression compression = output::Compression::fast;
  bool force = false;
  ProgressObserver* progress = nullptr;
};

/// Packs each of `scenes` as one animation into `image_file` (NAME.png) and NAME.json, and further pages into
/// NAME-1.png, NAME-1.json and so on. No file is replaced until all are written. Holds the pixels of about one page
/// in memory, regardless of the frame count.
SheetIndex write_sheet(std::span<const scene::Scene> scenes, const std::filesystem::path& image_file,
                       const SheetOptions& options);

}  // namespace kadr::sheet
