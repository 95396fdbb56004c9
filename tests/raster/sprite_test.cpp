#include <gmock/gmock.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>

#include "raster/base_frame.h"
#include "raster/draw_factories.h"
#include "support/image_matchers.h"
#include "support/random_generator.h"

namespace kadr::raster {
namespace {

TEST(Sprite, OneBitAlphaEqualsBitwiseMasking) {
  RandomGenerator random(1);
  const image::RgbaImage background = generate_random_image(random, {90, 40}, true);
  image::RgbaImage texels = generate_random_image(random, {21, 17}, true);
  image::Bitmap<std::uint32_t> mask(texels.get_size());
  for (std::size_t i = 0; i < texels.get_pixels().size(); ++i) {
    if (!random.generate_bool(3)) continue;
    mask.get_pixels()[i] = 0xffffffff;
    texels.get_pixels()[i] = {};
  }
  const Texture background_texture(background);
  const Texture sprite_texture(texels);
  const auto make_frame = [&](int x) {
    return DrawList{make_sprite(background_texture, {}), make_sprite(sprite_texture, make_transform({1.0 * x, 9}, 0))};
  };
  const BaseFrame base_frame(std::array{make_frame(0), make_frame(40)}, background.get_size());

  for (int left = -25; left <= 95; left += 3) {
    image::RgbaImage expected = background;
    const PixelRect visible_rect =
        PixelRect::from_position_and_size(left, 9, texels.get_size()) & PixelRect::from_size(background.get_size());
    for (int y = visible_rect.top; y < visible_rect.bottom; ++y) {
      for (int x = visible_rect.left; x < visible_rect.right; ++x) {
        expected.get_pixel(x, y) = std::bit_cast<Rgba>(
            (std::bit_cast<std::uint32_t>(background.get_pixel(x, y)) & mask.get_pixel(x - left, y - 9)) |
            std::bit_cast<std::uint32_t>(texels.get_pixel(x - left, y - 9)));
      }
    }
    RasterContext context;
    EXPECT_THAT(base_frame.render_image(make_frame(left), PixelRect::from_size(expected.get_size()), context),
                EqualsImage(expected))
        << left;
  }
}

TEST(Sprite, MirroringAndRightAngleRotationAreExact) {
  RandomGenerator random(2);
  const image::RgbaImage texels = generate_random_image(random, {19, 11}, true);
  const Texture texture(texels);
  EXPECT_THAT(rasterize_image({make_sprite(texture, make_transform({11, 0}, 90))}, {11, 19}),
              EqualsImage(texels.rotate_clockwise()));
  const image::RgbaImage mirrored_image =
      rasterize_image({make_sprite(texture, make_transform({19, 0}, 0, {-1, 1}))}, texels.get_size());
  for (int y = 0; y < 11; ++y)
    EXPECT_TRUE(std::equal(texels.get_row(y).rbegin(), texels.get_row(y).rend(), mirrored_image.get_row(y).begin()));
}

TEST(Sprite, OutputHasStraightAlpha) {
  const Texture red(image::RgbaImage({9, 1}, {255, 0, 0, 128}));
  EXPECT_EQ(rasterize_image({make_sprite(red, {})}, {9, 1}).get_pixel(8, 0), (Rgba{255, 0, 0, 128}));
}

TEST(Sprite, UnpremultiplicationRoundsToNearest) {
  image::Bitmap<PremultipliedRgba> pixels({256, 256});
  for (int alpha = 1; alpha < 256; ++alpha) {
    for (int red = 0; red <= alpha; ++red)
      pixels.get_pixel(red, alpha) = {static_cast<std::uint8_t>(red), 0, 0, static_cast<std::uint8_t>(alpha)};
  }
  const Texture texture(pixels);
  const image::RgbaImage actual = rasterize_image({make_sprite(texture, {})}, pixels.get_size());
  for (int alpha = 1; alpha < 256; ++alpha) {
    for (int red = 0; red <= alpha; ++red) ASSERT_EQ(actual.get_pixel(red, alpha).r, (red * 510 + alpha) / (2 * alpha));
  }
}

TEST(Sprite, TransparentBlackTexelsDoNotDarkenEdges) {
  image::RgbaImage texels({16, 16});
  for (int y = 4; y < 12; ++y) std::fill_n(&texels.get_pixel(4, y), 8, kOpaqueWhite);
  const Texture texture(texels);
  const image::RgbaImage actual = rasterize_image({make_sprite(texture, make_transform({16, 2}, 33))}, {32, 32});
  for (const Rgba pixel : actual.get_pixels()) EXPECT_EQ(pixel, (pixel.a == 0 ? Rgba{} : Rgba{255, 255, 255, pixel.a}));
  EXPECT_NEAR(sum_coverage(actual), 64, 0.2);
}

TEST(Sprite, SubpixelTranslationMovesTheCentroidLinearly) {
  const Texture square(image::RgbaImage({6, 6}, kOpaqueWhite));
  for (const double scale : {1.0, 1.5}) {
    for (int k = 0; k <= 20; ++k) {
      const image::RgbaImage actual =
          rasterize_image({make_sprite(square, make_transform({3 + 0.1 * k, 0}, 0, {scale, 1}))}, {20, 1});
      double moment = 0;
      for (int x = 0; x < 20; ++x) moment += (x + 0.5) * actual.get_pixel(x, 0).a / 255;
      EXPECT_NEAR(moment / sum_coverage(actual), 3 + 0.1 * k + 3 * scale, 0.01) << k;
    }
  }
}

TEST(Sprite, MinifiedCheckerboardIsUniformGrey) {
  image::RgbaImage checkerboard({128, 128});
  for (int i = 0; i < 128 * 128; ++i)
    checkerboard.get_pixels()[i] = (i / 128 + i) % 2 == 0 ? kOpaqueWhite : kOpaqueBlack;
  const Texture texture(checkerboard);
  for (const Vec2 scale : {Vec2{0.125, 0.125}, Vec2{0.3, 0.3}, Vec2{1, 0.125}}) {
    const image::RgbaImage actual = rasterize_image({make_sprite(texture, make_transform({}, 0, scale))}, {16, 16});
    for (const Rgba pixel : actual.get_pixels()) ASSERT_EQ(pixel, (Rgba{128, 128, 128, 255}));
  }
}

TEST(Sprite, MagnificationKeepsEdgesSharp) {
  const Texture texture(image::RgbaImage({1, 1}, {10, 20, 30, 255}));
  const image::RgbaImage actual =
      rasterize_image({make_sprite(texture, make_transform({2, 2}, 0, {10, 10}))}, {14, 14});
  EXPECT_THAT(actual.copy_region({2, 2, 12, 12}), EqualsImage(image::RgbaImage({10, 10}, {10, 20, 30, 255})));
  EXPECT_EQ(sum_coverage(actual), 100);
}

TEST(Sprite, RotatedCoverageEqualsScaledArea) {
  const Texture square(image::RgbaImage({40, 40}, kOpaqueWhite));
  for (const double scale : {0.1, 0.55, 1.0, 1.3}) {
    const image::RgbaImage actual =
        rasterize_image({make_sprite(square, make_transform({40.3, 3.7}, 31, {scale, scale}))}, {100, 100});
    EXPECT_NEAR(sum_coverage(actual) / (1600 * scale * scale), 1, 0.02) << scale;
  }
}

TEST(Sprite, BilinearFilterMatchesTheFormulaWithinRounding) {
  RandomGenerator random(3);
  const image::RgbaImage texels = generate_random_image(random, {30, 30}, true);
  const Texture texture(texels);
  const Affine to_canvas = make_transform({-10, -30}, 17, {2.5, 2.5});
  const image::RgbaImage actual = rasterize_image({make_sprite(texture, to_canvas)}, {20, 20});
  for (int y = 0; y < 20; ++y) {
    for (int x = 0; x < 20; ++x) {
      const Vec2 uv = to_canvas.compute_inverse()->map_point({x + 0.5, y + 0.5}) - Vec2{0.5, 0.5};
      const int u = static_cast<int>(uv.x);
      const int v = static_cast<int>(uv.y);
      const auto interpolate_row = [&](int row) {
        return std::lerp(texels.get_pixel(u, row).g, texels.get_pixel(u + 1, row).g, uv.x - u);
      };
      EXPECT_NEAR(actual.get_pixel(x, y).g, std::lerp(interpolate_row(v), interpolate_row(v + 1), uv.y - v), 1.2);
    }
  }
}

TEST(Sprite, NearestFilterRepeatsTexels) {
  RandomGenerator random(4);
  const image::RgbaImage texels = generate_random_image(random, {7, 5}, true);
  const Texture texture(texels);
  const image::RgbaImage actual = rasterize_image(
      {make_sprite(texture, make_transform({0.2, 0}, 0, {3, 3}), {.filter = Filter::nearest})}, {21, 15});
  for (int y = 0; y < 15; ++y) {
    for (int x = 0; x < 21; ++x) EXPECT_EQ(actual.get_pixel(x, y), texels.get_pixel(x / 3, y / 3));
  }
}

}  // namespace
}  // namespace kadr::raster
