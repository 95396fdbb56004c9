#pragma once

#include <memory>
#include <vector>

#include "image/image_view.h"
#include "image/region.h"
#include "raster/base_frame.h"
#include "render/shot_cache.h"
#include "render/shot_detector.h"
#include "scene/scene.h"

namespace kadr::render {

/// A range of frames that share a base frame.
struct Shot {
  Shot(const scene::Scene& scene, FrameRange frame_range);

  FrameRange frames;
  std::vector<raster::DrawList> samples;  ///< The draws of a few frames, selected by `frames` alone.
  raster::BaseFrame base_frame;
};

/// The reusable buffers of one thread. It never affects a result, and may serve several renderers in turn.
struct RenderContext {
  raster::RasterContext raster;
  std::shared_ptr<const Shot> shot;  ///< Keeps the most recently used shot cached.
};

/// Renders a scene's frames to straight-alpha pixels; transparent pixels are all zeros. Thread-safe: a result
/// depends only on the scene and the arguments. The scene must outlive the renderer.
class Renderer {
 public:
  struct CroppedFrame {
    PixelRect bounds;
    image::RgbaImage image;
  };

  /// Takes constant time: shots are detected and their base frames are built on first use.
  explicit Renderer(const scene::Scene& scene) : scene_(scene), shot_detector_(scene) {}

  const scene::Scene& get_scene() const { return scene_; }

  /// Sets and returns `context.shot`: the shot that contains `frame`, for callers of `BaseFrame::render_bands`.
  const std::shared_ptr<const Shot>& acquire_shot(int frame, RenderContext& context) const;

  image::RgbaImage render_frame(int frame, RenderContext& context) const;

  /// Renders only a rectangle that contains every visible pixel, so the cost is independent of the canvas size.
  CroppedFrame render_cropped_frame(int frame, RenderContext& context) const;

  /// A region that contains every pixel in which any two frames differ. Compares draws and renders nothing.
  image::Region compute_damage(int previous_frame, int frame, RenderContext& context) const;

  /// Writes the pixels of `frame` in the intersection of `region` and `output`, and no others.
  void render_region(int frame, const image::Region& region, RenderContext& context, image::ImageView output) const;

 private:
  const scene::Scene& scene_;
  mutable ShotDetector shot_detector_;
  mutable ShotCache<Shot> shots_;
};

}  // namespace kadr::render
