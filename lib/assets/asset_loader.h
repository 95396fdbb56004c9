#pragma once

#include <compare>
#include <filesystem>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "assets/asset_cache.h"
#include "core/bytes.h"
#include "core/error.h"
#include "core/fingerprint.h"
#include "image/bitmap.h"
#include "image/read_image.h"
#include "io/json.h"

namespace kadr::assets {

using SharedTexture = std::shared_ptr<const raster::Texture>;

/// An image file's state at load time.
struct ImageAsset {
  std::filesystem::path path;
  Fingerprint fingerprint;  ///< Hashes the file's content. The cache keys of its textures derive from it.
  PixelSize size;
  std::shared_ptr<const image::RgbaImage> pixels;  ///< Null only for `ImageRequest::probe_only`.

  /// Rereads the file, and throws if its content no longer matches `fingerprint`. Thread-safe.
  Bytes read_content() const;
};

/// The location of a JSON field, for errors that are thrown after its document is destroyed.
class FieldLocation {
 public:
  explicit FieldLocation(const io::JsonField& field) : diagnostic_(field.make_error({}).get_diagnostic()) {}

  Error make_error(std::string message, std::string fix) const;
  /// Returns `error` prefixed with this location.
  Error wrap_error(const Error& error) const;

 private:
  Diagnostic diagnostic_;
};

/// Returns `error` prefixed with the location of `field`, as for a corrupt file whose path is in `field`.
Error add_error_location(const io::JsonField& field, const Error& error);

struct ImageRequest {
  std::string path;
  image::ColorValues values = image::ColorValues::srgb;
  bool probe_only = false;  ///< Fingerprint the file and validate its structure and profile, but return no pixels.
  friend auto operator<=>(const ImageRequest&, const ImageRequest&) = default;
};

/// Reads the input files of one load, and records each in the input list and the fingerprint. Not thread-safe.
class AssetLoader {
 public:
  /// If `accessed_paths` is not null, it receives every path that is opened or looked up, whether or not it exists.
  explicit AssetLoader(AssetCache& cache, std::vector<std::filesystem::path>* accessed_paths = nullptr)
      : cache_(cache), accessed_paths_(accessed_paths) {}

  AssetCache& get_cache() { return cache_; }

  /// Returns the path in `field`, which must be an existing file. The path string is excluded from the fingerprint.
  std::filesystem::path resolve_file(const io::JsonField& field);

  /// The result is valid for the lifetime of this loader.
  io::JsonField load_json(const std::filesystem::path& file);
  std::string load_text(const std::filesystem::path& file);
  ImageAsset load_image(const ImageRequest& request);
  /// Errors are prefixed with the location of `path_field`.
  ImageAsset load_image(const ImageRequest& request, const io::JsonField& path_field);
  ImageAsset load_image_field(const io::JsonField& path_field) {
    return load_image({resolve_file(path_field)}, path_field);
  }
  /// Returns the texture of the whole, unmodified image. `asset.pixels` is not null.
  SharedTexture load_texture(const ImageAsset& asset);

  /// Records a file that the caller opens itself, such as audio, and returns the fingerprint of its content.
  Fingerprint track_file(const std::filesystem::path& file);
  /// Records, for `--watch`, a missing file whose creation would change the scene.
  void track_missing_file(const std::filesystem::path& file) {
    if (accessed_paths_ != nullptr) accessed_paths_->push_back(file);
  }
  /// Adds any other value that affects pixels to the fingerprint.
  void track_setting(std::string_view setting) { settings_fingerprint_ = settings_fingerprint_.combine_with(setting); }

  /// Reads images in parallel, ahead of `load_image`, which reports any errors.
  void prefetch_images(std::span<const ImageRequest> requests);
  /// Prefetches every string under `root` that has an image extension, except those under "cels".
  void prefetch_images(const io::JsonField& root);

  /// Returns a string that is equal only for equal values. Paths passed to `resolve_file` compare by file identity.
  std::string serialize_field(const io::JsonField& field) const;

  std::vector<std::filesystem::path> get_input_paths() const;
  /// Hashes kadr's version and everything recorded so far. JSON is hashed by value, so formatting is ignored.
  Fingerprint compute_fingerprint() const;

 private:
  struct InputFile {
    std::filesystem::path path;
    Fingerprint content_fingerprint;
    std::optional<io::JsonDocument> document;
    bool is_image = false;
  };

  /// Returns the index of `file` in `inputs_`, adding it on first use.
  std::size_t register_input(const std::filesystem::path& file);
  ImageAsset read_requested_image(const ImageRequest& request) const;
  void serialize_field(const io::JsonField& field, std::string& output) const;

  AssetCache& cache_;
  std::vector<std::filesystem::path>* accessed_paths_;
  std::vector<InputFile> inputs_;                             ///< In order of first use.
  std::map<std::string, std::size_t> input_indices_by_path_;  ///< By each requested path and each canonical path.
  std::map<const void*, std::size_t> input_indices_by_node_;  ///< By each JSON string passed to `resolve_file`.
  std::map<ImageRequest, std::optional<ImageAsset>> images_;  ///< No value if the prefetch failed.
  Fingerprint settings_fingerprint_;
};

}  // namespace kadr::assets
