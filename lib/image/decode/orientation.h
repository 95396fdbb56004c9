#pragma once

#include <algorithm>

#include "core/bytes.h"
#include "image/bitmap.h"

namespace kadr::image {

/// The operations that convert stored pixels to display orientation, in the order of application.
struct Orientation {
  bool flip_vertically = false;
  bool flip_horizontally = false;
  bool rotate_clockwise = false;
};

/// `segment` is the data of a JPEG APP1 segment, starting with "Exif".
Orientation parse_exif_orientation(ByteSpan segment);

/// Reads the eXIf chunk, if there is one.
Orientation read_png_orientation(ByteSpan content);

template <typename Pixel>
Bitmap<Pixel> apply_orientation(Bitmap<Pixel> image, Orientation orientation) {
  // Reversing all pixels flips along both axes.
  if (orientation.flip_vertically) std::ranges::reverse(image.get_pixels());
  if (orientation.flip_horizontally != orientation.flip_vertically) {
    for (int y = 0; y < image.get_height(); ++y) std::ranges::reverse(image.get_row(y));
  }
  if (orientation.rotate_clockwise) return image.rotate_clockwise();
  return image;
}

}  // namespace kadr::image
