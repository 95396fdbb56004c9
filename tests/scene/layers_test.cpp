#include <algorithm>
#include <array>
#include <bit>
#include <utility>

#include "raster/compositor.h"
#include "support/image_matchers.h"
#include "support/points.h"
#include "support/property.h"
#include "support/scene_directory.h"

namespace kadr::scene {
namespace {

using testing::ElementsAre;

constexpr Rgba kOpaqueWhite{255, 255, 255, 255};
constexpr Rgba kOpaqueBlack{0, 0, 0, 255};
constexpr Rgba kOpaqueRed{255, 0, 0, 255};
constexpr Rgba kOpaqueBlue{0, 0, 255, 255};

image::RgbaImage render_image(const Scene& scene, int frame = 0) {
  return raster::rasterize_image(build_draw_list(scene, frame), scene.size);
}

/// The bounds of the pixels with nonzero alpha.
PixelRect compute_content_bounds(const Scene& scene, int frame = 0) {
  return raster::Texture(render_image(scene, frame)).get_content_bounds();
}

image::RgbaImage make_row_image(std::initializer_list<Rgba> pixels) {
  image::RgbaImage row({static_cast<int>(pixels.size()), 1});
  std::ranges::copy(pixels, row.get_pixels().begin());
  return row;
}

TEST(MaskedSprite, EqualsBitwiseBackgroundAndMaskOrSprite) {
  EXPECT_TRUE(rc::check([] {
    const auto generate_color = [] {
      const auto rgb = *rc::gen::resize(100, rc::gen::arbitrary<std::array<std::uint8_t, 3>>());
      return Rgba{rgb[0], rgb[1], rgb[2], 255};
    };
    image::RgbaImage background({12, 3});
    image::RgbaImage sprite({4, 3}, kOpaqueBlack);
    image::RgbaImage mask({4, 3}, kOpaqueWhite);
    std::ranges::generate(background.get_pixels(), generate_color);
    for (std::size_t i = 0; i < 12; ++i) {
      if (i > 0 && *rc::gen::arbitrary<bool>()) continue;
      sprite.get_pixels()[i] = generate_color();
      mask.get_pixels()[i] = kOpaqueBlack;
    }
    const SceneDirectory directory;
    directory.write_file("background.png", background);
    directory.write_file("sprite.png", sprite);
    directory.write_file("mask.png", mask);
    const Scene scene =
        directory.load_json(R"({"background": "background.png", "last_frame": 21, "layers": [{"sprite": "sprite.png",
      "mask": {"image": "mask.png", "invert": true}, "position": {"from": [-5, 0], "to": [16, 0]}}]})");

    const int frame = *rc::gen::resize(100, rc::gen::inRange(0, 22));
    image::RgbaImage expected = background;
    for (int y = 0; y < 3; ++y) {
      for (int x = std::max(frame - 5, 0); x < std::min(frame - 1, 12); ++x) {
        const auto get_bits = [](Rgba pixel) { return std::bit_cast<std::uint32_t>(pixel); };
        expected.get_pixel(x, y) =
            std::bit_cast<Rgba>((get_bits(background.get_pixel(x, y)) & get_bits(mask.get_pixel(x - frame + 5, y))) |
                                get_bits(sprite.get_pixel(x - frame + 5, y)));
      }
    }
    RC_ASSERT(describe_image_difference(render_image(scene, frame), expected) == "");
  }));
}

