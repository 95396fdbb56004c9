#include <format>
#include <string>

#include "io/files.h"
#include "render/renderer.h"
#include "support/libpng.h"
#include "support/scene_directory.h"
#include "support/tagged_png.h"

namespace kadr::load {
namespace {

using testing::AllOf;
using testing::HasSubstr;

constexpr Rgba kOpaqueWhite{255, 255, 255, 255};
constexpr const char* kSequenceLayer = R"({"cels": {"sequence": "image_#.png"}})";

/// A PNG of one grey `level`, tagged with gAMA 1.0. In sRGB, level 55 is 128.
std::string encode_linear_png(PixelSize size, std::uint8_t level) {
  const Bytes samples(size.get_area(), level);
  const Bytes untagged_png = encode_with_libpng(size, samples, {.color_type = PNG_COLOR_TYPE_GRAY});
  return std::string(view_as_text(insert_png_chunk(untagged_png, "gAMA", encode_big_endian({100'000}))));
}

Rgba render_pixel(const scene::Scene& scene, int frame) {
  render::RenderContext context;
  return render::Renderer(scene).render_frame(frame, context).get_pixel(1, 1);
}

/// Three images, which at 4 x 4 pixels are resident, and at 2048 x 1536 (36 MiB in total) are deferred.
class CelFilesTest : public testing::TestWithParam<PixelSize> {
 protected:
  CelFilesTest() {
    for (int i = 0; i < 3; ++i) write_image(i, get_color(i));
  }

  static Rgba get_color(int index) { return {static_cast<std::uint8_t>(50 * index), 20, 30, 255}; }
  void write_image(int index, Rgba color) const {
    directory.write_file(std::format("image_{}.png", index), image::RgbaImage(GetParam(), color));
  }

  SceneDirectory directory;
};

TEST_P(CelFilesTest, SequenceRendersInAnyOrder) {
  const scene::Scene scene = directory.load_layers(kSequenceLayer);
  for (const int frame : {2, 0, 1}) EXPECT_EQ(render_pixel(scene, frame), get_color(frame));
}

TEST_P(CelFilesTest, FingerprintCoversEveryImage) {
  const Fingerprint original_fingerprint = directory.load_layers(kSequenceLayer).fingerprint;
  EXPECT_EQ(directory.load_layers(kSequenceLayer).fingerprint, original_fingerprint);
  write_image(2, kOpaqueWhite);
  EXPECT_NE(directory.load_layers(kSequenceLayer).fingerprint, original_fingerprint);
}

TEST_P(CelFilesTest, CorruptOrMissingImageFailsToLoad) {
  const std::string content(view_as_text(io::read_file(directory / "image_2.png")));
  directory.write_file("image_2.png", content.substr(0, content.size() - 20));
  EXPECT_THAT(directory.capture_layers_error(kSequenceLayer),
              AllOf(HasSubstr("/layers/0/cels/sequence"), HasSubstr("image_2.png")));
  EXPECT_THAT(directory.capture_layers_error(R"({"cels": ["image_0.png", "image_1.png", "image_3.png"]})"),
              AllOf(HasSubstr("/layers/0/cels/2"), HasSubstr("image_3.png")));
}

TEST_P(CelFilesTest, UnsupportedColorSpaceFailsToLoad) {
  directory.write_file("image_2.png",
                       view_as_text(insert_png_chunk(io::read_file(directory / "image_2.png"), "cICP", {9, 16, 0, 1})));
  EXPECT_THAT(directory.capture_layers_error(kSequenceLayer), AllOf(HasSubstr("image_2.png"), HasSubstr("HDR")));
}

TEST_P(CelFilesTest, MaskAndColorKeyUseStoredValues) {
  directory.write_file("linear_55.png", encode_linear_png(GetParam(), 55));
  const scene::Scene scene = directory.load_layers(R"({"cels": {
      "masked": {"image": "image_0.png", "mask": "linear_55.png"},
      "stored_key": {"image": "linear_55.png", "color_key": "#373737"},
      "srgb_key": {"image": "linear_55.png", "color_key": "#808080"}},
      "cel": [{"frame": 0, "value": 0}, {"frame": 1, "value": 1}, {"frame": 2, "value": 2}]})");

  EXPECT_EQ(render_pixel(scene, 0).a, 55);
  EXPECT_EQ(render_pixel(scene, 1).a, 0);
  EXPECT_EQ(render_pixel(scene, 2), (Rgba{128, 128, 128, 255}));
}

TEST_P(CelFilesTest, InvertedMaskFailsToLoad) {
  directory.write_file("mask.png", image::RgbaImage(GetParam(), {0, 0, 0, 255}));
  EXPECT_THAT(directory.capture_layers_error(R"({"cels": {"sequence": "image_#.png"}, "mask": "mask.png"})"),
              AllOf(HasSubstr("/layers/0/mask"), HasSubstr("hides the whole sprite")));
}

TEST_P(CelFilesTest, ChangedFileNeverChangesALoadedScene) {
  const scene::Scene scene = directory.load_layers(kSequenceLayer);
  write_image(2, kOpaqueWhite);

  if (GetParam().width == 4) {
    EXPECT_EQ(render_pixel(scene, 2), get_color(2));
  } else {
    EXPECT_THAT(capture_error_message([&] { render_pixel(scene, 2); }),
                AllOf(HasSubstr("/layers/0/cels/sequence"), HasSubstr("image_2.png"), HasSubstr("changed after")));
  }
}

INSTANTIATE_TEST_SUITE_P(Size, CelFilesTest, testing::Values(PixelSize{4, 4}, PixelSize{2048, 1536}));

TEST(MaskedImage, ConvertsFileToSrgbAsSpriteButNotAsMask) {
  const SceneDirectory directory;
  directory.write_file("linear.png", encode_linear_png({4, 4}, 55));
  const scene::Scene scene =
      directory.load_layers(R"({"sprite": "linear.png", "mask": "linear.png"})", R"("background": "#000000",)");
  // 128 * 55 / 255 = 27.6.
  EXPECT_EQ(render_pixel(scene, 0), (Rgba{28, 28, 28, 255}));
}

TEST(CelList, RepeatedNameDoesNotCollideWithAnotherFileName) {
  const SceneDirectory directory;
  directory.write_file("dot (2).png", image::RgbaImage({2, 2}));
  const scene::Scene scene = directory.load_layers(R"({"cels": ["dot (2).png", "dot.png", "dot.png"]})");
  EXPECT_EQ(scene.layers[0].get_sprite()->sprite.cels.size(), 3);
}

/// A sequence of 5 small images, for testing which data layers share.
class SharedCelsTest : public testing::Test {
 protected:
  SharedCelsTest() {
    for (std::uint8_t i = 0; i < 5; ++i)
      directory.write_file(std::format("image_{}.png", i), image::RgbaImage({2, 2}, {i, 0, 0, 255}));
  }

  /// A layer or part that shows the sequence. `keys` ends with a comma.
  static std::string make_layer(const std::string& keys) {
    return "{" + keys + R"("cels": {"sequence": "image_#.png"}})";
  }
  static const void* get_cel_list_id(const scene::Layer& layer) {
    return layer.get_sprite()->sprite.cels.get_identity();
  }
  static const void* get_keyframe_data(const motion::LayerTimelines& timelines, std::size_t index = 0) {
    return timelines.discrete.at(index).track.get_keyframes().data();
  }

  SceneDirectory directory;
};

TEST_F(SharedCelsTest, EqualLayersShareCelsAndKeyframes) {
  for (const char* keys :
       {"", R"("cel": "play",)", R"("cel": [{"frame": 0, "value": "play"}, {"frame": 12, "value": 1}],)"}) {
    const scene::Scene scene = directory.load_layers(make_layer(keys) + "," + make_layer(keys));
    EXPECT_EQ(get_cel_list_id(scene.layers[0]), get_cel_list_id(scene.layers[1])) << keys;
    EXPECT_EQ(get_keyframe_data(scene.layers[0].timelines), get_keyframe_data(scene.layers[1].timelines)) << keys;
  }
}

TEST_F(SharedCelsTest, LayersWithDifferentColorKeysDoNotShareCels) {
  const scene::Scene scene = directory.load_layers(make_layer(R"("color_key": "#010000",)") + "," + make_layer(""));
  EXPECT_FALSE(scene.layers[0].get_sprite()->sprite.cels[1].texture->is_opaque());
  EXPECT_TRUE(scene.layers[1].get_sprite()->sprite.cels[1].texture->is_opaque());
}

TEST_F(SharedCelsTest, LayersWithDifferentStartFramesShareTagKeyframes) {
  const scene::Scene scene =
      directory.load_layers(make_layer(R"("cel": [{"frame": -2, "value": "play"}],)") + "," +
                            make_layer(R"("cel": [{"frame": 0, "value": 4}, {"frame": 3, "value": "play"}],)"));

  EXPECT_EQ(scene.layers[0].cel_playback->track.get_keyframes().data(),
            scene.layers[1].cel_playback->track.get_keyframes().data());
  EXPECT_EQ(scene.last_frame, 3 + 5);
  for (int frame = 0; frame < 20; ++frame) {
    EXPECT_EQ(scene.layers[0].evaluate_pose(frame).cel, (frame + 2) % 5) << frame;
    EXPECT_EQ(scene.layers[1].evaluate_pose(frame).cel, frame < 3 ? 4 : (frame - 3) % 5) << frame;
  }
  EXPECT_EQ(scene.layers[0].static_draw, nullptr);
}

TEST_F(SharedCelsTest, PartsShareCelsAndKeyframes) {
  const std::string part = make_layer(R"("bone": "root",)");
  const scene::Scene scene = directory.load_layers(
      R"({"skeleton": {"bones": [{"name": "root", "angle": 0}], "parts": [)" + part + "," + part + "]}}");

  const scene::Rig& rig = *scene.layers[0].get_skeleton()->rig;
  EXPECT_EQ(rig.sprites[0].cels.get_identity(), rig.sprites[1].cels.get_identity());
  EXPECT_EQ(get_keyframe_data(rig.skeleton.base_tracks.slot_timelines, 0),
            get_keyframe_data(rig.skeleton.base_tracks.slot_timelines, 1));
  EXPECT_EQ(inspect_draw(scene, 3, 1).cel, 3);
}

}  // namespace
}  // namespace kadr::load
