#include "sheet/write_sheet.h"

#include <algorithm>
#include <cassert>
#include <cmath>
#include <format>
#include <map>
#include <ranges>
#include <utility>

#include "core/error.h"
#include "encode/png/fast_png.h"
#include "encode/png/small_png.h"
#include "render/renderer.h"
#include "render/schedule.h"
#include "sheet/page_layout.h"
#include "sheet/sheet_files.h"

namespace kadr::sheet {
namespace {

/// A page is packed when the pending regions exceed this multiple of its area, which gives the packer a choice.
constexpr double kMaxPendingAreaFactor = 1.25;

struct TrimmedFrame {
  PixelRect bounds;  ///< On the scene's canvas.
  image::RgbaImage pixels;
  Fingerprint content_hash;
};

/// Returns the bounds of the pixels with nonzero alpha. Searches each row only outside the bounds of the previous rows.
PixelRect compute_visible_bounds(const image::RgbaImage& pixels) {
  const auto is_visible = [](Rgba pixel) { return pixel.a != 0; };
  const auto is_row_transparent = [&](int y) { return std::ranges::none_of(pixels.get_row(y), is_visible); };
  PixelRect bounds{pixels.get_width(), 0, 0, pixels.get_height()};
  while (bounds.top < bounds.bottom && is_row_transparent(bounds.top)) ++bounds.top;
  while (bounds.top < bounds.bottom && is_row_transparent(bounds.bottom - 1)) --bounds.bottom;
  for (int y = bounds.top; y < bounds.bottom; ++y) {
    const std::span<const Rgba> row = pixels.get_row(y);
    bounds.left = static_cast<int>(std::find_if(row.begin(), row.begin() + bounds.left, is_visible) - row.begin());
    bounds.right = static_cast<int>(row.rend() - std::find_if(row.rbegin(), row.rend() - bounds.right, is_visible));
  }
  return bounds;
}

PixelRect translate_rect(const PixelRect& rect, int x, int y) {
  return PixelRect::from_position_and_size(rect.left + x, rect.top + y, rect.get_size());
}

TrimmedFrame trim_frame(render::Renderer::CroppedFrame source) {
  // Game engines reject empty regions, so a transparent frame keeps one pixel.
  TrimmedFrame frame{{0, 0, 1, 1}, image::RgbaImage({1, 1})};
  if (const PixelRect visible_bounds = compute_visible_bounds(source.image); !visible_bounds.is_empty()) {
    frame.bounds = translate_rect(visible_bounds, source.bounds.left, source.bounds.top);
    frame.pixels = frame.bounds == source.bounds ? std::move(source.image) : source.image.copy_region(visible_bounds);
  }
  const std::span<const Rgba> pixels = frame.pixels.get_pixels();
  frame.content_hash = Fingerprint{}
                           .combine_with(std::to_string(frame.bounds.get_width()))
                           .combine_with(ByteSpan(&pixels.front().r, pixels.size_bytes()));
  return frame;
}

struct PackedRegion {
  PixelRect extruded_bounds;  ///< On the page, with `pixels` at its centre.
  image::RgbaImage pixels;
};

/// Draws `region` and its extruded border into `strip`, which holds the rows of the page from `strip_top`.
void draw_region(const PackedRegion& region, int strip_top, image::RgbaImage& strip) {
  const auto& [bounds, pixels] = region;
  assert(bounds.left >= 0 && bounds.right <= strip.get_width());
  const int border_width = (bounds.get_width() - pixels.get_width()) / 2;
  for (int y = std::max(bounds.top, strip_top); y < std::min(bounds.bottom, strip_top + strip.get_height()); ++y) {
    const auto row = pixels.get_row(std::clamp(y - bounds.top - border_width, 0, pixels.get_height() - 1));
    Rgba* destination = std::fill_n(&strip.get_pixel(bounds.left, y - strip_top), border_width, row.front());
    std::fill_n(std::ranges::copy(row, destination).out, border_width, row.back());
  }
}

Bytes encode_page(PixelSize size, std::span<const PackedRegion> regions, output::Compression compression,
                  const Fingerprint& fingerprint) {
  const encode::StripRenderer render_strip = [&](int strip_top, image::RgbaImage& strip) {
    for (const PackedRegion& region : regions) draw_region(region, strip_top, strip);
  };
  if (compression == output::Compression::fast) return encode::encode_fast_png(size, render_strip, fingerprint);
  image::RgbaImage page(size);
  render_strip(0, page);
  return encode::encode_small_png(page, false, fingerprint);
}

/// Returns the bounds of the scene's canvas in the untrimmed frame, with the scene's origin at `sheet_origin`.
PixelRect compute_canvas_bounds(const scene::Scene& scene, Vec2 sheet_origin) {
  const Vec2 offset = sheet_origin - scene.origin;
  return PixelRect::from_position_and_size(static_cast<int>(std::round(offset.x)),
                                           static_cast<int>(std::round(offset.y)), scene.size);
}

/// A baked scene uses the rig's animation name, because `scene.name` is sanitized for use as a directory name.
std::string get_animation_name(const scene::Scene& scene) {
  if (!scene.is_baked()) return scene.name;
  const auto& playbacks = scene.layers.front().get_skeleton()->instance->get_playlist().playbacks;
  return playbacks.empty() ? "setup" : playbacks.front().clip->name;
}

class SheetBuilder {
 public:
  SheetBuilder(std::span<const scene::Scene> scenes, SheetFiles& files, const SheetOptions& options)
      : files_(files), options_(options) {
    Bounds origin_bounds;
    for (const scene::Scene& scene : scenes) origin_bounds.expand_to_include(scene.origin);
    index_.origin = origin_bounds.max;
    PixelRect frame_bounds;
    for (const scene::Scene& scene : scenes) {
      frame_bounds = frame_bounds | compute_canvas_bounds(scene, index_.origin);
      fingerprint_ = fingerprint_.combine_with(scene.fingerprint);
    }
    index_.frame_size = frame_bounds.get_size();
  }

