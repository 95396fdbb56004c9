#include <algorithm>
#include <exception>

#include "core/parallel.h"
#include "load/cels.h"
#include "load/load_caches.h"
#include "load/masked_image.h"

namespace kadr::load {
namespace {

constexpr std::size_t kMaxResidentCelBytes = std::size_t{32} << 20;

/// Decodes one cel. It may be called after loading, on any thread.
struct CelDecoder {
  MaskedImage image;
  assets::FieldLocation location;

  image::RgbaImage operator()() const {
    try {
      return image.decode_pixels();
    } catch (const Error& error) {
      // An error in the mask already has a location in the JSON file.
      if (!error.get_diagnostic().location.empty()) throw;
      throw location.wrap_error(error);
    }
  }
};

std::optional<JsonField> find_entry_mask(const CelFile& file) {
  return file.entry ? file.entry->find_member("mask") : std::nullopt;
}

std::vector<CelDecoder> probe_cel_files(std::span<const CelFile> files, const MergedObject& layer,
                                        AssetLoader& assets) {
  std::vector<assets::ImageRequest> requests;
  for (const CelFile& file : files) {
    requests.push_back({.path = file.path, .probe_only = true});
    if (const auto mask = find_entry_mask(file)) {
      requests.push_back({get_mask_path_field(*mask).get_path(), image::ColorValues::stored, /*probe_only=*/true});
    }
  }
  assets.prefetch_images(requests);

  std::vector<CelDecoder> decoders;
  decoders.reserve(files.size());
  for (const CelFile& file : files) {
    const MergedObject fields = file.entry ? layer.copy_with_override(*file.entry) : layer;
    // The layer's mask is shared by all cels and stays decoded. An entry's mask is decoded with its cel.
    const bool defer_mask = find_entry_mask(file).has_value();
    decoders.push_back(
        {{assets.load_image({.path = file.path, .probe_only = true}, file.path_field), fields, assets, defer_mask},
         assets::FieldLocation(file.path_field)});
  }
  return decoders;
}

/// Decodes in parallel. Of several errors, the one with the lowest index is thrown.
void load_resident_textures(std::span<const CelDecoder* const> decoders, LoadContext& context) {
  std::vector<std::exception_ptr> errors(decoders.size());
  parallel_for(decoders.size(), [&](std::size_t i) {
    const CelDecoder& decoder = *decoders[i];
    const Fingerprint& cache_key = decoder.image.get_cache_key();
    try {
      context.caches.cel_file_textures.at(cache_key) =
          context.assets.get_cache().get_or_create<raster::Texture>(cache_key, decoder);
    } catch (const Error&) {
      errors[i] = std::current_exception();
    }
  });
  for (const std::exception_ptr& error : errors) {
    if (error) std::rethrow_exception(error);
  }
}

void create_deferred_textures(std::span<const CelDecoder* const> decoders, LoadContext& context) {
  // Not stored in the `AssetCache`: a decoder reads one path, whose content may differ in a later load.
  auto& textures = context.caches.cel_file_textures;
  for (const CelDecoder* decoder : decoders) {
    textures.at(decoder->image.get_cache_key()) = std::make_shared<const raster::Texture>(
        decoder->image.get_size(), *decoder, context.assets.get_cache().get_texture_cache());
  }
  // Decoding the first masked cel reports an inverted mask before any frame is written.
  const auto first_masked = std::ranges::find_if(decoders, [](auto* decoder) { return decoder->image.has_mask(); });
  if (first_masked != decoders.end()) textures.at((*first_masked)->image.get_cache_key())->pin_texels();
}

}  // namespace

std::vector<SharedTexture> load_cel_textures(std::span<const CelFile> files, const MergedObject& layer,
                                             LoadContext& context) {
  const std::vector<CelDecoder> decoders = probe_cel_files(files, layer, context.assets);
  LoadCaches& caches = context.caches;
  std::vector<const CelDecoder*> new_decoders;
  std::size_t new_bytes = 0;
  for (const CelDecoder& decoder : decoders) {
    if (!caches.cel_file_textures.try_emplace(decoder.image.get_cache_key()).second) continue;
    new_decoders.push_back(&decoder);
    new_bytes += raster::TextureLevel::estimate_bytes(decoder.image.get_size());
  }
  if (caches.resident_cel_bytes + new_bytes <= kMaxResidentCelBytes) {
    caches.resident_cel_bytes += new_bytes;
    load_resident_textures(new_decoders, context);
  } else {
    create_deferred_textures(new_decoders, context);
  }

  std::vector<SharedTexture> textures;
  textures.reserve(decoders.size());
  for (const auto& [image, location] : decoders) textures.push_back(caches.cel_file_textures.at(image.get_cache_key()));
  return textures;
}

}  // namespace kadr::load
