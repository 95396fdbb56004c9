#include <algorithm>
#include <format>
#include <memory>
#include <utility>

#include "core/parallel.h"
#include "import/spine/atlas_region_extractor.h"
#include "import/spine/build_state.h"

namespace kadr::spine {
namespace {

/// The mesh of the attachment at `index` or of its link source. Null for a region attachment.
const MeshData* find_mesh(const SpineDocument& document, std::size_t index) {
  const auto* link = std::get_if<LinkedMeshData>(&document.attachments[index].geometry);
  return std::get_if<MeshData>(&document.attachments[link != nullptr ? link->source_index : index].geometry);
}

std::vector<RegionHandle> request_regions(const ImageData& image, const SourceLocation& location,
                                          AtlasRegionExtractor& extractor) {
  if (!image.sequence) return {extractor.request_region(image.region_name, location)};
  std::vector<RegionHandle> handles;
  for (int i = 0; i < image.sequence->image_count; ++i) {
    const std::string name = std::format("{}{:0{}}", image.region_name, image.sequence->first_number + i,
                                         std::max(image.sequence->digit_count, 1));
    handles.push_back(extractor.request_region(name, location));
  }
  return handles;
}

scene::Cel build_cel(const SpineDocument& document, std::size_t attachment_index, const AtlasRegion& region,
                     const SharedTexture& texture) {
  const Vec2 image_size{1.0 * region.untrimmed_size.width, 1.0 * region.untrimmed_size.height};
  const Vec2 trim_offset{1.0 * region.trimmed_rect.left, 1.0 * region.trimmed_rect.top};
  const MeshData* mesh = find_mesh(document, attachment_index);
  if (mesh == nullptr) {
    const Vec2 size = std::get<RegionData>(document.attachments[attachment_index].geometry).size;
    const Affine scaling = Affine::make_scaling({size.x / image_size.x, size.y / image_size.y});
    return {.texture = texture, .to_sprite = scaling * Affine::make_translation(trim_offset - image_size / 2)};
  }
  std::vector<Vec2> texels = mesh->uvs;
  for (Vec2& texel : texels) texel = Vec2{texel.x * image_size.x, texel.y * image_size.y} - trim_offset;
  return {.texture = texture,
          .mesh = std::make_shared<raster::TexturedMesh>(texture, std::move(texels), mesh->triangles)};
}

}  // namespace

void build_sprites(const Atlas& atlas, BuildState& state) {
  AtlasRegionExtractor extractor(atlas, state.context.assets);
  motion::Skeleton& skeleton = state.rig.skeleton;
  std::vector<scene::Sprite>& sprites = state.rig.sprites;
  std::vector<std::vector<RegionHandle>> handles(sprites.size());
  for (std::size_t i = 0; i < sprites.size(); ++i) {
    const auto& [location, slot_index, geometry, image] = state.document.attachments[i];
    if (!image) continue;
    handles[i] = request_regions(*image, location, extractor);
    const MeshData* mesh = find_mesh(state.document, i);
    const std::size_t items_per_cel = 1 + (mesh != nullptr ? mesh->uvs.size() + mesh->triangles.size() : 0);
    state.count_generated_items(location, static_cast<double>(handles[i].size() * items_per_cel));
    sprites[i].color = image->color;
    if (atlas.pages[handles[i][0].region->page_index].uses_nearest_filter) sprites[i].filter = raster::Filter::nearest;
    if (!image->sequence) continue;
    skeleton.attachments[i].sequence = static_cast<int>(skeleton.rest_pose.sequences.size());
    skeleton.attachments[i].default_cel = std::min(image->sequence->setup_index, image->sequence->image_count - 1);
    skeleton.rest_pose.sequences.push_back(motion::kNone);
  }

  const std::vector<SharedTexture> textures = extractor.extract_textures();
  parallel_for(sprites.size(), [&](std::size_t i) {
    std::vector<scene::Cel> cels;
    for (const auto& [region, texture_index] : handles[i]) {
      cels.push_back(build_cel(state.document, i, *region, textures[texture_index]));
    }
    if (!cels.empty()) sprites[i].cels = scene::CelList(std::move(cels));
  });
}

}  // namespace kadr::spine
