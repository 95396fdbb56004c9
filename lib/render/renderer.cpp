#include "render/renderer.h"

#include <utility>

#include "raster/draw_diff.h"
#include "raster/scan_conversion.h"

namespace kadr::render {
namespace {

std::vector<raster::DrawList> build_samples(const scene::Scene& scene, FrameRange frames) {
  std::vector<raster::DrawList> samples;
  int previous_frame = -1;
  // Unevenly spaced, because even spacing can alias with a cycle and make it look static.
  for (const double fraction : {0.0, 0.29, 0.63, 0.97}) {
    const int frame = frames.first + static_cast<int>(fraction * frames.get_frame_count());
    if (std::exchange(previous_frame, frame) != frame) samples.push_back(scene::build_draw_list(scene, frame));
  }
  return samples;
}

}  // namespace

Shot::Shot(const scene::Scene& scene, FrameRange frame_range)
    : frames(frame_range), samples(build_samples(scene, frames)), base_frame(samples, scene.size) {}

const std::shared_ptr<const Shot>& Renderer::acquire_shot(int frame, RenderContext& context) const {
  const FrameRange frames = shot_detector_.find_shot_range(frame);
  return context.shot = shots_.get_or_create_value(frames, scene_, frames);
}

image::RgbaImage Renderer::render_frame(int frame, RenderContext& context) const {
  return acquire_shot(frame, context)
      ->base_frame.render_image(scene::build_draw_list(scene_, frame), PixelRect::from_size(scene_.size),
                                context.raster);
}

Renderer::CroppedFrame Renderer::render_cropped_frame(int frame, RenderContext& context) const {
  const raster::DrawList draws = scene::build_draw_list(scene_, frame);
  const PixelRect bounds =
      raster::compute_pixel_bounds(raster::compute_bounds(draws), 1, PixelRect::from_size(scene_.size));
  if (bounds.is_empty()) return {bounds};
  return {bounds, acquire_shot(frame, context)->base_frame.render_image(draws, bounds, context.raster)};
}

image::Region Renderer::compute_damage(int previous_frame, int frame, RenderContext& /*context*/) const {
  return raster::compute_damage(scene::build_draw_list(scene_, previous_frame), scene::build_draw_list(scene_, frame),
                                scene_.size);
}

void Renderer::render_region(int frame, const image::Region& region, RenderContext& context,
                             image::ImageView output) const {
  if (region.is_empty()) return;
  acquire_shot(frame, context)
      ->base_frame.render_region(scene::build_draw_list(scene_, frame), region, context.raster, output);
}

}  // namespace kadr::render
