#include <gmock/gmock.h>

#include <numbers>

#include "raster/draw_factories.h"
#include "support/image_matchers.h"
#include "support/random_generator.h"

namespace kadr::raster {
namespace {

Rgba render_pixel(const DrawList& draws) { return rasterize_image(draws, {1, 1}).get_pixel(0, 0); }
Draw make_pixel_fill(const CompositeOptions& options) { return make_rectangle({0, 0}, {1, 1}, options); }

TEST(Mesh, SharedEdgesCoverEachPixelExactlyOnce) {
  const TexturedMesh mesh = make_grid_mesh(std::make_shared<Texture>(image::RgbaImage({48, 48}, {0, 0, 255, 128})), 6);
  RandomGenerator random(1);
  for (int trial = 0; trial < 40; ++trial) {
    MeshDraw draw = make_mesh_draw(mesh, make_transform({8, 8}, 0));
    // Half-pixel steps put edges through pixel centres, where only the fill rule decides.
    for (Vec2& vertex : draw.vertices)
      vertex += Vec2{random.generate_int(-3, 3) / 2.0, random.generate_int(-3, 3) / 2.0};
    const image::RgbaImage actual = rasterize_image({{draw}}, {64, 64});
    ASSERT_THAT(actual.copy_region({11, 11, 53, 53}), EqualsImage(image::RgbaImage({42, 42}, {0, 0, 255, 128})))
        << trial;
    for (const Rgba pixel : actual.get_pixels()) ASSERT_LE(pixel.a, 128);
  }
}

TEST(Mesh, UndeformedMeshEqualsSprite) {
  RandomGenerator random(2);
  const auto texture = std::make_shared<Texture>(generate_random_image(random, {30, 24}, true));
  const TexturedMesh mesh = make_grid_mesh(texture, 3);
  const Affine to_canvas = make_transform({5, 3}, 0);
  EXPECT_THAT(rasterize_image({{make_mesh_draw(mesh, to_canvas)}}, {40, 30}),
              EqualsImage(rasterize_image({make_sprite(*texture, to_canvas)}, {40, 30})));
}

TEST(Mesh, OutlineCoverageMatchesPolygonCoverage) {
  const TexturedMesh mesh = make_grid_mesh(std::make_shared<Texture>(image::RgbaImage({40, 40}, kOpaqueWhite)), 4);
  const MeshDraw draw = make_mesh_draw(mesh, make_transform({20.3, 2.1}, 21));
  const PolygonDraw outline{{draw.vertices[0], draw.vertices[4], draw.vertices[24], draw.vertices[20]}};
  const image::RgbaImage actual = rasterize_image({{draw}}, {64, 64});
  const image::RgbaImage expected = rasterize_image({{outline}}, {64, 64});
  int outlier_count = 0;
  for (std::size_t i = 0; i < actual.get_pixels().size(); ++i)
    outlier_count += std::abs(actual.get_pixels()[i].a - expected.get_pixels()[i].a) > 16;
  EXPECT_LE(outlier_count, 8) << "more than the four corners";
  EXPECT_NEAR(sum_coverage(actual), 1600, 1);
}

TEST(Mesh, SamplesOutsideTheTextureAreTransparent) {
  const TexturedMesh mesh(std::make_shared<Texture>(image::RgbaImage({4, 4}, kOpaqueWhite)),
                          {{-9, -9}, {40, -9}, {-9, 40}}, {{0, 1, 2}});
  EXPECT_EQ(sum_coverage(rasterize_image({{make_mesh_draw(mesh, make_transform({9, 9}, 0))}}, {30, 30})), 16);
}

TEST(Polygon, ConcaveCoverageEqualsExactArea) {
  const PolygonDraw arrow{{{1.5, 1.25}, {30.75, 20}, {1.5, 38.5}, {12, 20}}};
  EXPECT_NEAR(sum_coverage(rasterize_image({{arrow}}, {40, 40})), (38.5 - 1.25) * (30.75 - 12) / 2, 0.1);
  EXPECT_EQ(render_pixel({make_rectangle({0.5, -5}, {9, 0.5})}).a, 64);
}

TEST(Stroke, HasRoundCapsAndBlendsJointsOnce) {
  const StrokeDraw::Line line{{10, 10}, {40, 50}, 8};
  EXPECT_NEAR(sum_coverage(rasterize_image({{StrokeDraw{{line}}}}, {60, 60})), 50 * 8 + std::numbers::pi * 16, 1);
  const StrokeDraw polyline{{line, {{40, 50}, {50, 10}, 8}}};
  EXPECT_EQ(rasterize_image({{polyline, {.color = {1, 1, 1, 0.5}}}}, {60, 60}).get_pixel(40, 49).a, 128);
}

TEST(Blend, ModesMatchTheirFormulas) {
  const Draw backdrop = make_pixel_fill({.color = {0.2, 0.4, 0.8, 1}});
  const auto blend_pixel = [&](BlendMode blend) {
    return render_pixel({backdrop, make_pixel_fill({.color = {0.6, 0.6, 0.6, 1}, .blend = blend})});
  };
  EXPECT_EQ(blend_pixel(BlendMode::normal), convert_to_rgba({0.6, 0.6, 0.6, 1}));
  EXPECT_EQ(blend_pixel(BlendMode::add), convert_to_rgba({0.8, 1, 1, 1}));
  EXPECT_EQ(blend_pixel(BlendMode::multiply), convert_to_rgba({0.12, 0.24, 0.48, 1}));
  EXPECT_EQ(blend_pixel(BlendMode::screen), convert_to_rgba({0.68, 0.76, 0.92, 1}));
}

TEST(Blend, AdditiveModesOnTransparentCanvasUseMinimumAlpha) {
  for (const BlendMode blend : {BlendMode::add, BlendMode::screen}) {
    EXPECT_EQ(render_pixel({make_pixel_fill({.color = kBlack, .blend = blend})}), Rgba{});
    EXPECT_EQ(render_pixel({make_pixel_fill({.color = {0.4, 0, 0, 1}, .blend = blend})}), (Rgba{255, 0, 0, 102}));
    EXPECT_EQ(render_pixel({make_pixel_fill({.color = {0, 0.4, 0, 1}, .blend = blend})}), (Rgba{0, 255, 0, 102}));
    EXPECT_EQ(render_pixel({make_pixel_fill({.color = {0, 0, 0.4, 1}, .blend = blend})}), (Rgba{0, 0, 255, 102}));
  }
}

TEST(Blend, TwoColorTintMapsWhiteToLightAndBlackToDark) {
  const Texture texture(image::RgbaImage({1, 1}, {255, 0, 51, 255}));
  const CompositeOptions options{.color = {0.8, 0.8, 1, 1}, .dark_tint = {0.4, 0.4, 0.4, 1}};
  EXPECT_EQ(render_pixel({make_sprite(texture, {}, options)}), convert_to_rgba({0.8, 0.4, 0.2 + 0.8 * 0.4, 1}));
}

TEST(Group, OpacityAppliesAfterCompositingChildren) {
  const GroupDraw group{{make_pixel_fill({.color = {1, 0, 0, 1}}), make_pixel_fill({.color = {0, 0, 1, 1}})}};
  EXPECT_EQ(render_pixel({{group, {.color = {1, 1, 1, 0.5}}}}), (Rgba{0, 0, 255, 128}));
}

TEST(Mask, NestedMasksIntersect) {
  Draw mask_draw = make_rectangle({4, 0}, {30, 30});
  mask_draw.mask = std::make_shared<Mask>(Mask{{make_rectangle({0, 0}, {10.5, 20})}});
  Draw masked_draw = make_rectangle({0, 0}, {30, 30});
  masked_draw.mask = std::make_shared<Mask>(Mask{{mask_draw}});
  EXPECT_NEAR(sum_coverage(rasterize_image({masked_draw}, {30, 30})), 6.5 * 20, 0.05);
}

}  // namespace
}  // namespace kadr::raster
