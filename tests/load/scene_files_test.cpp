#include <set>
#include <string>
#include <vector>

#include "core/error.h"
#include "core/limits.h"
#include "io/files.h"
#include "support/points.h"
#include "support/scene_directory.h"

namespace kadr::load {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

constexpr const char* kMovingDotScene =
    R"({"size": [64, 32], "last_frame": 12, "golden": [12, "2-4", 3], "layers": [
  {"sprite": "dot.png", "position": [{"frame": 0, "value": [0, 0]}, {"frame": 12, "value": [24, 0]}]}]})";

const raster::Texture* get_first_texture(const scene::Scene& scene, std::size_t layer_index = 0) {
  return scene.layers.at(layer_index).get_sprite()->sprite.cels[0].texture.get();
}

TEST(SceneFile, HasDefaultsForEveryKeyExceptSize) {
  const scene::Scene scene = SceneDirectory().load_json(R"({"background": "dot.png"} // A comment.)");
  EXPECT_EQ(scene.name, "scene");
  EXPECT_EQ(scene.size, (PixelSize{8, 4}));
  EXPECT_EQ(scene.fps, (FrameRate{24, 1}));
  EXPECT_EQ(scene.get_frame_count(), 1);
}

TEST(SceneFile, ReadsGoldenFramesAndAudio) {
  const SceneDirectory directory;
  EXPECT_THAT(directory.load_json(kMovingDotScene).golden_frames, ElementsAre(2, 3, 4, 12));
  directory.write_file("music.ogg", "");
  const scene::Scene scene =
      directory.load_layers("", R"("audio": [{"file": "music.ogg", "start": 12, "volume": 0.25}],)");
  EXPECT_EQ(scene.audio.at(0).start_seconds, 0.5);
  EXPECT_EQ(scene.audio.at(0).volume, 0.25);
  EXPECT_THAT(scene.input_paths, testing::Contains(directory / "music.ogg"));
}

TEST(SceneOptions, ScaleAndSizeScaleTheCanvasAndLayers) {
  for (const LoadOptions& options : {LoadOptions{.scale = 0.5}, LoadOptions{.size = PixelSize{32, 16}}}) {
    const scene::Scene scene = SceneDirectory().load_json(kMovingDotScene, options);
    EXPECT_EQ(scene.size, (PixelSize{32, 16}));
    EXPECT_THAT(inspect_draw(scene, 12).vertices[2], IsNearPoint({16, 2}));
  }
}

TEST(SceneOptions, FpsResamplesTheSameMotion) {
  const scene::Scene scene = SceneDirectory().load_json(kMovingDotScene, {.fps = FrameRate{48, 1}});
  EXPECT_EQ(scene.get_frame_count(), 26);  // Twice the 13 authored frames.
  EXPECT_THAT(inspect_draw(scene, 7).vertices[0], IsNearPoint({7, 0}));
}

TEST(SceneOptions, RejectsInvalidOptions) {
  const auto capture_error = [](const LoadOptions& options) {
    return capture_error_message([&] { SceneDirectory().load_json(kMovingDotScene, options); });
  };
  EXPECT_THAT(capture_error({.size = PixelSize{32, 32}}), HasSubstr("differs in aspect ratio from the scene's 64x32"));
  EXPECT_THAT(capture_error({.scale = 1e9}), HasSubstr("limit of 16,384 pixels"));
  EXPECT_THAT(capture_error({.background = "#12"}), HasSubstr("is not a colour"));
  EXPECT_THAT(capture_error({.animation = "run"}), HasSubstr("--animation requires a rig"));
}

TEST(SceneFingerprint, IgnoresPathsAndJsonFormatting) {
  const SceneDirectory other_directory;
  std::filesystem::rename(other_directory / "dot.png", other_directory / "renamed.png");
  EXPECT_EQ(SceneDirectory().load_layers(R"({"sprite": "dot.png"})").fingerprint,
            other_directory.load_layers("{ /* A comment. */\r\n \"sprite\": \".\\\\renamed.png\"}").fingerprint);
}

