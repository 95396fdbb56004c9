#include <format>
#include <initializer_list>
#include <string>
#include <utility>
#include <vector>

#include "support/scene_directory.h"

namespace kadr::load {
namespace {

struct ErrorCase {
  std::string json;
  std::string expected_message;  ///< A substring, usually starting with the location.
};

/// Expects each case, between `prefix` and `suffix`, to fail with the file name, its message and a fix.
void expect_load_errors(const std::string& prefix, const std::string& suffix, const std::vector<ErrorCase>& cases) {
  const SceneDirectory directory;
  directory.write_file("black.png", image::RgbaImage({8, 4}, {0, 0, 0, 255}));
  directory.write_file("small.png", image::RgbaImage({2, 2}, {255, 255, 255, 255}));
  for (const auto& [json, expected_message] : cases) {
    EXPECT_THAT(capture_error_message([&] { directory.load_json(prefix + json + suffix); }),
                testing::AllOf(testing::HasSubstr("scene.json: "), testing::HasSubstr(expected_message),
                               testing::HasSubstr("\n  fix: ")))
        << json;
  }
}

TEST(SceneValidation, RejectsInvalidTopLevelKeys) {
  expect_load_errors(
      "{", "}",
      {{"", R"(top level: the scene has no "size")"},
       {R"("sise": [1, 1])", "/sise: unknown key \"sise\"\n  fix: did you mean \"size\"?"},
       {R"("size": [16385, 1])", "/size/0: 16385 is out of range"},
       {R"("size": [1, 1], "version": 2)", R"(/version: "version" (2) is unsupported)"},
       {R"("size": [1, 1], "fps": "24/0")", R"(/fps: "24/0" is not a frame rate)"},
       {R"("size": [1, 1], "last_frame": 10000001)", "/last_frame: 10000001 is out of range"},
       {R"("size": [1, 1], "background": "#fff")", R"(/background: "#fff" is not a colour)"},
       {R"("size": [1, 1], "background": "white")", R"(/background: "white" is not a colour)"},
       {R"("background": "Dot.png")", "differs only in case"},
       {R"("size": [1, 1], "camera": {"zoom": 0})", R"(/camera/zoom: "zoom" (0) is not positive)"},
       {R"("size": [1, 1], "last_frame": 3, "loop": true, "golden": [3])", "/golden/0: the scene has no frame 3"},
       {R"("bones": [])", "this is a skeleton, not a scene"}});
}

TEST(SceneValidation, RejectsInvalidTracks) {
  expect_load_errors(
      R"({"size": [1, 1], "layers": [{"sprite": "dot.png", "angle": )", "}]}",
      {{"[]", "/angle: the keyframe list is empty"},
       {R"("90")", "/angle: expected a number, found a string"},
       {R"({"from": 0, "to": 1})", R"(/angle: "from" and "to" span the scene, but its duration is undefined)"},
       {R"([{"value": 0}])", "/angle/0: the keyframe has no time"},
       {R"([{"frame": 1, "time": 1, "value": 0}])", R"(/angle/0/time: "time" cannot be used together with "frame")"},
       {R"([{"frame": 2, "value": 0}, {"frame": 1, "value": 0}])", R"(/angle/1: "frame" (1) is earlier)"},
       {R"([{"time": 1e9, "value": 0}])", "/angle/0/time: the time (frame 24000000000) exceeds the limit"},
       {R"([{"frame": "nans", "value": 0}])", "/angle/0/frame: the time (frame nan) exceeds the limit"},
       {R"([{"frame": 0, "value": 0, "ease": "inertia"}])", R"(did you mean "inertial"?)"},
       {R"([{"frame": 0, "value": 0, "ease": [2, 0, 1, 1]}])", "/ease/0: 2 is out of range"},
       {R"({"keys": [{"frame": 0, "value": 0}], "repeat": 0})", R"(/repeat: "repeat" (0) is less than 0.001)"},
       {R"({"keys": [{"frame": 9, "value": 0}], "repeat": 8})", "/keys/0/value: the keyframe at frame 9 is outside"},
       {R"({"speech": "a.wav"})", R"(/speech: "speech" is not supported in this track)"}});
}

TEST(SceneValidation, RejectsInvalidLayers) {
  expect_load_errors(
      R"({"size": [1, 1], "layers": [{)", "}]}",
      {{R"("name": "a")", "/layers/0: the layer has no content"},
       {R"("sprit": "dot.png")", R"(did you mean "sprite"?)"},
       {R"("sprite": "dot.png", "layers": [])", R"("sprite" cannot be used together with "layers")"},
       {R"("sprite": "missing.png")", "missing.png: cannot read"},
       {R"("sprite": "dot.png", "opacity": 50)", "/opacity: 50 is out of range"},
       {R"("sprite": "dot.png", "mask": "small.png")", R"(/mask: "mask" ("small.png") is 2x2, but its sprite is 8x4)"},
       {R"("sprite": "dot.png", "mask": "black.png")", R"(/mask: "mask" ("black.png") hides the whole sprite)"},
       {R"("sprite": "dot.png", "cels": {"grid": [3, 1]})", R"(/grid: "grid" ([3, 1]) does not divide the 8x4 sprite)"},
       {R"("sprite": "dot.png", "cels": {"grid": [2, 1]}, "cel": 2)", "/cel: 2 is out of range"},
       {R"("cels": {"run": "dot.png"}, "cel": "ran")", R"(/cel: no cel is named "ran")"},
       {R"("sprite": "dot.png", "clip": [1, 2, 3])", R"(/clip: "clip" (an array of length 3) is neither)"},
       {R"("sprite": "dot.png", "clip": "door")", R"(/clip: no layer is named "door")"},
       {R"("name": "a", "layers": [{"sprite": "dot.png", "clip": "a"}])", R"(/clip: "clip" ("a") depends on itself)"},
       {R"("sprite": "dot.png", "mesh": {"grid": [999, 999]})", "more vertices than the limit of 200,000"},
       {R"("sprite": "dot.png", "morph": {"targets": {}})", R"(/morph: "morph" requires "mesh")"},
       {R"("sprite": "dot.png", "mesh": {"vertices": [[0, 0], [1, 0], [0, 1]], "triangles": [[0, 1, 3]]})",
        "/mesh/triangles/0/2: the mesh has no vertex 3"},
       {R"("sprite": "dot.png", "mesh": {"vertices": [[0, 0], [1, 0], [0, 1]], "triangles": [[0, 1, 100000]]})",
        "the mesh has no vertex 100000"}});
}

TEST(SceneValidation, RejectsInvalidMorphs) {
  expect_load_errors(
      R"({"size": [1, 1], "layers": [{"sprite": "dot.png", "mesh": {"grid": [1, 1]}, "morph": {)", "}}]}",
      {{R"("targets": {"a": [[0, 0]]})", R"(/targets/a: target "a" has 1 vertices, but its mesh has 4)"},
       {R"("targets": {"a": {"offsets": {"4": [1, 1]}}})", R"(/offsets/4: the mesh has no vertex "4")"},
       {R"("targets": {"a": {"handles": [{"at": [90, 0], "move": [1, 1], "radius": 5}]}})",
        R"(/handles/0: no vertex is within "radius" (5) of "at" ([90, 0]))"},
       {R"("targets": {"open": {}}, "channels": [{"target": "opne"}])", R"(/target: no morph target is named "opne")"},
       {R"("targets": {"a": {}}, "channels": [{"target": "a", "weight": -1}])", "/weight: -1 is out of range"}});
}

TEST(SceneValidation, RejectsInvalidBones) {
  expect_load_errors(
      R"({"size": [1, 1], "layers": [{"skeleton": {"bones": [)", "]}}]}",
      {{R"({"name": "a"})", R"(/bones/0: bone "a" has neither "angle" nor "turn")"},
       {R"({"name": "a", "angle": 0, "turn": 0})", R"(/bones/0/turn: "turn" cannot be used together with "angle")"},
       {R"({"name": "a", "angle": 0}, {"name": "a", "angle": 0})", R"(/bones/1/name: another bone is named "a")"},
       {R"({"name": "a", "angle": 0, "parent": "b"})", R"(/bones/0/parent: no bone is named "b")"},
       {R"({"name": "c", "turn": 0, "parent": "a"}, {"name": "a", "turn": 0, "parent": "b"}, {"name": "b", "turn": 0, "parent": "a"})",
        "/bones/2/parent: the parents form a cycle: a -> b -> a"}});
}

TEST(SceneValidation, RejectsInvalidRigs) {
  const std::string weights_prefix = R"("parts": [{"sprite": "dot.png", "mesh": {"grid": [1, 1]}, "weights": )";
  expect_load_errors(
      R"({"size": [1, 1], "layers": [{"skeleton": {
                      "bones": [{"name": "a", "angle": 0}, {"name": "b", "angle": 0}], )",
      "}]}",
      {{R"("parts": [{"sprite": "dot.png"}]})", "/parts/0: the part is not bound to a bone"},
       {R"("parts": [{"name": "p", "sprite": "dot.png", "bone": "a", "clip": "p"}]})", "depends on itself"},
       {weights_prefix + R"([{"a": 1}]}]})", R"(/weights: "weights" has length 1, but the mesh has 4)"},
       {weights_prefix + R"([{"a": 1}, {"a": -1}, {}, {}]}]})", "/weights/1/a: the weight -1 is negative"},
       {weights_prefix + R"([{"a": 1}, {"a": 0}, {}, {}]}]})", "/weights/1: the weights of vertex 1 are all zero"},
       {weights_prefix + R"([{"c": 1}, {}, {}, {}]}]})", R"(/weights/0/c: no bone is named "c")"},
       {R"("pivot": "foot"})", R"(/pivot: no bone is named "foot")"},
       {R"("ik": [{"bones": ["a", "b"], "target": [0, 0]}]})", R"(/ik/0/bones/1: "b" is not a child of "a")"},
       {R"("animations": {"go": {"bones": {"a": {"turn": 1}}}}})", R"(/a/turn: bone "a" is declared with "angle")"},
       {R"("animations": {"go": {"bones": {"a": {"angle": {"from": 0, "to": 1}}}}}})",
        R"(span clip "go", but its length is 0)"},
       {R"("animations": {"walk": {}}}, "play": "wolk")",
        "/play: no clip is named \"wolk\"\n  fix: did you mean \"walk\"?"},
       {R"("animations": {"go": {}}}, "play": [{"clip": "go", "repeat": true}, "go"])",
        "/play/1: the entry never starts"},
       {R"("animations": {"go": {}}}, "play": [{"clip": "go", "speed": 0}])", "/speed: 0 is out of range"},
       {R"("skins": {}}, "skin": "red")", R"(/skin: no skin is named "red")"},
       {R"("skins": {}}, "atlas": "a.atlas")", R"(/atlas: "atlas" requires "skeleton" to be a Spine export)"}});
}

/// Expects each synonym, as the last key of an object between `prefix` and `suffix`, to suggest its key.
void expect_suggestions(const std::string& prefix, const std::string& suffix,
                        std::initializer_list<std::pair<const char*, const char*>> synonyms) {
  const SceneDirectory directory;
  for (const auto& [synonym, key] : synonyms) {
    const std::string json = std::format(R"({}"{}": 1{})", prefix, synonym, suffix);
    EXPECT_THAT(capture_error_message([&] { directory.load_json(json); }),
                testing::EndsWith(std::format(R"(did you mean "{}"?)", key)));
  }
}

TEST(KeySynonyms, SuggestLayerKeys) {
  expect_suggestions(R"({"size": [8, 8], "layers": [{)", "}]}",
                     {{"rotation", "angle"},
                      {"rotate", "angle"},
                      {"alpha", "opacity"},
                      {"pos", "position"},
                      {"translate", "position"},
                      {"x", "position"},
                      {"y", "position"},
                      {"image", "sprite"},
                      {"pivot", "anchor"},
                      {"origin", "anchor"},
                      {"children", "layers"},
                      {"width", "scale"}});
}

TEST(KeySynonyms, SuggestSceneKeys) {
  expect_suggestions("{", "}",
                     {{"width", "size"}, {"height", "size"}, {"frameRate", "fps"}, {"duration", "last_frame"}});
}

TEST(KeySynonyms, SuggestKeyframeKeys) {
  expect_suggestions(R"({"size": [8, 8], "camera": {"zoom": [{)", "}]}}", {{"easing", "ease"}, {"t", "frame"}});
}

}  // namespace

}  // namespace kadr::load
