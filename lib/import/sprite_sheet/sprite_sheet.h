#pragma once

#include <array>
#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "io/json.h"

namespace kadr::sprite_sheet {

struct SheetPage {
  std::filesystem::path image_path;
};

using SheetTriangle = std::array<Vec2, 3>;

struct SheetCel {
  std::string name;
  std::size_t page_index = 0;
  PixelRect atlas_region;   ///< In page pixels.
  bool is_rotated = false;  ///< The region is stored rotated 90 degrees clockwise.
  Vec2 trim_offset;         ///< The region's position in the untrimmed cel.
  PixelSize untrimmed_size;
  std::optional<double> duration_seconds;
  std::optional<Vec2> anchor;  ///< In untrimmed pixels.
  /// The polygon of a tightly packed region, in page pixels. If not empty, pixels outside it belong to other cels.
  std::vector<SheetTriangle> triangles;
};

/// An Aseprite tag or a TexturePacker animation, with its direction and repeat count expanded to a cel list.
struct SheetAnimation {
  std::string name;
  std::vector<std::size_t> cel_indices;
  bool is_looping = true;
  std::optional<Diagnostic> error;  ///< Why `cel_indices` is empty. Reported only if the animation is played.
};

struct SpriteSheet {
  std::vector<SheetPage> pages;
  std::vector<SheetCel> cels;               ///< In file order, or in export order if an Aseprite sheet was sorted.
  std::vector<std::size_t> playback_order;  ///< A permutation of the indices of `cels`.
  std::vector<SheetAnimation> animations;
};

/// The caller's file access. `field` is the JSON value that refers to the file.
struct SheetFileReader {
  /// The document outlives the call to `read_sprite_sheet`.
  std::function<io::JsonField(const io::JsonField& field)> read_json;
  std::function<PixelSize(const std::filesystem::path& path, const io::JsonField& field)> read_image_size;
  std::function<bool(const std::filesystem::path& path)> check_exists;
};

/// Reads the Aseprite or TexturePacker JSON (hash or array) that `path_field` refers to, including all its pages.
SpriteSheet read_sprite_sheet(const io::JsonField& path_field, const SheetFileReader& files);

/// Returns a description of the unsupported sheet format that the extension of `path` denotes.
std::optional<std::string_view> find_unsupported_sheet_format(const std::filesystem::path& path);

}  // namespace kadr::sprite_sheet
