#pragma once

#include <filesystem>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "load/load_context.h"
#include "load/sheet/cel_tracks.h"
#include "load/values.h"

namespace kadr::load {

/// The names that a "cel" track may refer to. An unnamed cel's name is its index.
struct CelNames {
  std::shared_ptr<NameTable> cels = std::make_shared<NameTable>("cel");
  std::map<std::string, CelTag, std::less<>> tags;
  std::optional<CelTag> default_tag;  ///< Plays if there is no "cel" track.
  std::optional<CelTag> untimed_tag;  ///< The default tag of a sheet without durations, if the layer gives "fps".
};

/// For a group, a skeleton layer or an imported slot, which have no cels.
const std::shared_ptr<const CelNames>& get_empty_cel_names();

/// A sprite without a mesh. Copies share the cels and their names.
struct NamedSprite {
  scene::Sprite sprite;
  std::shared_ptr<const CelNames> names;
  Bounds bounds;  ///< Of all cels, untrimmed.
};

/// Accumulates the cels of a `NamedSprite`.
struct SpriteBuilder {
  std::vector<scene::Cel> cels;
  CelNames names;
  Bounds bounds;

  /// Throws at `error_field` if `name` is a duplicate. `top_left` is the position of the untrimmed cel.
  void add_cel(const std::string& name, const JsonField& error_field, scene::Cel cel, PixelSize untrimmed_size,
               Vec2 top_left = {});
  /// Returns `name`, with the next cel's index appended if it is a duplicate. A list may repeat a name.
  std::string make_unique_name(std::string name) const;
  NamedSprite build_sprite() &&;
};

/// Reads "sprite", "cels", "mask", "color_key" and "filter". Equal cels are read once per scene, and
/// `context.caches` keeps them alive, so their addresses are valid as cache keys.
NamedSprite read_named_sprite(const MergedObject& fields, LoadContext& context);

/// The image file of one cel in a list, a map or a sequence.
struct CelFile {
  std::filesystem::path path;
  JsonField path_field;            ///< The location of errors in the file.
  std::optional<JsonField> entry;  ///< An object whose "mask" and "color_key" override the layer's.
};

/// Returns one texture for each of `files`; equal images share one. All files are verified and fingerprinted.
/// The textures are resident if they fit in the scene's budget for cel files, and deferred otherwise.
std::vector<SharedTexture> load_cel_textures(std::span<const CelFile> files, const MergedObject& layer,
                                             LoadContext& context);

/// Whether `cels` is `{"sheet": ...}` or `{"sequence": ...}`, rather than a map with a cel of that name.
bool is_cel_sheet(const JsonField& cels);
bool is_cel_sequence(const JsonField& cels);

// Each returns cels and tags, and ignores "fps". `layer` provides "mask" and "color_key".
NamedSprite read_sheet_cels(const JsonField& cels, const MergedObject& layer, LoadContext& context);
NamedSprite read_sequence_cels(const JsonField& cels, const MergedObject& layer, LoadContext& context);

}  // namespace kadr::load
