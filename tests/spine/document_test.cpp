#include <format>
#include <string_view>
#include <utility>
#include <variant>

#include "import/spine/document.h"
#include "import/spine/json_parser.h"
#include "spine/test_rig.h"

namespace kadr::spine {
namespace {

io::JsonDocument make_export(std::string_view version, std::string_view sections) {
  return {std::format(R"({{"skeleton": {{"spine": "{}"}}, "bones": [{{"name": "root"}}, {{"name": "arm"}}],
                           "slots": [{{"name": "s", "bone": "arm"}}], {}}})",
                      version, sections),
          "rig.json"};
}

TEST(SpineJsonParser, EquivalentCurvesOfDifferentVersionsHaveOneNormalForm) {
  for (const auto& [version, keyframes] :
       {std::pair{"3.8.99",
                  R"({"time": 1, "angle": 10, "curve": 0.25, "c2": 0.5, "c3": 0.75}, {"time": 3, "angle": 410})"},
        std::pair{"4.2.22", R"({"time": 1, "value": 10, "curve": [1.5, 30, 2.5, 50]}, {"time": 3, "value": 50})"}}) {
    const io::JsonDocument json = make_export(
        version, std::format(R"("animations": {{"a": {{"bones": {{"arm": {{"rotate": [{}]}}}}}}}})", keyframes));

    const AnimationData animation = parse_spine_json(json.get_root()).animations.at(0);

    const auto& timeline = animation.bone_timelines.at(0);
    EXPECT_EQ(animation.duration_seconds, 3);
    EXPECT_EQ(timeline.target_index, 1);
    EXPECT_EQ(timeline.keyframes.at(1).value, 50);
    EXPECT_THAT(timeline.keyframes[0].curve.control_points,
                testing::ElementsAre(IsNearPoint(0.25, 20), IsNearPoint(0.75, 40)));
  }
}

TEST(SpineJsonParser, LinkedMeshResolvesSourceInLaterSkin) {
  const io::JsonDocument json = make_export("4.2.22", R"("skins": [
      {"name": "first", "attachments": {"s": {"m": {"type": "linkedmesh", "skin": "second", "parent": "m"}}}},
      {"name": "second", "attachments": {"s": {"m": {"type": "mesh", "uvs": [0, 0], "vertices": [0, 0], "triangles": []}}}}])");

  const SpineDocument document = parse_spine_json(json.get_root());

  EXPECT_EQ(std::get<LinkedMeshData>(document.attachments.at(0).geometry).source_index, 1);
}

}  // namespace
}  // namespace kadr::spine