TEST(SpriteAlpha, CombinesGrayscaleMaskAndColorKey) {
  const SceneDirectory directory;
  directory.write_file("image.png", make_row_image({kOpaqueRed, kOpaqueRed, {255, 0, 255, 255}}));
  directory.write_file("mask.png", make_row_image({kOpaqueWhite, {128, 128, 128, 255}, kOpaqueWhite}));
  const image::RgbaImage frame_image =
      render_image(directory.load_layers(R"({"sprite": "image.png", "mask": "mask.png", "color_key": "#FF00ff"})"));
  EXPECT_THAT(frame_image.get_row(0).first(3), ElementsAre(kOpaqueRed, Rgba{255, 0, 0, 128}, Rgba{}));
}

TEST(Cels, LoadFromGridOrFilesAndSwitchAtKeyframes) {
  const SceneDirectory directory;
  image::RgbaImage sheet({5, 3}, kOpaqueWhite);
  sheet.get_pixel(1, 1) = kOpaqueRed;
  sheet.get_pixel(3, 1) = kOpaqueBlue;
  directory.write_file("sheet.png", sheet);
  directory.write_file("red.png", make_row_image({kOpaqueRed}));
  directory.write_file("blue.png", make_row_image({kOpaqueBlue}));
  for (const std::string cels :
       {R"("sprite": "sheet.png", "cels": {"cell": [1, 1], "margin": 1, "spacing": 1, "names": ["red", "blue"]})",
        R"("sprite": "sheet.png", "cels": {"grid": [2, 1], "margin": 1, "spacing": 1, "names": ["red", "blue"]})",
        R"("cels": {"red": "red.png", "blue": {"image": "blue.png"}})", R"("cels": ["red.png", "blue.png"])"}) {
    const Scene scene = directory.load_layers(
        "{" + cels + R"(, "cel": {"keys": [{"frame": 0, "value": 0}, {"frame": 2, "value": "blue"}], "repeat": 4}})");
    EXPECT_EQ(render_image(scene, 5).get_pixel(0, 0), kOpaqueRed) << cels;
    EXPECT_EQ(render_image(scene, 6).get_pixel(0, 0), kOpaqueBlue) << cels;
    EXPECT_EQ(compute_content_bounds(scene), (PixelRect{0, 0, 1, 1})) << cels;
  }
}

TEST(Cels, SharedImageUsesEachLayersGridNamesAndColorKey) {
  const SceneDirectory directory;
  directory.write_file("row.png", make_row_image({kOpaqueRed, kOpaqueBlue}));
  const image::RgbaImage frame_image = render_image(directory.load_layers(R"(
    {"sprite": "row.png", "cels": {"grid": [2, 1], "names": ["a", "b"]}, "cel": "a"},
    {"sprite": "row.png", "cels": {"grid": [2, 1], "names": ["b", "a"]}, "cel": "a", "position": [1, 0]},
    {"sprite": "row.png", "cels": {"grid": [1, 1]}, "position": [2, 0]},
    {"sprite": "row.png", "cels": {"grid": [1, 1]}, "position": [4, 0], "color_key": "#ff0000"})"));
  EXPECT_THAT(frame_image.get_row(0).first(6),
              ElementsAre(kOpaqueRed, kOpaqueBlue, kOpaqueRed, kOpaqueBlue, Rgba{}, kOpaqueBlue));
}

TEST(Layer, ScalesThenRotatesAboutAnchorInParentSpace) {
  const Scene scene = SceneDirectory().load_layers(R"({"position": [10, 10], "scale": 2, "layers": [
    {"sprite": "dot.png", "position": [5, 20], "anchor": [0, 4], "angle": 90, "scale": [2, 1]}]})");
  EXPECT_THAT(inspect_draw(scene, 0).vertices,
              ElementsAre(IsNearPoint({12, 50}), IsNearPoint({12, 18}), IsNearPoint({20, 18}), IsNearPoint({20, 50})));
}

TEST(Layer, SortsAmongSiblingsByStepInterpolatedZ) {
  const Scene scene = SceneDirectory().load_layers(R"(
    {"name": "a", "sprite": "dot.png", "z": [{"frame": 0, "value": 0}, {"frame": 4, "value": 9}]},
    {"name": "b", "sprite": "dot.png"}, {"name": "c", "sprite": "dot.png", "z": -1})");
  const auto get_draw_order = [&](int frame) {
    std::string names;
    for (const inspect::InspectedLayer& layer : inspect::inspect_frame(scene, frame)) names += layer.layer->name;
    return names;
  };
  EXPECT_EQ(get_draw_order(3), "cab");
  EXPECT_EQ(get_draw_order(4), "cba");
}

TEST(Layer, EvaluatesTintOpacityVisibilityAndBlendTracks) {
  const Scene scene = SceneDirectory().load_layers(R"({"sprite": "dot.png",
    "tint": {"from": "#ff0000", "to": "#0000ff"}, "opacity": {"from": 1, "to": 0},
    "blend": [{"frame": 0, "value": "normal"}, {"frame": 1, "value": "screen"}],
    "visible": [{"frame": 0, "value": true}, {"frame": 3, "value": false}]})",
                                                   R"("last_frame": 4,)");
  EXPECT_EQ(build_draw_list(scene, 1).at(0).composite,
            (raster::CompositeOptions{.color = {0.75, 0, 0.25, 0.75}, .blend = BlendMode::screen}));
  EXPECT_TRUE(build_draw_list(scene, 3).empty());
}

