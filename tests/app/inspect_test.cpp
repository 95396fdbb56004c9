#include "io/json.h"
#include "support/child_process.h"
#include "support/points.h"
#include "support/scene_directory.h"

namespace kadr::app {
namespace {

constexpr const char* kInspectedScene = R"({"size": [64, 64], "last_frame": 2, "layers": [
  {"name": "a \"b\"\u001b", "position": [10, 20],
   "skeleton": {"bones": [{"name": "arm", "length": 5, "angle": {"from": 0, "to": 90}}]}},
  {"name": "face", "sprite": "dot.png", "opacity": 0.5, "mesh": {"grid": [1, 1]},
   "morph": {"targets": {"open": {"offsets": {"0": [4, 0]}}}, "channels": [{"target": "open", "weight": 0.25}]}}]})";

ProcessResult run_inspect(std::string_view scene, Arguments options) {
  const SceneDirectory directory;
  options.insert(options.begin(), {"inspect", directory.write_file("scene.json", scene)});
  return run_program(options);
}

TEST(InspectCommand, JsonContainsBonesDrawsAndMorphWeights) {
  const ProcessResult result = run_inspect(kInspectedScene, {"--json", "--frames", "1-2"});
  ASSERT_EQ(result.exit_status, 0) << result;
  const io::JsonDocument report(result.stdout_text, "report");
  const std::vector<io::JsonField> frames = report.get_root()["frames"].get_items();
  ASSERT_EQ(frames.size(), 2);
  EXPECT_EQ(frames[1]["frame"].get_number(), 2);

  const std::vector<io::JsonField> layers = frames[1]["layers"].get_items();
  EXPECT_EQ(layers[0]["name"].get_string(), "a \"b\"\x1b");
  EXPECT_THAT(layers[0]["bones"].get_items()[0]["tip"].get_vec2(), IsNearPoint({10, 15}));
  const io::JsonField face = layers[1]["draws"].get_items()[0];
  EXPECT_THAT(face["vertices"].get_items()[0].get_vec2(), IsNearPoint({1, 0}));
  EXPECT_EQ(face["color"].get_items()[3].get_number(), 0.5);
  EXPECT_EQ(face["morph"]["neutral"].get_number(), 0.75);
}

TEST(InspectCommand, TextOutputEscapesControlCharacters) {
  const std::string text = run_inspect(kInspectedScene, {}).stdout_text;
  EXPECT_THAT(text, testing::StartsWith("scene: 64x64, 24 fps, 3 frames"));
  EXPECT_THAT(text, testing::HasSubstr("10, 20 to 10, 15; angle 90"));
  EXPECT_EQ(text.find('\x1b'), std::string::npos);
}

TEST(InspectCommand, OutOfRangeFramesFailBeforeAnyOutput) {
  const ProcessResult result = run_inspect(kInspectedScene, {"--json", "--frames", "2-3"});
  EXPECT_EQ(result.exit_status, 2);
  EXPECT_EQ(result.stdout_text, "");
}

TEST(InspectCommand, JsonRemainsValidIfCoordinatesOverflow) {
  std::string layer = R"({"sprite": "dot.png"})";
  for (int i = 0; i < 40; ++i) layer.insert(0, R"({"scale": 1e9, "layers": [)").append("]}");
  const ProcessResult result = run_inspect(R"({"size": [8, 8], "layers": [)" + layer + "]}", {"--json"});
  EXPECT_THAT(result.stdout_text, testing::HasSubstr("null"));
  EXPECT_EQ(capture_error_message([&] { io::JsonDocument(result.stdout_text, "report"); }), "no error");
}

}  // namespace
}  // namespace kadr::app
