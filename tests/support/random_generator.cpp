#include "support/random_generator.h"

namespace kadr {

image::RgbaImage generate_random_image(RandomGenerator& random, PixelSize size, bool is_opaque) {
  enum class Pattern : std::uint8_t { flat, noise, gradient, tiles };
  const auto generate_byte = [&](int min = 0, int max = 255) {
    return static_cast<std::uint8_t>(random.generate_int(min, max));
  };
  const auto generate_color = [&] {
    return Rgba{generate_byte(), generate_byte(), generate_byte(),
                is_opaque || random.generate_bool(2) ? std::uint8_t{255} : generate_byte(1)};
  };
  image::RgbaImage result(size, is_opaque ? generate_color() : Rgba{});
  for (int rect_count = random.generate_int(1, 4); rect_count > 0; --rect_count) {
    const PixelRect rect =
        PixelRect::from_size(size) &
        PixelRect::from_position_and_size(random.generate_int(-size.width / 2, size.width - 1),
                                          random.generate_int(-size.height / 2, size.height - 1), size);
    const auto pattern = static_cast<Pattern>(random.generate_int(0, 3));
    const Rgba base_color = generate_color();
    image::RgbaImage tile({random.generate_int(1, 24), random.generate_int(1, 6)});
    for (Rgba& pixel : tile.get_pixels()) pixel = generate_color();
    for (int y = rect.top; y < rect.bottom; ++y) {
      for (int x = rect.left; x < rect.right; ++x) {
        Rgba& pixel = result.get_pixel(x, y) = base_color;
        if (pattern == Pattern::noise) pixel = generate_color();
        if (pattern == Pattern::gradient) pixel.g += x + y * 3 + generate_byte(0, 4);
        if (pattern == Pattern::tiles) pixel = tile.get_pixel(x % tile.get_width(), y % tile.get_height());
      }
    }
  }
  return result;
}

}  // namespace kadr