TEST(Layer, KeyframeIsFrameAccurateAfterOneHourAtNtscRate) {
  const Scene scene = SceneDirectory().load_layers(
      R"({"sprite": "dot.png", "visible": [{"time": 0, "value": false}, {"time": 3603.6, "value": true}]})",
      R"("fps": 29.97,)");
  EXPECT_EQ(scene.last_frame, 108'000);
  EXPECT_TRUE(build_draw_list(scene, 107'999).empty());
  EXPECT_EQ(build_draw_list(scene, 108'000).size(), 1);
}

TEST(StaticDraws, ExistOnlyForUnanimatedLayersAndEqualEvaluatedDraws) {
  const std::string layers = R"(
    {"name": "group", "tint": "#804020", "opacity": 0.5, "angle": 10, "clip": [0, 0, 9, 9], "layers": [
      {"name": "static", "sprite": "dot.png", "blend": "add", "opacity": 0.5}, {"sprite": "dot.png", "visible": false}]},
    {"name": "overlay", "sprite": "dot.png", "camera": false, "mesh": {"grid": [1, 1]}},
    {"angle": {"from": 0, "to": 9}, "layers": [{"sprite": "dot.png"}]},
    {"sprite": "dot.png", "clip": "group"}, {"sprite": "dot.png", "opacity": 0},
    {"sprite": "dot.png", "blend": {"from": "add", "to": "screen"}})";
  for (const auto& [zoom, expected] :
       {std::pair("2", "staticoverlay"), std::pair(R"({"from": 1, "to": 2})", "overlay")}) {
    const Scene scene =
        SceneDirectory().load_layers(layers, R"("last_frame": 2, "camera": {"zoom": )" + std::string(zoom) + "},");
    Scene uncached_scene = scene;
    std::string static_layer_names;
    for (Layer& layer : uncached_scene.layers) {
      if (std::exchange(layer.static_draw, nullptr)) static_layer_names += layer.name;
    }
    EXPECT_EQ(static_layer_names, expected);
    for (int frame = 0; frame <= 2; ++frame)
      EXPECT_TRUE(build_draw_list(scene, frame) == build_draw_list(uncached_scene, frame));
  }
}

TEST(Group, AppliesOpacityAfterCompositingChildren) {
  const image::RgbaImage frame_image = render_image(SceneDirectory().load_layers(R"({"opacity": 0.5, "layers": [
    {"sprite": "dot.png"}, {"sprite": "dot.png", "position": [4, 0], "tint": "#ff0000"}]})"));
  EXPECT_EQ(frame_image.get_pixel(5, 1), (Rgba{255, 0, 0, 128}));
  EXPECT_EQ(frame_image.get_pixel(1, 1), (Rgba{255, 255, 255, 128}));
}

TEST(Camera, TransformsAllButScreenSpaceLayers) {
  const Scene scene = SceneDirectory().load_layers(
      R"({"sprite": "dot.png", "position": [100, 50]}, {"layers": [{"sprite": "dot.png", "camera": false}]})",
      R"("camera": {"position": {"from": [0, 0], "to": [100, 50]}, "zoom": 2}, "last_frame": 2,)");
  EXPECT_THAT(inspect_draw(scene, 2).vertices,
              ElementsAre(IsNearPoint({32, 32}), IsNearPoint({48, 32}), IsNearPoint({48, 40}), IsNearPoint({32, 40})));
  EXPECT_THAT(inspect::inspect_frame(scene, 2)[1].draws[0].vertices[2], IsNearPoint({8, 4}));
}

TEST(Clip, RectangleIsInParentSpaceAndIntersectsAncestorClips) {
  const Scene scene = SceneDirectory().load_layers(R"({"position": [10, 10], "clip": [0, 0, 64, 13], "layers": [
    {"sprite": "dot.png", "position": [1, 0], "clip": {"from": [2, 1, 3, 9], "to": [4, 1, 3, 9]}}]})",
                                                   R"("last_frame": 2,)");
  EXPECT_EQ(compute_content_bounds(scene, 0), (PixelRect{12, 11, 15, 13}));
  EXPECT_EQ(compute_content_bounds(scene, 1), (PixelRect{13, 11, 16, 13}));
}

TEST(Matte, UsesAlphaOfHiddenLayerInAnotherGroup) {
  const Scene scene = SceneDirectory().load_layers(R"(
    {"position": [20, 20], "layers": [{"name": "matte", "sprite": "dot.png", "visible": false, "opacity": 0}]},
    {"sprite": "dot.png", "position": [24, 22], "clip": "matte"})");
  EXPECT_EQ(compute_content_bounds(scene), (PixelRect{24, 22, 28, 24}));
  EXPECT_TRUE(build_draw_list(scene, 0) == build_draw_list(scene, 1));
}