  void add_animation(const scene::Scene& scene) {
    const int frame_count = scene.get_frame_count();
    index_.animations.emplace_back(get_animation_name(scene), index_.frames.size(), frame_count);

    const render::Renderer renderer(scene);
    const ProgressScope progress(options_.progress, scene.name, frame_count);
    render::process_frames_in_order<render::RenderContext>(
        {0, frame_count - 1}, scene.size.get_area() * sizeof(Rgba),
        [&](int frame, auto& context) { return trim_frame(renderer.render_cropped_frame(frame, context)); },
        [&](TrimmedFrame& frame) {
          add_frame(scene, frame);
          progress.count_frame();
        });
  }

  SheetIndex finish_sheet() && {
    while (!pending_regions_.empty()) write_page();
    files_.commit_files(index_);
    return std::move(index_);
  }

 private:
  struct PendingRegion {
    std::size_t region_index;
    image::RgbaImage pixels;
  };

  PixelSize get_extruded_size(const image::RgbaImage& pixels) const {
    return {pixels.get_width() + 2 * options_.extrude, pixels.get_height() + 2 * options_.extrude};
  }

  std::size_t get_padded_area(const image::RgbaImage& pixels) const {
    const auto [width, height] = get_extruded_size(pixels);
    return PixelSize{width + options_.padding, height + options_.padding}.get_area();
  }

  void add_frame(const scene::Scene& scene, TrimmedFrame& frame) {
    const std::size_t frame_number = index_.frames.size() - index_.animations.back().first_frame_index;
    if (const auto [width, height] = get_extruded_size(frame.pixels);
        std::max(width, height) > options_.max_page_size) {
      throw Error({.location = std::format("{}, frame {}", escape_control_characters(scene.name), frame_number),
                   .message = std::format("the trimmed and extruded size {}x{} exceeds --max-size {}", width, height,
                                          options_.max_page_size),
                   .fix = "increase --max-size or decrease --scale"});
    }
    const auto [entry, is_new] = region_indices_by_hash_.emplace(frame.content_hash, index_.regions.size());
    const PixelRect canvas_bounds = compute_canvas_bounds(scene, index_.origin);
    index_.frames.push_back(
        {std::format("{}_{:04}", scene.name, frame_number), entry->second,
         translate_rect(frame.bounds, canvas_bounds.left, canvas_bounds.top),
         1000.0 * static_cast<double>(scene.fps.denominator) / static_cast<double>(scene.fps.numerator)});
    if (!is_new) return;
    index_.regions.emplace_back();
    pending_area_ += get_padded_area(frame.pixels);
    pending_regions_.push_back({entry->second, std::move(frame.pixels)});
    const double max_pending_area = kMaxPendingAreaFactor * options_.max_page_size * options_.max_page_size;
    while (static_cast<double>(pending_area_) > max_pending_area) write_page();
  }

  void write_page() {
    std::vector<PendingRegion> regions = std::exchange(pending_regions_, {});
    const auto get_size = [&](const PendingRegion& region) { return get_extruded_size(region.pixels); };
    const std::vector<PixelSize> sizes(std::from_range, std::views::transform(regions, get_size));
    const PageLayout layout = compute_page_layout(sizes, options_.padding, options_.max_page_size);

    std::vector<PackedRegion> packed_regions;
    for (auto&& [region, rect] : std::views::zip(regions, layout.rects)) {
      if (!rect) {
        pending_regions_.push_back(std::move(region));
        continue;
      }
      const int border = options_.extrude;
      const PixelRect bounds{rect->left + border, rect->top + border, rect->right - border, rect->bottom - border};
      index_.regions[region.region_index] = {index_.pages.size(), bounds};
      pending_area_ -= get_padded_area(region.pixels);
      packed_regions.push_back({*rect, std::move(region.pixels)});
    }
    assert(!packed_regions.empty());
    const Bytes png = encode_page(layout.size, packed_regions, options_.compression, fingerprint_);
    index_.pages.push_back(files_.add_page(layout.size, png));
  }

  SheetFiles& files_;
  const SheetOptions& options_;
  SheetIndex index_;
  Fingerprint fingerprint_ = Fingerprint{}.combine_with("sheet");
  std::map<Fingerprint, std::size_t> region_indices_by_hash_;
  std::vector<PendingRegion> pending_regions_;
  std::size_t pending_area_ = 0;
};

}  // namespace

SheetIndex write_sheet(std::span<const scene::Scene> scenes, const std::filesystem::path& image_file,
                       const SheetOptions& options) {
  assert(!scenes.empty());
  io::OverwritePolicy policy(options.force);
  for (const scene::Scene& scene : scenes) policy.add_inputs(scene.input_paths);
  SheetFiles files(image_file, std::move(policy));
  SheetBuilder builder(scenes, files, options);
  for (const scene::Scene& scene : scenes) builder.add_animation(scene);
  return std::move(builder).finish_sheet();
}

}  // namespace kadr::sheet
