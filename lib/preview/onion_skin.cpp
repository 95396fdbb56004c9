#include <algorithm>
#include <cmath>
#include <map>
#include <ranges>
#include <tuple>

#include "core/parallel.h"
#include "preview/preview.h"
#include "preview/tile.h"
#include "raster/compositor.h"

namespace kadr::preview {
namespace {

constexpr PixelSize kMaxOnionSkinSize{1600, 1200};
constexpr int kLegendHeight = 60;
constexpr double kIntermediateFrameOpacity = 0.36;
constexpr double kFirstFrameOpacity = 0.8;

/// Whether `draws[index]` occurs in every sample at the same offset from the start or from the end of the list.
bool is_static_draw(std::span<const raster::DrawList> samples, const raster::DrawList& draws, std::size_t index) {
  const std::size_t reverse_index = draws.size() - index;
  return std::ranges::all_of(samples, [&](const raster::DrawList& other) {
    return (index < other.size() && other[index] == draws[index]) ||
           (reverse_index <= other.size() && other[other.size() - reverse_index] == draws[index]);
  });
}

/// The last sample unmodified, over tinted copies of the others. Static draws come first, so they occlude nothing.
raster::DrawList superimpose_frames(std::span<const raster::DrawList> samples) {
  raster::DrawList static_draws;
  raster::DrawList animated_draws;
  for (std::size_t sample_index = 0; sample_index < samples.size(); ++sample_index) {
    const bool is_last = sample_index + 1 == samples.size();
    raster::GroupDraw frame_group;
    for (std::size_t i = 0; i < samples[sample_index].size(); ++i) {
      if (!is_static_draw(samples, samples[sample_index], i)) {
        (is_last ? animated_draws : frame_group.children).push_back(samples[sample_index][i]);
      } else if (is_last) {
        static_draws.push_back(samples[sample_index][i]);
      }
    }
    if (frame_group.children.empty()) continue;
    const raster::CompositeOptions tint{
        .color = {1, 1, 1, sample_index == 0 ? kFirstFrameOpacity : kIntermediateFrameOpacity},
        .dark_tint = compute_frame_color(sample_index, samples.size())};
    animated_draws.push_back({std::move(frame_group), tint});
  }
  static_draws.append_range(animated_draws);
  return static_draws;
}

/// Composites `draws` a few groups at a time, so that the deferred textures of all frames are not pinned at
/// once. The pixels are the same as from a single pass.
Tile composite_in_passes(const raster::DrawList& draws, PixelSize scene_size) {
  constexpr int kGroupsPerPass = 4;
  std::unique_ptr<const raster::Texture> accumulator;
  raster::DrawList pass;
  int group_count = 0;
  for (const raster::Draw& draw : draws) {
    pass.push_back(draw);
    if (!std::holds_alternative<raster::GroupDraw>(draw.content) || ++group_count % kGroupsPerPass != 0) continue;
    accumulator = std::make_unique<const raster::Texture>(raster::rasterize_premultiplied(pass, scene_size));
    pass = {raster::Draw{raster::SpriteDraw{accumulator.get()}}};
  }
  return {pass, scene_size, Tile::compute_zoom(scene_size, kMaxOnionSkinSize)};
}

/// Draws the trajectory of the tip of each bone without children.
void overlay_leaf_bone_trails(Tile& tile, std::span<const std::vector<inspect::InspectedLayer>> samples) {
  std::vector<std::vector<Vec2>> trails;
  std::map<std::tuple<const scene::Layer*, std::vector<const scene::Layer*>, std::size_t>, std::size_t> trail_indices;
  for (const inspect::InspectedLayer& layer : std::views::join(samples)) {
    std::vector<bool> has_children(layer.bones.size());
    for (const inspect::InspectedBone& bone : layer.bones) {
      if (bone.parent_index != motion::kNone) has_children[bone.parent_index] = true;
    }
    for (std::size_t bone = 0; bone < layer.bones.size(); ++bone) {
      if (has_children[bone]) continue;
      const auto [entry, is_new] = trail_indices.emplace(std::tuple(layer.layer, layer.ancestors, bone), trails.size());
      (is_new ? trails.emplace_back() : trails[entry->second]).push_back(layer.bones[bone].tip);
    }
  }
  for (std::vector<Vec2>& trail : trails) tile.overlay_trail(std::move(trail));
}

/// Draws a colour swatch and number for each frame.
void draw_frame_legend(Canvas& page, std::span<const int> frames, int top) {
  const double width =
      static_cast<double>(page.get_size().width - 2 * kPageMargin) / static_cast<double>(frames.size());
  const auto label_interval = static_cast<std::size_t>(
      std::ceil((10.0 + 8.0 * static_cast<double>(std::to_string(frames.back()).size())) / width));
  for (std::size_t i = 0; i < frames.size(); ++i) {
    const double left = kPageMargin + width * static_cast<double>(i);
    page.fill_rect({static_cast<int>(left), top, static_cast<int>(left + width) - 1, top + 8},
                   compute_frame_color(i, frames.size()));
    if (i % label_interval != 0) continue;
    page.draw_text(std::to_string(frames[i]), make_point(left + width / 2, top + 25),
                   {12, kSecondaryColor, TextAlignment::center});
  }
}

}  // namespace

image::RgbaImage render_onion_skin(const scene::Scene& scene, const PreviewOptions& options) {
  const std::vector<int> frames = select_preview_frames(scene, options);
  std::vector<raster::DrawList> samples(frames.size());
  std::vector<std::vector<inspect::InspectedLayer>> layers(frames.size());
  parallel_for(frames.size(), [&](std::size_t i) {
    samples[i] = scene::build_draw_list(scene, frames[i]);
    if (options.show_bones || options.show_meshes) layers[i] = inspect_selected_layers(scene, frames[i], options);
  });

  Tile tile = composite_in_passes(superimpose_frames(samples), scene.size);
  if (options.show_meshes) tile.overlay_meshes(layers.back());
  if (options.show_bones) {
    overlay_leaf_bone_trails(tile, layers);
    tile.overlay_bones(layers.back());
  }

  const std::shared_ptr<const raster::Texture> texture = tile.render_texture();
  const auto [width, height] = texture->get_size();
  Canvas page = make_page(scene, frames, {width + 2 * kPageMargin, height + kLegendHeight});
  draw_tile(page, texture, (page.get_size().width - width) / 2, kHeadingHeight);
  draw_frame_legend(page, frames, kHeadingHeight + height + 14);
  return page.render_image();
}

}  // namespace kadr::preview
