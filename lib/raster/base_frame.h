#pragma once

#include <functional>
#include <span>
#include <vector>

#include "image/base_frame_rows.h"
#include "image/image_view.h"
#include "image/region.h"
#include "raster/band_compositor.h"
#include "raster/draw_diff.h"

namespace kadr::raster {

/// Receives the damaged bands of a frame, from the top.
struct BandSink {
  /// How far the sink reads left of and above a pixel: 0, or 1 for a PNG filter. Those neighbours are valid in
  /// each band, and the damage extends as far right of and below each change.
  int filter_margin = 0;
  std::function<void(const image::DamagedBand&)> consume_band;
};

/// The draws that sample frames have in common, composited once. A frame is the base frame plus its damage: the
/// region of the draws that only one of the two has. The samples affect only the speed, never the pixels.
class BaseFrame {
 public:
  /// `samples` is not empty.
  BaseFrame(std::span<const DrawList> samples, PixelSize size);
  BaseFrame(const BaseFrame&) = delete;
  BaseFrame& operator=(const BaseFrame&) = delete;

  const image::BaseFrameRows& get_rows() const { return rows_; }

  /// Renders each band in which `draws` can differ from the base frame.
  void render_bands(const DrawList& draws, RasterContext& context, const BandSink& sink) const;

  /// Writes the pixels of `draws` in the intersection of `region` and `output`, and no others.
  void render_region(const DrawList& draws, const image::Region& region, RasterContext& context,
                     image::ImageView output) const;

  /// The pixels of `draws` in `rect`, which lies within the canvas.
  image::RgbaImage render_image(const DrawList& draws, const PixelRect& rect, RasterContext& context) const;

 private:
  struct Plan;

  Plan build_plan(const DrawList& draws, int filter_margin) const;
  void initialize_pixels(const Plan& plan, const PixelRect& rect, Band& band) const;
  void execute_plan(const Plan& plan, RasterContext& context, const BandSink& sink) const;
  void copy_damage(const Plan& plan, RasterContext& context, image::ImageView output) const;

  PixelSize size_;
  DrawList draws_;
  DrawMatcher matcher_;
  std::vector<PreparedDraw> prepared_draws_;
  image::BaseFrameRows rows_;

  /// The backdrop is the prefix of `draws_` that lies below every changing draw of the samples.
  std::size_t backdrop_draw_count_;
  image::Bitmap<PremultipliedRgba> backdrop_;  ///< Empty if it equals `rows_`.
};

}  // namespace kadr::raster
