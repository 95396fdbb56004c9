#pragma once

#include <cstddef>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "assets/asset_loader.h"
#include "import/spine/atlas.h"
#include "import/spine/rig_builder.h"

namespace kadr::spine {

struct RegionHandle {
  const AtlasRegion* region;
  std::size_t texture_index;  ///< Into the result of `extract_textures`.
};

/// Copies each distinct atlas rectangle that a rig uses to a texture.
class AtlasRegionExtractor {
 public:
  /// Loads every page of `atlas`, which must outlive this object.
  AtlasRegionExtractor(const Atlas& atlas, AssetLoader& assets);

  /// Validates and queues the region `name`. Throws an error at `location` if the atlas does not have it.
  RegionHandle request_region(const std::string& name, const SourceLocation& location);

  /// The textures of the requested regions, with the packer's rotation undone.
  std::vector<SharedTexture> extract_textures() const;

 private:
  /// Fills `is_premultiplied_`, and corrects the colour conversion of premultiplied pages.
  void resolve_page_alpha();

  const Atlas& atlas_;
  assets::AssetCache& cache_;
  std::vector<assets::ImageAsset> pages_;
  std::vector<bool> is_premultiplied_;                                ///< One per page.
  std::map<Fingerprint, std::size_t> texture_indices_;                ///< By cache key.
  std::vector<std::pair<Fingerprint, const AtlasRegion*>> requests_;  ///< The cache key and region of each texture.
  double remaining_pixel_budget_ = 0;
};

}  // namespace kadr::spine