TEST(SceneFingerprint, DependsOnSceneImagesAndOptions) {
  const SceneDirectory directory;
  std::set<Fingerprint> fingerprints;
  for (const LoadOptions& options :
       {LoadOptions{}, {.scale = 2}, {.fps = FrameRate{12, 1}}, {.background = "#000000"}, {.background = "#000001"}}) {
    fingerprints.insert(directory.load_json(kMovingDotScene, options).fingerprint);
  }
  directory.write_file("dot.png", image::RgbaImage({8, 4}, {255, 255, 254, 255}));
  directory.write_file("red.png", image::RgbaImage({8, 4}, {255, 0, 0, 255}));
  fingerprints.insert(directory.load_json(kMovingDotScene).fingerprint);
  for (const std::string third_path : {"dot.png", "red.png"}) {
    fingerprints.insert(
        directory.load_layers(R"({"sprite": "dot.png"}, {"sprite": "red.png"}, {"sprite": ")" + third_path + "\"}")
            .fingerprint);
  }
  EXPECT_EQ(fingerprints.size(), 8);
}

TEST(AssetCache, SharesTexturesBetweenScenesUntilTheirFileChanges) {
  const SceneDirectory directory;
  assets::AssetCache cache;
  const auto load_moving_dot = [&] {
    return load_scenes(directory.write_file("a.json", kMovingDotScene), {}, cache).front();
  };
  const scene::Scene first_scene = load_moving_dot();
  EXPECT_EQ(get_first_texture(load_moving_dot()), get_first_texture(first_scene));
  directory.write_file("dot.png", image::RgbaImage({3, 3}, {1, 2, 3, 4}));
  EXPECT_EQ(get_first_texture(load_moving_dot())->get_size(), (PixelSize{3, 3}));
}

TEST(LoadScenes, ReportsAccessedPathsOnFailure) {
  const SceneDirectory directory;
  const auto file =
      directory.write_file("a.json", R"({"size": [1, 1], "layers": [{"sprite": "dot.png"}, {"sprite": "new.png"}]})");
  assets::AssetCache cache;
  std::vector<std::filesystem::path> accessed_paths;
  EXPECT_THROW(load_scenes(file, {}, cache, &accessed_paths), Error);
  EXPECT_THAT(accessed_paths, ElementsAre(file, directory / "dot.png", directory / "new.png"));
}

TEST(Include, ResolvesPathsRelativeToIncludedFileAndAllowsOverrides) {
  const SceneDirectory directory;
  directory.write_file("props/dot.json", R"({"name": "prop", "sprite": "../dot.png", "position": [1, 1], "scale": 2})");
  directory.write_file("props/moved.json", R"({"include": "dot.json", "position": [5, 5]})");
  const scene::Scene scene =
      directory.load_layers(R"({"include": "props/moved.json", "scale": 1}, {"include": "props/dot.json"})");
  EXPECT_EQ(inspect_draw(scene, 0).name, "prop");
  EXPECT_THAT(inspect_draw(scene, 0).vertices[2], IsNearPoint({13, 9}));
  EXPECT_EQ(get_first_texture(scene, 0), get_first_texture(scene, 1));
}

TEST(Include, RejectsCycles) {
  const SceneDirectory directory;
  directory.write_file("a.json", R"({"layers": [{"include": "b.json"}]})");
  directory.write_file("b.json", R"({"include": "./a.json"})");
  EXPECT_THAT(directory.capture_layers_error(R"({"include": "a.json"})"),
              testing::AllOf(HasSubstr("b.json: /include: "), HasSubstr("a.json includes itself")));
}

TEST(Include, RejectsTreeOverLimitsWithoutExpandingIt) {
  const SceneDirectory directory;
  const auto capture_chain_error = [&](int length, int include_count) {
    directory.write_file("0.json", R"({"sprite": "dot.png"})");
    for (int i = 1; i <= length; ++i) {
      std::string layers = R"({"layers": []})";
      for (int copy = 0; copy < include_count; ++copy)
        layers += R"(, {"include": ")" + std::to_string(i - 1) + R"(.json"})";
      directory.write_file(std::to_string(i) + ".json", R"({"layers": [)" + layers + "]}");
    }
    return directory.capture_layers_error(R"({"include": ")" + std::to_string(length) + R"(.json"})");
  };
  EXPECT_THAT(capture_chain_error(20, 10), HasSubstr("more layers than the limit of 200,000"));
  EXPECT_THAT(capture_chain_error(32, 1), HasSubstr("more nested includes than the limit of 32"));
  EXPECT_EQ(capture_chain_error(31, 1), "no error");
}

