#include "import/spine/atlas_region_extractor.h"

#include <algorithm>
#include <bit>
#include <format>
#include <ranges>

#include "core/parallel.h"
#include "image/read_image.h"
#include "import/spine/atlas.h"

namespace kadr::spine {
namespace {

/// The limit of the regions' total area, as a multiple of the pages' area. Polygon packing overlaps regions.
constexpr double kMaxOverlapRatio = 16;

assets::ImageAsset load_page_image(const Atlas& atlas, const AtlasPage& page, AssetLoader& assets) {
  try {
    return assets.load_image({page.image_file});
  } catch (const Error& error) {
    throw make_atlas_error(atlas.file, page.line_number,
                           std::format("cannot load the page {}: {}", quote_text(page.image_file.string()),
                                       error.get_diagnostic().message),
                           "put the image in the atlas's directory under that name, or export the atlas again");
  }
}

const AtlasRegion& get_region(const Atlas& atlas, const std::string& name, const SourceLocation& location) {
  if (const auto entry = atlas.regions.find(name); entry != atlas.regions.end()) return entry->second;
  throw location.make_error(
      std::format("{} has no region named {}", quote_text(atlas.file.filename().string()), quote_text(name)),
      R"(export the rig and its atlas together, or specify the matching atlas with --atlas or "atlas")");
}

void check_region(const Atlas& atlas, const AtlasRegion& region, PixelSize page_size) {
  const AtlasPage& page = atlas.pages[region.page_index];
  const auto quote_image_name = [&] { return quote_text(page.image_file.filename().string()); };
  if (page.size.get_area() != 0 && page.size != page_size) {
    throw make_atlas_error(atlas.file, page.line_number,
                           std::format("{} is {}x{}, but the atlas was packed for {}x{}", quote_image_name(),
                                       page_size.width, page_size.height, page.size.width, page.size.height));
  }
  if ((region.page_rect & PixelRect::from_size(page_size)) != region.page_rect) {
    throw make_atlas_error(atlas.file, region.line_number,
                           std::format("the region exceeds the bounds of {}", quote_image_name()));
  }
}

image::RgbaImage copy_unrotated_region(const AtlasRegion& region, const image::RgbaImage& page) {
  image::RgbaImage pixels = page.copy_region(region.page_rect);
  for (int i = 0; i < region.quarter_turn_count; ++i) pixels = pixels.rotate_clockwise();
  return pixels;
}

image::Bitmap<PremultipliedRgba> cast_to_premultiplied(const image::RgbaImage& pixels) {
  image::Bitmap<PremultipliedRgba> output(pixels.get_size());
  std::ranges::transform(pixels.get_pixels(), output.get_pixels().begin(),
                         [](Rgba pixel) { return std::bit_cast<PremultipliedRgba>(pixel); });
  return output;
}

}  // namespace

AtlasRegionExtractor::AtlasRegionExtractor(const Atlas& atlas, AssetLoader& assets)
    : atlas_(atlas), cache_(assets.get_cache()) {
  std::vector<assets::ImageRequest> requests;
  requests.reserve(atlas.pages.size());
  for (const AtlasPage& page : atlas.pages) requests.push_back({page.image_file});
  assets.prefetch_images(requests);
  for (const AtlasPage& page : atlas.pages) {
    pages_.push_back(load_page_image(atlas, page, assets));
    remaining_pixel_budget_ += kMaxOverlapRatio * static_cast<double>(pages_.back().size.get_area());
  }
  resolve_page_alpha();
}

void AtlasRegionExtractor::resolve_page_alpha() {
  // The decoder's conversion to sRGB assumes straight alpha, so a page with a profile is decoded again.
  std::vector<Bytes> profiled_files(pages_.size());
  std::vector<std::shared_ptr<const image::RgbaImage>> stored_pages(pages_.size());
  std::vector<std::shared_ptr<const image::RgbaImage>> undeclared_pages;
  for (auto&& [page, asset, content, stored_pixels] :
       std::views::zip(atlas_.pages, pages_, profiled_files, stored_pages)) {
    if (page.is_premultiplied == false) continue;
    stored_pixels = asset.pixels;
    if (Bytes bytes = asset.read_content(); image::needs_color_conversion(bytes, page.image_file)) {
      content = std::move(bytes);
      stored_pixels = cache_.get_or_create<image::RgbaImage>(asset.fingerprint.combine_with("stored atlas page"), [&] {
        return image::decode_image(content, page.image_file, image::ColorValues::stored);
      });
    }
    if (!page.is_premultiplied.has_value()) undeclared_pages.push_back(stored_pixels);
  }

  const bool is_detected_premultiplied = detect_premultiplied_alpha(undeclared_pages, atlas_.file);
  for (auto&& [page, asset, content, stored_pixels] :
       std::views::zip(atlas_.pages, pages_, profiled_files, stored_pages)) {
    is_premultiplied_.push_back(page.is_premultiplied.value_or(is_detected_premultiplied));
    if (!is_premultiplied_.back() || content.empty()) continue;
    asset.pixels = cache_.get_or_create<image::RgbaImage>(
        asset.fingerprint.combine_with("premultiplied atlas page"),
        [&] { return convert_premultiplied_to_srgb(*stored_pixels, content, page.image_file); });
  }
}

RegionHandle AtlasRegionExtractor::request_region(const std::string& name, const SourceLocation& location) {
  const AtlasRegion& region = get_region(atlas_, name, location);
  check_region(atlas_, region, pages_[region.page_index].size);
  const auto& [left, top, right, bottom] = region.page_rect;
  const Fingerprint cache_key = pages_[region.page_index].fingerprint.combine_with(
      std::format("atlas region {} {} {} {} {} {}", left, top, right, bottom, region.quarter_turn_count,
                  static_cast<bool>(is_premultiplied_[region.page_index])));
  const auto [entry, is_new] = texture_indices_.emplace(cache_key, requests_.size());
  if (is_new) {
    requests_.emplace_back(cache_key, &region);
    remaining_pixel_budget_ -= static_cast<double>(region.page_rect.get_size().get_area());
  }
  if (remaining_pixel_budget_ < 0) {
    throw Error({.file = atlas_.file,
                 .message = std::format("the total area of the regions exceeds {} times the area of the pages",
                                        kMaxOverlapRatio),
                 .fix = "export the atlas again"});
  }
  return {&region, entry->second};
}

std::vector<SharedTexture> AtlasRegionExtractor::extract_textures() const {
  std::vector<SharedTexture> textures(requests_.size());
  parallel_for(requests_.size(), [&](std::size_t i) {
    const auto& [cache_key, region] = requests_[i];
    const auto copy_straight = [&] { return copy_unrotated_region(*region, *pages_[region->page_index].pixels); };
    const auto copy_premultiplied = [&] { return cast_to_premultiplied(copy_straight()); };
    textures[i] = is_premultiplied_[region->page_index]
                      ? cache_.get_or_create<raster::Texture>(cache_key, copy_premultiplied)
                      : cache_.get_or_create<raster::Texture>(cache_key, copy_straight);
  });
  return textures;
}

}  // namespace kadr::spine
