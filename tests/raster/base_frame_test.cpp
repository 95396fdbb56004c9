#include "raster/base_frame.h"

#include <gmock/gmock.h>

#include <array>
#include <cmath>
#include <string>
#include <utility>
#include <vector>

#include "encode/png/png_frame_encoder.h"
#include "image/read_image.h"
#include "raster/draw_generator.h"
#include "support/image_matchers.h"
#include "support/simd_targets.h"

namespace kadr::raster {
namespace {

TEST(BaseFrame, PixelsAndPngEqualAFullRedraw) {
  EXPECT_TRUE(rc::check([] {
    const DrawGenerator generator;
    const PixelSize size = generator.get_size();
    const DrawList layers = generator.generate_draws();
    const std::array samples{generator.mutate_draws(layers), generator.mutate_draws(layers)};
    const BaseFrame base_frame(samples, size);
    DrawList draws = samples[0];
    RasterContext context;
    const encode::PngFrameEncoder::Frame frame = [&](const auto& consume_band) {
      base_frame.render_bands(draws, context, {encode::PngFrameEncoder::kFilterMargin, consume_band});
    };
    const encode::PngFrameEncoder encoder({.size = size}, &base_frame.get_rows(), {&frame, 1});
    encode::PngFrameEncoder::Context encoder_context;
    for (int i = 0; i < 6; ++i, draws = generator.mutate_draws(layers)) {
      const image::RgbaImage expected = rasterize_image(draws, size);
      const image::RgbaImage rendered = base_frame.render_image(draws, PixelRect::from_size(size), context);
      const image::RgbaImage decoded = image::decode_image(encoder.encode_frame(frame, encoder_context), "frame.png");
      RC_ASSERT(describe_image_difference(rendered, expected) == "");
      RC_ASSERT(describe_image_difference(decoded, expected) == "");
    }
  }));
}

TEST(BaseFrame, RenderingTheDamageTurnsAnyFrameIntoAnyOther) {
  EXPECT_TRUE(rc::check([] {
    const DrawGenerator generator;
    const PixelSize size = generator.get_size();
    const DrawList layers = generator.generate_draws();
    const BaseFrame base_frame(std::array{generator.mutate_draws(layers)}, size);
    RasterContext context;
    DrawList previous_draws;
    image::RgbaImage pixels(size);
    for (int i = 0; i < 6; ++i) {
      DrawList draws = generator.mutate_draws(layers);
      base_frame.render_region(draws, compute_damage(previous_draws, draws, size), context, pixels);
      RC_ASSERT(describe_image_difference(pixels, rasterize_image(draws, size)) == "");
      previous_draws = std::move(draws);
    }
  }));
}

TEST(BaseFrame, RenderRegionWritesOnlyTheIntersectionOfRegionAndView) {
  const DrawList draws{make_rectangle({0, 0}, {64, 64}), make_rectangle({0, 0}, {32, 64}, {.color = kBlack})};
  const BaseFrame base_frame(std::array{DrawList{draws[0]}}, {64, 64});
  image::RgbaImage pixels({40, 1});
  RasterContext context;

  base_frame.render_region(draws, image::Region({64, 64}, {16, 0, 64, 16}), context, {pixels, 10, 15});

  image::RgbaImage expected({40, 1});
  for (int x = 16; x < 50; ++x) expected.get_pixel(x - 10, 0) = x < 32 ? kOpaqueBlack : kOpaqueWhite;
  EXPECT_THAT(pixels, EqualsImage(expected));
}

/// A 10x10 sprite at (`x`, 22), between two static draws.
DrawList make_moving_sprite_frame(const Texture& square, double x) {
  return {make_rectangle({0, 0}, {512, 64}), make_sprite(square, make_transform({x, 22}, 0)),
          make_rectangle({0, 0}, {512, 40}, {.color = {0, 0, 0, 0.5}})};
}

TEST(BaseFrame, DamageIsTheMovingDrawPlusTheFilterMargin) {
  const Texture square(image::RgbaImage({10, 10}, kOpaqueWhite));
  const BaseFrame base_frame(std::array{make_moving_sprite_frame(square, 0), make_moving_sprite_frame(square, 300)},
                             {512, 64});
  const auto collect_damage = [&](int filter_margin) {
    std::vector<std::pair<int, image::SegmentMask>> bands;
    RasterContext context;
    const auto record_band = [&](const image::DamagedBand& band) { bands.emplace_back(band.top, band.damage); };
    base_frame.render_bands(make_moving_sprite_frame(square, 86), context, {filter_margin, record_band});
    return bands;
  };
  // The sprite ends at the bottom right corner of the tile in segment 5 and rows 16 to 31.
  EXPECT_THAT(collect_damage(0), testing::ElementsAre(std::pair(16, 0b010'0000)));
  EXPECT_THAT(collect_damage(1), testing::ElementsAre(std::pair(16, 0b110'0000), std::pair(32, 0b110'0000)));
}

TEST(ComputeDamage, ContainsOnlyTheOldAndNewTilesOfAMovingDraw) {
  const Texture square(image::RgbaImage({10, 10}, kOpaqueWhite));
  const DrawList before = make_moving_sprite_frame(square, 0);
  image::Region expected({512, 64}, {0, 16, 16, 32});
  expected |= image::Region({512, 64}, {80, 16, 96, 32});

  const image::Region damage = compute_damage(before, make_moving_sprite_frame(square, 86), {512, 64});

  EXPECT_TRUE(damage == expected);
  EXPECT_EQ(damage.compute_bounds(), (PixelRect{0, 16, 96, 32}));
  EXPECT_TRUE(compute_damage(before, before, {512, 64}).is_empty());
}

TEST(Compositor, EverySimdTargetRendersTheSamePixels) {
  EXPECT_TRUE(rc::check([] {
    const DrawGenerator generator;
    const DrawList draws = generator.generate_draws();
    const image::RgbaImage expected = rasterize_image(draws, generator.get_size());
    // The round trip through a texture covers premultiplication.
    const auto render_round_trip = [&] {
      return rasterize_image({make_sprite(Texture(expected), {})}, expected.get_size());
    };
    const image::RgbaImage expected_round_trip = render_round_trip();
    std::string differences;
    for_each_simd_target([&] {
      differences += describe_image_difference(rasterize_image(draws, generator.get_size()), expected);
      differences += describe_image_difference(render_round_trip(), expected_round_trip);
    });
    RC_ASSERT(differences == "");
  }));
}

TEST(Compositor, BoundsContainEveryVisiblePixel) {
  EXPECT_TRUE(rc::check([] {
    const DrawGenerator generator;
    for (int i = 0; i < 10; ++i) {
      const DrawList draws{generator.generate_draw(1)};
      const image::RgbaImage actual = rasterize_image(draws, generator.get_size());
      const PixelRect bounds =
          compute_pixel_bounds(compute_bounds(draws), 0.51, PixelRect::from_size(generator.get_size()));
      RC_ASSERT(sum_coverage(actual) == (bounds.is_empty() ? 0 : sum_coverage(actual.copy_region(bounds))));
    }
  }));
}

TEST(Compositor, ExtremeCoordinatesDoNotAffectOtherDraws) {
  const TexturedMesh mesh = make_grid_mesh(std::make_shared<Texture>(image::RgbaImage({8, 8}, kOpaqueWhite)), 2);
  const std::array extremes{0.0, 1e-300, 1e-9, 3.0, -1e9, 1e12, 1e300, HUGE_VAL, std::nan("")};
  for (const double position : extremes) {
    for (const double scale : extremes) {
      const Affine to_canvas = make_transform({position, 5}, 30, {scale, 2});
      const DrawList draws{make_sprite(mesh.get_texture(), to_canvas),
                           make_sprite(mesh.get_texture(), make_transform({position, scale}, 0)),
                           {make_mesh_draw(mesh, to_canvas)},
                           {PolygonDraw{make_mesh_draw(mesh, to_canvas).vertices}},
                           {StrokeDraw{{{{position, 3}, {9, scale}, scale}}}},
                           make_rectangle({0, 0}, {1, 1}, {.color = kBlack})};
      EXPECT_EQ(rasterize_image(draws, {40, 20}).get_pixel(0, 0), kOpaqueBlack);
    }
  }
}

}  // namespace
}  // namespace kadr::raster
