#pragma once

#include <cstddef>
#include <filesystem>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/bytes.h"
#include "core/error.h"
#include "core/geometry.h"
#include "image/bitmap.h"

namespace kadr::spine {

struct AtlasPage {
  std::filesystem::path image_file;
  PixelSize size;                        ///< Zero if the atlas does not specify it.
  std::optional<bool> is_premultiplied;  ///< Empty if it must be detected from the pixels.
  bool uses_nearest_filter = false;      ///< For magnification.
  int line_number = 0;
};

/// One image on a page. The packer may have trimmed its transparent margins and rotated it.
struct AtlasRegion {
  std::size_t page_index = 0;
  PixelRect page_rect;
  int quarter_turn_count = 0;  ///< Counter-clockwise.
  PixelSize untrimmed_size;
  PixelRect trimmed_rect;  ///< Relative to the top left corner of the untrimmed image.
  int line_number = 0;
};

struct Atlas {
  std::filesystem::path file;
  std::vector<AtlasPage> pages;
  std::map<std::string, AtlasRegion, std::less<>> regions;
};

/// Parses the 3.8 and 4.x formats. `file` is used in errors and as the base of the pages' paths.
Atlas parse_atlas(std::string_view text, const std::filesystem::path& file);

/// Returns the atlas in the directory of `rig_file` that matches its name, or else the only one there, or throws.
std::filesystem::path find_atlas(const std::filesystem::path& rig_file);

Error make_atlas_error(const std::filesystem::path& file, int line_number, std::string message,
                       std::string fix = "export the atlas again");

/// Whether the name of an atlas has "pma" as a word, as in "hero-pma.atlas" but not "hero-no-pma.atlas".
bool has_pma_name(const std::filesystem::path& atlas_file);

/// Whether the `pages` of an atlas that does not record it are premultiplied. No colour channel may exceed
/// alpha; since that also holds for dark straight images, either `atlas_file` must have a "pma" name or
/// colour must be proportional to alpha across soft edges.
bool detect_premultiplied_alpha(std::span<const std::shared_ptr<const image::RgbaImage>> pages,
                                const std::filesystem::path& atlas_file);

/// Converts a premultiplied `page`, with the stored values of the image file `content`, to sRGB.
image::RgbaImage convert_premultiplied_to_srgb(image::RgbaImage page, ByteSpan content,
                                               const std::filesystem::path& file);

}  // namespace kadr::spine
