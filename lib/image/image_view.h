#pragma once

#include <cassert>
#include <cstddef>
#include <span>
#include <type_traits>

#include "image/bitmap.h"

namespace kadr::image {

/// A non-owning view of the straight-alpha pixels of a canvas rectangle, addressed in canvas coordinates.
template <typename Pixel>
class BasicImageView {
 public:
  /// The first pixel of `image` is the canvas pixel (`left`, `top`).
  BasicImageView(std::conditional_t<std::is_const_v<Pixel>, const RgbaImage, RgbaImage>& image, int left = 0,
                 int top = 0)
      : pixels_(image.get_pixels().data()), bounds_(PixelRect::from_position_and_size(left, top, image.get_size())) {}

  const PixelRect& get_bounds() const { return bounds_; }

  /// The pixels of row `y` in the columns [`left`, `right`).
  std::span<Pixel> get_span(int y, int left, int right) const {
    assert(y >= bounds_.top && y < bounds_.bottom && bounds_.left <= left && left <= right && right <= bounds_.right);
    Pixel* const first = pixels_ + std::ptrdiff_t{y - bounds_.top} * bounds_.get_width() + (left - bounds_.left);
    return {first, first + (right - left)};
  }

 private:
  Pixel* pixels_;
  PixelRect bounds_;
};

using ImageView = BasicImageView<Rgba>;
using ConstImageView = BasicImageView<const Rgba>;

}  // namespace kadr::image