TEST(SceneFile, StopsParsingAtLayerLimit) {
  std::string layers = R"({"layers": [{}]}, {"layers": [)";
  for (std::size_t i = 2; i < limits::kMaxLayerCount; ++i) layers += "{},";
  EXPECT_THAT(SceneDirectory().capture_layers_error(layers + "invalid JSON"),
              HasSubstr("scene.json: /layers/1/layers: there are more layers than the limit of 200,000"));
}

TEST(Include, RejectsTooManyLayersBeforeDecodingImages) {
  const SceneDirectory directory;
  std::string sprite_layers = "{}";
  std::string layers = "{}";
  for (int i = 0; i < 500; ++i) {
    sprite_layers += R"(, {"sprite": "dot.png"})";
    layers += R"(, {"include": "dots.json"})";
  }
  directory.write_file("dots.json", R"({"layers": [)" + sprite_layers + "]}");
  const auto file = directory.write_file("a.json", R"({"background": "dot.png", "layers": [)" + layers + "]}");
  assets::AssetCache cache;
  EXPECT_THAT(capture_error_message([&] { load_scenes(file, {}, cache); }),
              HasSubstr("/layers: there are more layers"));

  const Fingerprint cache_key = Fingerprint{}.combine_with(io::read_file(directory / "dot.png"));
  EXPECT_EQ(cache.get_or_create<image::RgbaImage>(cache_key, [] { return image::RgbaImage(); })->get_size(),
            PixelSize{});
}

TEST(LoadScenes, CorruptFileErrorHasLocationOfPathField) {
  const SceneDirectory directory;
  const std::string image_path = directory.write_file("bad1.png", "not an image").string();
  const std::string audio_path = directory.write_file("bad.wav", "not a recording").string();
  directory.write_file("sheet.json", R"({"frames": {}, "meta": {"image": "bad1.png"}})");
  for (const auto& [layer, message] : std::vector<std::pair<std::string, std::string>>{
           {R"({"sprite": "bad1.png"})", "scene.json: /layers/0/sprite: " + image_path},
           {R"({"sprite": "dot.png", "mask": {"image": "bad1.png"}})", "/layers/0/mask/image: " + image_path},
           {R"({"cels": ["dot.png", "bad1.png"]})", "/layers/0/cels/1: " + image_path},
           {R"({"cels": {"sequence": "bad#.png"}})", "/layers/0/cels/sequence: " + image_path},
           {R"({"cels": {"sheet": "sheet.json"}})", "sheet.json: /meta/image: " + image_path},
           {R"({"sprite": "dot.png", "opacity": {"speech": "bad.wav"}})", "/opacity/speech: " + audio_path}}) {
    EXPECT_THAT(directory.capture_layers_error(layer), HasSubstr(message + ": "));
  }
  EXPECT_THAT(directory.capture_layers_error("", R"("background": "bad1.png",)"),
              HasSubstr("/background: " + image_path));
}

TEST(SkeletonFile, RejectsTooManyBonesAcrossLayers) {
  const SceneDirectory directory;
  std::string bones = R"({"name": "root", "angle": 0})";
  std::string layers = R"({"skeleton": "rig.json"})";
  for (int i = 0; i < 2500; ++i) {
    bones += R"(, {"angle": 0, "name": ")" + std::to_string(i) + "\"}";
    layers += R"(, {"skeleton": "rig.json"})";
  }
  directory.write_file("rig.json", R"({"bones": [)" + bones + "]}");
  EXPECT_THAT(directory.capture_layers_error(layers), HasSubstr("in all skeleton layers than the limit of 5,000,000"));
}

}  // namespace
}  // namespace kadr::load
