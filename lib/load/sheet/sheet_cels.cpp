#include <algorithm>
#include <cassert>
#include <cmath>
#include <cstddef>
#include <format>
#include <limits>
#include <map>
#include <tuple>
#include <utility>

#include "import/sprite_sheet/sprite_sheet.h"
#include "io/files.h"
#include "load/cels.h"
#include "load/load_caches.h"
#include "load/masked_image.h"
#include "raster/texture.h"

namespace kadr::load {
namespace {

using sprite_sheet::SheetAnimation;
using sprite_sheet::SheetTriangle;
using sprite_sheet::SpriteSheet;

/// Returns the half-open range of the pixels in [begin, end) whose centres are in [min, max].
std::pair<int, int> find_covered_pixels(double min, double max, int begin, int end) {
  return {static_cast<int>(std::clamp<double>(std::ceil(min - 0.5), begin, end)),
          static_cast<int>(std::clamp<double>(std::floor(max + 0.5), begin, end))};
}

/// Copies the texels of `source` whose centres are inside or on `triangle` to `output`. Both images cover
/// `page_rect`, and `triangle` is in page pixels. Returns the cost: rows scanned plus texels copied.
std::size_t copy_triangle_texels(const raster::Texture& source, const PixelRect& page_rect,
                                 const SheetTriangle& triangle, image::Bitmap<PremultipliedRgba>& output) {
  assert(source.get_size() == page_rect.get_size() && output.get_size() == page_rect.get_size());
  // Triangles that share an edge then compute identical crossings for it, which leaves no gap.
  SheetTriangle vertices = triangle;
  std::ranges::sort(vertices, {}, &Vec2::y);
  const auto [top, bottom] = find_covered_pixels(vertices[0].y, vertices[2].y, page_rect.top, page_rect.bottom);
  std::size_t cost = 0;
  for (int y = top; y < bottom; ++y, ++cost) {
    const double center_y = y + 0.5;
    double min_x = std::numeric_limits<double>::infinity();
    double max_x = -min_x;
    for (const auto& [upper_index, lower_index] : {std::pair{0, 1}, {1, 2}, {0, 2}}) {
      const Vec2 upper = vertices[upper_index];
      const Vec2 lower = vertices[lower_index];
      if (upper.y == lower.y || center_y < upper.y || center_y > lower.y) continue;
      const double crossing_x = upper.x + (lower.x - upper.x) * (center_y - upper.y) / (lower.y - upper.y);
      min_x = std::min(min_x, crossing_x);
      max_x = std::max(max_x, crossing_x);
    }
    const auto [left, right] = find_covered_pixels(min_x, max_x, page_rect.left, page_rect.right);
    const int row = y - page_rect.top;
    for (int column = left - page_rect.left; column < right - page_rect.left; ++column, ++cost) {
      output.get_pixel(column, row) = source.get_texel(column, row);
    }
  }
  return cost;
}

/// The maximum ratio of extracted pixels to page pixels. Regions may overlap, so this bounds their memory.
constexpr std::size_t kMaxRegionAreaRatio = 16;

SharedTexture rotate_counterclockwise(const raster::Texture& texture) {
  image::Bitmap<PremultipliedRgba> output({texture.get_size().height, texture.get_size().width});
  for (int y = 0; y < output.get_height(); ++y) {
    const int source_x = output.get_height() - 1 - y;
    for (int x = 0; x < output.get_width(); ++x) output.get_pixel(x, y) = texture.get_texel(source_x, x);
  }
  return std::make_shared<const raster::Texture>(output);
}

/// Returns an unrotated texture for each cel of `sheet`. Cels with equal regions share one.
std::vector<SharedTexture> extract_cel_textures(const SpriteSheet& sheet, const JsonField& sheet_field,
                                                const MergedObject& layer, AssetLoader& assets) {
  std::vector<MaskedImage> pages;
  std::size_t pixel_budget = 0;
  for (const sprite_sheet::SheetPage& page : sheet.pages) {
    pages.emplace_back(assets.load_image({page.image_path}), layer, assets);
    pixel_budget += kMaxRegionAreaRatio * pages.back().get_size().get_area();
  }
  const auto consume_pixel_budget = [&](std::size_t pixel_count) {
    if (pixel_count > pixel_budget) {
      throw sheet_field.make_error(std::format("the frames of {} overlap, and cover more than {} times its image area",
                                               format_value(sheet_field), kMaxRegionAreaRatio),
                                   "export the sheet again");
    }
    pixel_budget -= pixel_count;
  };
  using RegionKey = std::tuple<std::size_t, int, int, int, int, bool, std::vector<double>>;
  std::map<RegionKey, SharedTexture> textures_by_region;
  std::vector<SharedTexture> textures;
  for (const sprite_sheet::SheetCel& cel : sheet.cels) {
    const PixelRect& region = cel.atlas_region;
    std::vector<double> coordinates;
    for (const SheetTriangle& triangle : cel.triangles) {
      for (const Vec2 vertex : triangle) coordinates.insert(coordinates.end(), {vertex.x, vertex.y});
    }
    auto& texture = textures_by_region[{cel.page_index, region.left, region.top, region.right, region.bottom,
                                        cel.is_rotated, std::move(coordinates)}];
    if (!texture) {
      consume_pixel_budget(region.get_size().get_area());
      texture = region.is_empty() ? std::make_shared<const raster::Texture>(image::RgbaImage({1, 1}))
                                  : pages[cel.page_index].extract_texture(region, assets.get_cache());
      if (!cel.triangles.empty() && !region.is_empty()) {
        image::Bitmap<PremultipliedRgba> polygon_texels(region.get_size());
        for (const SheetTriangle& triangle : cel.triangles) {
          consume_pixel_budget(copy_triangle_texels(*texture, region, triangle, polygon_texels));
        }
        texture = std::make_shared<const raster::Texture>(polygon_texels);
      }
      if (cel.is_rotated) texture = rotate_counterclockwise(*texture);
    }
    textures.push_back(texture);
  }
  return textures;
}

/// Sets the tags in `names`.
void read_sheet_tags(const SpriteSheet& sheet, const Timebase& timebase, CelNames& names) {
  const double default_seconds = get_default_cel_seconds(timebase);
  const auto make_tag = [&](const SheetAnimation& animation) {
    CelTag tag{.is_looping = animation.is_looping, .error = animation.error};
    for (const std::size_t i : animation.cel_indices) {
      tag.steps.emplace_back(i, sheet.cels[i].duration_seconds.value_or(default_seconds));
    }
    return tag;
  };
  for (const SheetAnimation& animation : sheet.animations) {
    const auto [entry, is_new] = names.tags.emplace(animation.name, make_tag(animation));
    // A tag that is ambiguous between source files keeps its more specific error.
    if (is_new || entry->second.error) continue;
    entry->second = {.error = Diagnostic{.message = "the sheet has several tags named " + quote_text(animation.name),
                                         .fix = "rename one of them"}};
  }

  // A sheet has a default tag only if it is one animation, rather than a collection of sprites.
  const auto is_valid = [](const SheetAnimation& animation) { return !animation.error; };
  const auto first_valid = std::ranges::find_if(sheet.animations, is_valid);
  if (std::ranges::count_if(sheet.animations, is_valid) == 1 && first_valid->cel_indices.size() >= sheet.cels.size()) {
    names.default_tag = make_tag(*first_valid);
  } else {
    (sheet.cels.front().duration_seconds ? names.default_tag : names.untimed_tag) =
        make_tag({.cel_indices = sheet.playback_order});
  }
}

sprite_sheet::SheetFileReader make_sheet_file_reader(AssetLoader& assets) {
  return {.read_json = [&](const JsonField& field) { return assets.load_json(assets.resolve_file(field)); },
          .read_image_size = [&](const std::filesystem::path& path,
                                 const JsonField& field) { return assets.load_image({path}, field).size; },
          .check_exists =
              [&](const std::filesystem::path& path) {
                std::error_code ignored;
                if (std::filesystem::exists(path, ignored)) return true;
                assets.track_missing_file(path);
                return false;
              }};
}

}  // namespace

bool is_cel_sheet(const JsonField& cels) {
  const auto sheet = cels.is_object() ? cels.find_member("sheet") : std::nullopt;
  return sheet && sheet->is_string() &&
         (cels.get_members().size() == 1 || io::get_lowercase_extension(sheet->get_path()) == ".json" ||
          sprite_sheet::find_unsupported_sheet_format(sheet->get_path()));
}

NamedSprite read_sheet_cels(const JsonField& cels, const MergedObject& layer, LoadContext& context) {
  cels.require_known_keys({"sheet", "fps", "anchored"});
  const JsonField sheet_field = cels["sheet"];
  const std::filesystem::path file = context.assets.resolve_file(sheet_field);
  if (io::get_lowercase_extension(file) == ".png") {
    throw sheet_field.make_error(std::format(R"("sheet" ({}) is an image)", format_value(sheet_field)),
                                 "specify the sheet's JSON file");
  }
  const SpriteSheet& sheet = context.caches.sprite_sheets.get_or_create(file.native(), [&] {
    return sprite_sheet::read_sprite_sheet(sheet_field, make_sheet_file_reader(context.assets));
  });
  check_limit(cels, sheet.cels.size(), limits::kMaxCelCount, "cels");
  context.count_generated_items(cels, sheet.cels.size());

  const bool is_anchored = cels.get_bool_or("anchored", false);
  const auto textures = extract_cel_textures(sheet, sheet_field, layer, context.assets);
  SpriteBuilder builder;
  for (std::size_t i = 0; i < textures.size(); ++i) {
    const sprite_sheet::SheetCel& cel = sheet.cels[i];
    if (is_anchored && !cel.anchor) {
      throw cels["anchored"].make_error(std::format("frame {} has no anchor", quote_text(cel.name)),
                                        R"(use the layer's "anchor")");
    }
    const Vec2 anchor = is_anchored ? *cel.anchor : Vec2{};
    builder.add_cel(builder.make_unique_name(cel.name), cels,
                    {textures[i], Affine::make_translation(cel.trim_offset - anchor)}, cel.untrimmed_size,
                    Vec2{} - anchor);
  }
  read_sheet_tags(sheet, context.timebase, builder.names);
  return std::move(builder).build_sprite();
}

}  // namespace kadr::load
