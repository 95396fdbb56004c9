#include <initializer_list>
#include <utility>

#include <gmock/gmock.h>

#include "load/json_kind.h"
#include "load/load_scene.h"
#include "support/temporary_directory.h"

namespace kadr::load {
namespace {

void expect_json_kind(JsonKind expected, std::initializer_list<const char*> documents) {
  const TemporaryDirectory directory;
  for (const char* json : documents)
    EXPECT_EQ(classify_json_file(directory.write_file("a.json", json)), expected) << json;
}

TEST(ClassifyJsonFile, RecognizesScenesWithMisspelledOrUnknownKeys) {
  expect_json_kind(JsonKind::scene, {R"({"size": [1, 1]})", R"({"background": "a.png"})",
                                     R"({"szie": [8, 8], "layres": [], "fps": 3})", R"({"camera": {}, "layers": []})",
                                     R"({"background": "a.png", "lyers": [{"sprite": "a.png"}], "title": "a"})",
                                     R"({"fps": 1, "a": 1, "b": 1, "c": 1, "layers": [{"layers": [{"cels": []}]}]})"});
  expect_json_kind(JsonKind::bake_file, {R"({"rig": "hero.json"})", R"({"rig": "hero.json", "scal": 2})",
                                         R"({"rig": "missing", "skin": "a"})"});
}

TEST(ClassifyJsonFile, InvalidJsonAndLayersWithoutSizeAreAmbiguous) {
  expect_json_kind(JsonKind::ambiguous, {R"({"sise": [1, 1], "layers": []})", R"({"layers": []})",
                                         R"({"camera": false, "layers": []})", R"({"size": )", ""});
}

TEST(ClassifyJsonFile, UnrelatedJsonIsNotAScene) {
  expect_json_kind(JsonKind::unrelated,
                   {"[]", "{}", "3", R"({"size": [1920, 1080], "title": "a"})", R"({"size": [8, 8], "players": []})",
                    R"({"name": "game", "version": "1.0.0"})", R"({"size": 12, "font": "a"})",
                    R"({"background": "#fff", "foreground": "#000"})", R"({"rig": "fox", "health": 3})",
                    R"({"id": 1, "title": "a", "layers": [{"tiles": []}]})"});
}

TEST(LoadScene, NamesTheFormatOfJsonThatIsNotAScene) {
  const TemporaryDirectory directory;
  for (const auto& [json, expected] : std::initializer_list<std::pair<const char*, const char*>>{
           {R"({"v": "5.7.4", "fr": 30, "ip": 0, "op": 9, "w": 8, "h": 8, "layers": []})", "a Lottie animation"},
           {R"({"version": "5.5", "name": "a", "armature": []})", "a DragonBones export"},
           {R"({"imagePath": "a.png", "SubTexture": []})", "a DragonBones texture atlas"},
           {R"({"tilewidth": 8, "tileheight": 8, "layers": []})", "a Tiled map"},
           {R"({"bones": [], "slots": []})", "Spine version is unknown"},
           {R"({"bones": [], "parts": []})", "a skeleton"},
           {R"({"frames": {}, "meta": {}})", "a sprite sheet"},
           {R"({"frames": []})", "a sprite sheet"},
           {R"({"textures": []})", "a sprite sheet"},
           {R"({"mouthCues": []})", "a cue file"},
           {R"({"name": "a", "layers": []})", "a layer"},
           {R"({"name": "hud", "camera": false, "layers": [{"sprite": "a.png"}]})", "a layer"},
           {R"({"sprite": "a.png"})", "a layer"},
           {R"({"origin": [0, 0], "size": [1, 1], "fps": "30", "frames": 2, "made_by": "kadr"})", "origin file"}}) {
    const std::filesystem::path file = directory.write_file("a.json", json);
    EXPECT_THAT(capture_error_message([&] { load_scene(file); }), testing::HasSubstr(expected));
    EXPECT_EQ(classify_json_file(file), JsonKind::other_format) << json;
  }
  expect_json_kind(JsonKind::other_format, {R"({"skeleton": {"spine": "4.2.0"}, "bones": [], "slots": []})"});
}

}  // namespace
}  // namespace kadr::load
