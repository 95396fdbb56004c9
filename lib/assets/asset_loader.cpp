#include "assets/asset_loader.h"

#include <array>
#include <bit>
#include <cassert>
#include <fstream>
#include <limits>
#include <set>
#include <utility>

#include "core/limits.h"
#include "core/parallel.h"
#include "core/text.h"
#include "core/version.h"
#include "io/files.h"

namespace kadr::assets {
namespace {

/// Appends `type_tag` and then `value` in little-endian order.
void append_tagged_integer(char type_tag, std::uint64_t value, std::string& output) {
  std::array<char, 9> bytes{type_tag};
  for (std::size_t i = 1; i < bytes.size(); ++i, value >>= 8) bytes[i] = static_cast<char>(value);
  output.append(bytes.data(), bytes.size());
}

void append_tagged_string(std::string_view text, std::string& output) {
  append_tagged_integer('"', text.size(), output);
  output += text;
}

bool has_image_extension(std::string_view text) {
  const std::size_t dot_index = text.rfind('.');
  if (dot_index == std::string_view::npos) return false;
  const std::string extension = convert_to_lowercase(text.substr(dot_index));
  return extension == ".png" || extension == ".jpg" || extension == ".jpeg";
}

using ImagePathSet = std::set<std::pair<std::string_view, image::ColorValues>>;

void collect_image_paths(const io::JsonField& field, image::ColorValues values, ImagePathSet& paths) {
  // Cel files may not fit in memory, so `load_cel_textures` decides when to decode them.
  if (field.get_key() == "cels") return;
  if (field.get_key() == "mask") values = image::ColorValues::stored;
  if (field.is_string() && has_image_extension(field.get_string())) paths.emplace(field.get_string(), values);
  for (const io::JsonField& child : field.get_children()) collect_image_paths(child, values, paths);
}

/// Reads `file` in blocks, because long audio may not fit in memory.
Fingerprint compute_file_fingerprint(const std::filesystem::path& file) {
  std::ifstream stream(file, std::ios::binary);
  std::string block(1 << 18, '\0');
  Fingerprint fingerprint;
  while (stream.read(block.data(), std::ssize(block)).gcount() > 0) {
    fingerprint = fingerprint.combine_with(std::string_view(block).substr(0, stream.gcount()));
  }
  if (!stream.eof()) throw make_system_error(file, "read");
  return fingerprint;
}

Error make_changed_file_error(const std::filesystem::path& file) {
  return Error({.file = file,
                .message = "the file changed after the scene was loaded",
                .fix = "run the command again once the file is completely written"});
}

}  // namespace

Bytes ImageAsset::read_content() const {
  Bytes content = image::read_image_file(path);
  if (Fingerprint{}.combine_with(content) != fingerprint) throw make_changed_file_error(path);
  return content;
}

Error FieldLocation::make_error(std::string message, std::string fix) const {
  return Error({diagnostic_.file, diagnostic_.location, std::move(message), std::move(fix)});
}

Error FieldLocation::wrap_error(const Error& error) const {
  Diagnostic diagnostic = error.get_diagnostic();
  std::string fix = std::exchange(diagnostic.fix, {});
  return make_error(Error(std::move(diagnostic)).what(), std::move(fix));
}

Error add_error_location(const io::JsonField& field, const Error& error) {
  return FieldLocation(field).wrap_error(error);
}

std::size_t AssetLoader::register_input(const std::filesystem::path& file) {
  const auto iterator = input_indices_by_path_.find(file.native());
  if (iterator != input_indices_by_path_.end()) return iterator->second;
  if (accessed_paths_ != nullptr) accessed_paths_->push_back(file);
  io::require_file(file);
  // Relative paths inside `file` resolve against its directory, so a symbolic link to it is a distinct input.
  const std::filesystem::path canonical_path = canonical(absolute(file).parent_path()) / file.filename();
  const auto [entry, is_new] = input_indices_by_path_.try_emplace(canonical_path.native(), inputs_.size());
  if (is_new) inputs_.push_back({.path = file});
  return input_indices_by_path_[file.native()] = entry->second;
}

std::filesystem::path AssetLoader::resolve_file(const io::JsonField& field) {
  std::filesystem::path file = field.get_path();
  try {
    input_indices_by_node_[field.get_node_id()] = register_input(file);
  } catch (const Error& error) {
    throw add_error_location(field, error);
  }
  return file;
}

io::JsonField AssetLoader::load_json(const std::filesystem::path& file) {
  InputFile& input = inputs_[register_input(file)];
  if (!input.document) input.document = io::JsonDocument::read_from_file(file, {"layers", limits::kMaxLayerCount});
  return input.document->get_root();
}

std::string AssetLoader::load_text(const std::filesystem::path& file) {
  Fingerprint& fingerprint = inputs_[register_input(file)].content_fingerprint;
  std::string text = io::read_text_file(file);
  for (const std::string_view line : split_lines(text)) fingerprint = fingerprint.combine_with(line);
  return text;
}

ImageAsset AssetLoader::read_requested_image(const ImageRequest& request) const {
  ImageAsset asset{.path = request.path};
  const Bytes content = image::read_image_file(asset.path);
  asset.fingerprint = Fingerprint{}.combine_with(content);
  const Fingerprint cache_key =
      request.values == image::ColorValues::stored ? asset.fingerprint.combine_with("stored") : asset.fingerprint;
  if (request.probe_only) {
    asset.size = *cache_.get_or_create<PixelSize>(cache_key, [&] {
      const PixelSize size = image::verify_image(content, asset.path);
      // Throws for a colour profile that decoding would reject.
      if (request.values == image::ColorValues::srgb) image::needs_color_conversion(content, asset.path);
      return size;
    });
  } else {
    asset.pixels = cache_.get_or_create<image::RgbaImage>(
        cache_key, [&] { return image::decode_image(content, asset.path, request.values); });
    asset.size = asset.pixels->get_size();
  }
  return asset;
}

ImageAsset AssetLoader::load_image(const ImageRequest& request) {
  InputFile& input = inputs_[register_input(request.path)];
  std::optional<ImageAsset>& asset = images_[request];
  if (!asset) asset = read_requested_image(request);
  // Different requests read one file separately, but the fingerprint covers only one version of its content.
  if (std::exchange(input.is_image, true) && input.content_fingerprint != asset->fingerprint) {
    throw make_changed_file_error(asset->path);
  }
  input.content_fingerprint = asset->fingerprint;
  return *asset;
}

ImageAsset AssetLoader::load_image(const ImageRequest& request, const io::JsonField& path_field) {
  try {
    return load_image(request);
  } catch (const Error& error) {
    throw add_error_location(path_field, error);
  }
}

SharedTexture AssetLoader::load_texture(const ImageAsset& asset) {
  assert(asset.pixels != nullptr);
  return cache_.get_or_create<raster::Texture>(asset.fingerprint, [&]() -> auto& { return *asset.pixels; });
}

Fingerprint AssetLoader::track_file(const std::filesystem::path& file) {
  Fingerprint& fingerprint = inputs_[register_input(file)].content_fingerprint;
  if (fingerprint == Fingerprint{}) fingerprint = compute_file_fingerprint(file);
  return fingerprint;
}

void AssetLoader::prefetch_images(std::span<const ImageRequest> requests) {
  std::vector<decltype(images_)::iterator> new_entries;
  for (const ImageRequest& request : requests) {
    if (const auto [entry, is_new] = images_.try_emplace(request); is_new) new_entries.push_back(entry);
  }
  parallel_for(new_entries.size(), [&](std::size_t i) {
    try {
      new_entries[i]->second = read_requested_image(new_entries[i]->first);
    } catch (const Error&) {
      // `load_image` retries, and reports the error with the location of the path's field.
    }
  });
}

void AssetLoader::prefetch_images(const io::JsonField& root) {
  ImagePathSet paths;
  collect_image_paths(root, image::ColorValues::srgb, paths);
  std::vector<ImageRequest> requests;
  requests.reserve(paths.size());
  for (const auto& [path, values] : paths) requests.emplace_back(io::resolve_path(root.get_file(), path), values);
  prefetch_images(requests);
}

std::vector<std::filesystem::path> AssetLoader::get_input_paths() const {
  std::vector<std::filesystem::path> paths;
  paths.reserve(inputs_.size());
  for (const InputFile& input : inputs_) paths.push_back(input.path);
  return paths;
}

void AssetLoader::serialize_field(const io::JsonField& field, std::string& output) const {
  if (field.is_number()) {
    constexpr double kInfinity = std::numeric_limits<double>::infinity();
    append_tagged_integer('#', std::bit_cast<std::uint64_t>(field.get_number(-kInfinity, kInfinity)), output);
  } else if (field.is_string()) {
    if (const auto input = input_indices_by_node_.find(field.get_node_id()); input != input_indices_by_node_.end()) {
      append_tagged_integer('/', input->second, output);
    } else {
      append_tagged_string(field.get_string(), output);
    }
  } else if (field.is_array() || field.is_object()) {
    const std::vector<io::JsonField> children = field.get_children();
    append_tagged_integer(field.is_array() ? '[' : '{', children.size(), output);
    for (const io::JsonField& child : children) {
      if (field.is_object()) append_tagged_string(child.get_key(), output);
      serialize_field(child, output);
    }
  } else {
    output += field.is_null() ? 'n' : field.get_bool() ? 't' : 'f';
  }
}

std::string AssetLoader::serialize_field(const io::JsonField& field) const {
  std::string output;
  serialize_field(field, output);
  return output;
}

Fingerprint AssetLoader::compute_fingerprint() const {
  Fingerprint fingerprint = settings_fingerprint_.combine_with(get_version());
  for (const InputFile& input : inputs_) {
    fingerprint = fingerprint.combine_with(input.content_fingerprint)
                      .combine_with(input.document ? serialize_field(input.document->get_root()) : "");
  }
  return fingerprint;
}

}  // namespace kadr::assets