TEST(Matte, OfSlotUsesAlphaOfAnotherSlot) {
  const Scene scene = SceneDirectory().load_layers(R"({"skeleton": {"bones": [{"name": "head", "angle": 0}], "parts": [
    {"name": "eye", "sprite": "dot.png", "bone": "head", "visible": false},
    {"name": "pupil", "sprite": "dot.png", "bone": "head", "position": [6, 1], "clip": "eye"}]}})");
  EXPECT_EQ(compute_content_bounds(scene), (PixelRect{6, 1, 8, 4}));
}

std::string format_morph_layer(const std::string& morph) {
  return R"({"sprite": "dot.png", "mesh": {"grid": [1, 1]}, "morph": {)" + morph + "}}";
}

TEST(MorphChannel, SwitchesTargetAndAssignsRemainingWeightToNeutral) {
  const Scene scene = SceneDirectory().load_layers(format_morph_layer(R"(
    "targets": {"wide": [[0, 0], [8, 0], [0, 4], [18, 4]], "tall": {"vertices": {"3": [8, 14]}}},
    "channels": [{"weight": 0.25, "target": [{"frame": 0, "value": "wide"}, {"frame": 1, "value": "tall"},
                                             {"frame": 2, "value": "neutral"}]}])"));
  EXPECT_THAT(inspect_draw(scene, 0).morph_weights,
              ElementsAre(testing::Pair("neutral", 0.75), testing::Pair("wide", 0.25)));
  EXPECT_THAT(inspect_draw(scene, 0).vertices[3], IsNearPoint({10.5, 4}));
  EXPECT_THAT(inspect_draw(scene, 1).vertices[3], IsNearPoint({8, 6.5}));
  EXPECT_THAT(inspect_draw(scene, 2).vertices[3], IsNearPoint({8, 4}));
}

TEST(MorphChannel, SumsOffsetsIfAdditiveAndNormalizesOtherwise) {
  const std::string morph =
      R"("targets": {"a": {"offsets": {"0": [10, 0]}}, "b": {"offsets": {"0": [0, 10]}}},
                               "channels": [{"target": "a"}, {"target": "b"}])";
  const SceneDirectory directory;
  EXPECT_THAT(inspect_draw(directory.load_layers(format_morph_layer(morph)), 0).vertices[0], IsNearPoint({5, 5}, 1e-4));
  EXPECT_THAT(
      inspect_draw(directory.load_layers(format_morph_layer(morph + R"(, "blend": "additive")")), 0).vertices[0],
      IsNearPoint({10, 10}));
}

TEST(MorphHandle, DisplacementFallsToZeroAtRadius) {
  const Scene scene = SceneDirectory().load_layers(format_morph_layer(R"("blend": "additive",
    "targets": {"a": {"handles": [{"at": [0, 0], "move": [16, 0], "radius": 8}]}}, "channels": [{"target": "a"}])"));
  EXPECT_THAT(inspect_draw(scene, 0).vertices,
              ElementsAre(IsNearPoint({16, 0}), IsNearPoint({8, 0}), IsNearPoint({9, 4}), IsNearPoint({8, 4})));
}

TEST(Background, FitsOrTilesCanvasAndReportsOpacity) {
  const SceneDirectory directory;
  directory.write_file("two.png", make_row_image({kOpaqueRed, kOpaqueBlue}));
  const auto load_background = [&](const std::string& keys) {
    return directory.load_json(R"({"size": [16, 16], "background": {"image": "two.png", )" + keys + "}}");
  };
  for (const char* fit : {R"("fit": "cover")", R"("fit": "stretch")", R"("tile": true)"}) {
    EXPECT_TRUE(load_background(fit).is_opaque) << fit;
    EXPECT_EQ(render_image(load_background(fit)).get_pixel(15, 15).a, 255) << fit;
  }
  EXPECT_EQ(render_image(load_background(R"("fit": "stretch")")).get_pixel(0, 0), kOpaqueRed);
  EXPECT_THAT(render_image(load_background(R"("tile": true)")).get_pixel(5, 9), kOpaqueBlue);
  EXPECT_EQ(compute_content_bounds(load_background(R"("fit": "contain", "filter": "nearest")")),
            (PixelRect{0, 4, 16, 12}));
  EXPECT_FALSE(load_background(R"("fit": "none")").is_opaque);
  EXPECT_EQ(render_image(load_background(R"("fit": "none", "color": "#ffffff")")).get_pixel(2, 0), kOpaqueWhite);
  EXPECT_EQ(render_image(directory.load_json(R"({"size": [3, 3], "background": "#ff000080"})")).get_pixel(2, 2),
            (Rgba{255, 0, 0, 128}));
}

}  // namespace
}  // namespace kadr::scene
