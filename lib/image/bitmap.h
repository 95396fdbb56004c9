#pragma once

#include <cassert>
#include <cstddef>
#include <span>
#include <utility>
#include <vector>

#include "core/color.h"
#include "core/geometry.h"
#include "image/huge_pages.h"

namespace kadr::image {

/// A row-major pixel buffer, top row first, without padding.
template <typename Pixel>
class Bitmap {
 public:
  Bitmap() = default;
  explicit Bitmap(PixelSize size) : size_(size) {
    reserve_pixels(pixels_, size.get_area());
    pixels_.resize(size.get_area());
  }
  Bitmap(PixelSize size, Pixel fill_value) : size_(size), pixels_(size.get_area(), fill_value) {}

  /// Takes ownership of `pixels` and resizes it to the area of `size`.
  static Bitmap from_pixels(PixelSize size, std::vector<Pixel> pixels) {
    Bitmap bitmap;
    bitmap.size_ = size;
    bitmap.pixels_ = std::move(pixels);
    bitmap.pixels_.resize(size.get_area());
    return bitmap;
  }

  /// Copies `size.width` pixels from `get_source_row(y)` for each row.
  template <typename RowGetter>
  static Bitmap from_rows(PixelSize size, RowGetter get_source_row) {
    std::vector<Pixel> pixels;
    reserve_pixels(pixels, size.get_area());
    for (int y = 0; y < size.height; ++y)
      pixels.insert(pixels.end(), get_source_row(y), get_source_row(y) + size.width);
    return from_pixels(size, std::move(pixels));
  }

  /// Moves the buffer out for reuse, and leaves the bitmap empty.
  std::vector<Pixel> release_pixels() {
    size_ = {};
    return std::exchange(pixels_, {});
  }

  PixelSize get_size() const { return size_; }
  int get_width() const { return size_.width; }
  int get_height() const { return size_.height; }

  auto get_pixels(this auto&& self) { return std::span(self.pixels_); }
  auto get_row(this auto&& self, int y) { return self.get_pixels().subspan(self.get_index(0, y), self.size_.width); }
  auto& get_pixel(this auto&& self, int x, int y) { return self.pixels_[self.get_index(x, y)]; }

  Bitmap copy_region(const PixelRect& region) const {
    assert(region.is_empty() || (region & PixelRect::from_size(size_)) == region);
    return from_rows(region.get_size(), [&](int y) { return get_row(region.top + y).data() + region.left; });
  }

  /// Returns a copy rotated by 90 degrees.
  Bitmap rotate_clockwise() const {
    Bitmap rotated_bitmap({get_height(), get_width()});
    for (int y = 0; y < get_height(); ++y) {
      for (int x = 0; x < get_width(); ++x) rotated_bitmap.get_pixel(get_height() - 1 - y, x) = get_pixel(x, y);
    }
    return rotated_bitmap;
  }

  friend bool operator==(const Bitmap&, const Bitmap&) = default;

 private:
  std::size_t get_index(int x, int y) const {
    assert(x >= 0 && x <= size_.width && y >= 0 && y <= size_.height);
    return static_cast<std::size_t>(y) * size_.width + x;
  }

  PixelSize size_;
  std::vector<Pixel> pixels_;
};

/// 8-bit pixels with straight alpha: the format of decoder outputs and encoder inputs.
using RgbaImage = Bitmap<Rgba>;

}  // namespace kadr::image
