#include <array>
#include <format>
#include <string>
#include <utility>

#include "spine/test_rig.h"

namespace kadr::spine {
namespace {

using testing::ElementsAre;

TEST(SpineTimelines, BoneValuesAreRelativeToSetupPoseAndStartAtFirstKeyframe) {
  const scene::Scene scene = TestRig{.bones = R"({"name": "b", "x": 5, "length": 10, "rotation": 90, "scaleX": 2})",
                                     .animation = R"("bones": {"b": {
      "translatey": [{"time": 1, "value": 10}, {"time": 2, "value": 30, "curve": "stepped"}, {"time": 3}],
      "scalex": [{"time": 2, "value": 3}], "shearx": [{"time": 2.5, "value": 90}]}})"}
                                 .load_scene();
  EXPECT_THAT(inspect_rig(scene, 9).bones[0].tip, IsNearPoint(5, -20));
  EXPECT_THAT(inspect_rig(scene, 15).bones[0].tip, IsNearPoint(5, -40));
  EXPECT_THAT(inspect_rig(scene, 24).bones[0].tip, IsNearPoint(5, -90));
  EXPECT_THAT(inspect_rig(scene, 29).bones[0].tip, IsNearPoint(-55, -30));
}

TEST(SpineTimelines, OnlyVersion38RotatesAlongShorterArc) {
  const auto compute_midpoint_angle = [](const char* version, const char* key) {
    const TestRig rig{
        .version = version,
        .animation = std::format(R"("bones": {{"b": {{"rotate": [{{}}, {{"time": 1, "{}": 350}}]}}}})", key)};
    return inspect_rig(rig.load_scene(), 5).bones[1].angle;
  };
  EXPECT_NEAR(compute_midpoint_angle("3.8.99", "angle"), -5, 1e-9);
  EXPECT_NEAR(compute_midpoint_angle("4.0.64", "value"), 175, 1e-9);
}

TEST(SpineTimelines, BezierCurvesAreFlattenedToTenSegments) {
  // With control points at thirds of the interval, the curve is 100 (3u^2 - 2u^3): 2.8 at u = 0.1 and 10.4 at 0.2.
  for (const auto& [version, curve] :
       {std::pair{"3.8.99", R"(0.33333333333, "c3": 0.66666666667)"},
        std::pair{"4.3.75-beta", "[0.66666666667, 0, 1.33333333333, 100, 0, 0, 0, 0]"}}) {
    const scene::Scene scene =
        TestRig{.version = version,
                .animation = std::format(
                    R"("bones": {{"b": {{"translate": [{{"curve": {}}}, {{"time": 2, "x": 100}}]}}}})", curve)}
            .load_scene();
    EXPECT_THAT(inspect_rig(scene, 2).bones[1].start, IsNearPoint(2.8, 0));
    EXPECT_THAT(inspect_rig(scene, 3).bones[1].start, IsNearPoint(6.6, 0));
  }
}

TEST(SpineTimelines, TimeRoundedToFourDecimalsSnapsToFrame) {
  const TestRig rig{.animation = R"("slots": {"s": {"attachment": [{"time": 0.6667}]}})"};
  const scene::Scene scene = rig.bake_scenes().at(0);
  EXPECT_EQ(scene.last_frame, 20);
  EXPECT_EQ(inspect_rig(scene, 19).draws.size(), 1);
  EXPECT_EQ(inspect_rig(scene, 20).draws.size(), 0);
}

TEST(SpineTimelines, InheritTimelineSwitchesInheritMode) {
  const scene::Scene scene =
      TestRig{
          .bones =
              R"({"name": "root", "rotation": 90, "scaleX": 2, "scaleY": -2}, {"name": "b", "parent": "root", "length": 10})",
          .animation = R"("events": [{"time": 1, "name": "end"}], "bones": {"b": {"inherit": [
          {"time": 0.1, "inherit": "onlyTranslation"}, {"time": 0.2, "inherit": "noRotationOrReflection"},
          {"time": 0.3, "inherit": "noScale"}, {"time": 0.4, "inherit": "noScaleOrReflection"}]}})"}
          .load_scene();
  EXPECT_THAT(inspect_rig(scene, 0).bones[1].tip, IsNearPoint(0, -20));
  EXPECT_THAT(inspect_rig(scene, 1).bones[1].tip, IsNearPoint(10, 0));
  EXPECT_THAT(inspect_rig(scene, 2).bones[1].tip, IsNearPoint(20, 0));
  EXPECT_THAT(inspect_rig(scene, 3).bones[1].tip, IsNearPoint(0, -10));
  EXPECT_THAT(inspect_rig(scene, 3).draws[0].vertices[0], IsNearPoint(2, 2));
  EXPECT_THAT(inspect_rig(scene, 4).draws[0].vertices[0], IsNearPoint(-2, 2));
}

TEST(SpineTimelines, ColorTimelinesReplaceOnlyTheirChannels) {
  const auto compute_tints = [](const char* timelines) {
    const TestRig rig{
        .slots = R"({"name": "s", "bone": "b", "attachment": "white", "color": "ff000033", "dark": "0000FF"})",
        .animation = std::format(R"("slots": {{"s": {{{}}}}})", timelines)};
    const raster::CompositeOptions composite = scene::build_draw_list(rig.load_scene(), 5).at(0).composite;
    return std::pair{convert_to_rgba(composite.color), convert_to_rgba(composite.dark_tint)};
  };
  EXPECT_EQ(compute_tints(R"("rgb": [{"color": "00ff00"}])"), std::pair(Rgba{0, 255, 0, 0x33}, kBlueTexel));
  EXPECT_EQ(compute_tints(R"("alpha": [{}, {"time": 1, "value": 0.8}])"), std::pair(Rgba{255, 0, 0, 102}, kBlueTexel));
  EXPECT_EQ(compute_tints(R"("rgb2": [{"light": "0000ff", "dark": "ff0000"}])"),
            std::pair(Rgba{0, 0, 255, 0x33}, kRedTexel));
  EXPECT_EQ(compute_tints(R"("rgba2": [{"light": "0000ffff", "dark": "00ff00"}])"), std::pair(kBlueTexel, kGreenTexel));
}

TEST(SpineTimelines, DrawOrderPositionsMovedSlotsFirst) {
  TestRig rig{.slots = "", .attachments = "", .animation = R"("drawOrder": [
      {"time": 0.1, "offsets": [{"slot": "A", "offset": 2}, {"slot": "D", "offset": -3}]}, {"time": 0.2}, {"time": 1}])"};
  for (const char name : {'A', 'B', 'C', 'D'}) {
    const char* comma = name == 'A' ? "" : ",";
    rig.slots += std::format(R"({}{{"name": "{}", "bone": "b", "attachment": "white"}})", comma, name);
    rig.attachments += std::format(R"({}"{}": {{"white": {{"width": 4, "height": 4}}}})", comma, name);
  }
  const scene::Scene scene = rig.load_scene();
  std::string orders;
  for (int frame = 0; frame < 3; ++frame) {
    for (const inspect::InspectedDraw& draw : inspect_rig(scene, frame).draws) orders += draw.name;
  }
  EXPECT_EQ(orders,
            "ABCD"
            "DBAC"
            "ABCD");
}

TEST(SpineTimelines, DeformAppliesPerInfluenceAndToInheritingLinkedMeshes) {
  const TestRig rig{
      .bones = R"({"name": "root"}, {"name": "b", "parent": "root", "rotation": 90})",
      .attachments = R"("s": {"white": {"type": "mesh", "uvs": [0, 0, 1, 0, 0, 1], "triangles": [0, 1, 2],
          "vertices": [1, 0, 0, 0, 1,  2, 0, 4, 0, 0.5, 1, 0, -4, 0.5,  1, 0, 0, -4, 1]}})",
      .skins =
          R"({"name": "inheriting", "attachments": {"s": {"white": {"type": "linkedmesh", "path": "f01", "parent": "white"}}}},
                  {"name": "independent", "attachments": {"s": {"white": {"type": "linkedmesh", "parent": "white", "timelines": false}}}})",
      .animation = R"("attachments": {"default": {"s": {"white": {"deform": [
          {"time": 0.2, "offset": 3, "vertices": [8, 16]}, {"time": 0.4}, {"time": 1}]}}}})"};
  const auto compute_vertex = [&](const char* skin, int frame) {
    return inspect_rig(rig.load_scene(std::format(R"("play": "a", "skin": "{}")", skin)), frame).draws[0].vertices[1];
  };
  EXPECT_THAT(compute_vertex("default", 1), IsNearPoint(4, 0));
  EXPECT_THAT(compute_vertex("default", 2), IsNearPoint(4, -12));
  EXPECT_THAT(compute_vertex("inheriting", 3), IsNearPoint(4, -6));
  EXPECT_THAT(compute_vertex("independent", 3), IsNearPoint(4, 0));
}

TEST(SpineTimelines, SequenceModesSelectExpectedImages) {
  const auto list_image_indices = [](const char* keys) {
    const scene::Scene scene =
        TestRig{
            .attachments =
                R"("s": {"white": {"path": "f", "width": 4, "height": 4, "sequence": {"count": 3, "digits": 2, "setup": 1}}})",
            .animation = std::format(
                R"("events": [{{"time": 1}}], "attachments": {{"default": {{"s": {{"white": {{"sequence": [{}]}}}}}}}})",
                keys)}
            .load_scene();
    std::string cels;
    for (int frame = 0; frame < 7; ++frame) cels += std::to_string(inspect_rig(scene, frame).draws[0].cel);
    return cels;
  };
  EXPECT_EQ(list_image_indices(R"({"time": 0.2, "index": 2, "delay": 0.1})"), "1122222");
  EXPECT_EQ(list_image_indices(R"({"mode": "once", "delay": 0.2})"), "0011222");
  EXPECT_EQ(list_image_indices(R"({"mode": "loop", "delay": 0.1, "index": 1})"), "1201201");
  EXPECT_EQ(list_image_indices(R"({"mode": "pingpong", "delay": 0.1})"), "0121012");
  EXPECT_EQ(list_image_indices(R"({"mode": "onceReverse", "delay": 0.1})"), "2100000");
  EXPECT_EQ(list_image_indices(R"({"mode": "loopReverse", "delay": 0.1})"), "2102102");
  EXPECT_EQ(list_image_indices(R"({"mode": "pingpongReverse", "delay": 0.1})"), "2101210");
  EXPECT_EQ(list_image_indices(R"({"delay": 0.1}, {"time": 0.3, "mode": "loop"})"), "0000120");
}

constexpr const char* kBonesWithTarget = R"({"name": "root"}, {"name": "b", "parent": "root", "length": 10},
    {"name": "target", "parent": "root", "x": 30, "y": 40, "rotation": 60})";

TEST(SpineConstraints, EvaluationOrderIsRespectedInEveryVersion) {
  const auto compute_bone_tip = [](const char* version, const char* constraints) {
    return inspect_rig(
               TestRig{.version = version, .bones = kBonesWithTarget, .extra_sections = constraints}.load_scene(), 0)
        .bones[1]
        .tip;
  };
  // The transform constraint first moves the bone below the target, so IK rotates it to vertical.
  EXPECT_THAT(compute_bone_tip("4.1.24", R"("ik": [{"name": "n", "order": 1, "bones": ["b"], "target": "target"}],
      "transform": [{"name": "n", "bones": ["b"], "target": "target", "mixRotate": 0, "mixY": 0}],)"),
              IsNearPoint(30, -10));
  EXPECT_THAT(
      compute_bone_tip("4.3.10", R"("constraints": [{"type": "ik", "name": "aim", "bones": ["b"], "target": "target"},
      {"type": "transform", "name": "slide", "bones": ["b"], "source": "target", "properties": {"x": {"to": {"x": {}}}}}],)"),
      IsNearPoint(36, -8));
  EXPECT_THAT(
      compute_bone_tip("3.8.99", R"("transform": [{"name": "n", "bones": ["b"], "target": "target", "rotateMix": 0,
      "translateMix": 0.5}],)"),
      IsNearPoint(25, -20));
}

TEST(SpineConstraints, Version43MapsSourcePropertyToTargetProperty) {
  const auto compute_bone_start = [](const char* keys) {
    const TestRig rig{.version = "4.3.10",
                      .bones = kBonesWithTarget,
                      .extra_sections = std::format(
                          R"("constraints": [{{"type": "transform", "name": "n", "bones": ["b"], "source": "target", {}
            "properties": {{"rotate": {{"offset": 20, "to": {{"x": {{"offset": 5, "max": 50, "scale": 2}}}}}}}}}}],)",
                          keys)};
    return inspect_rig(rig.load_scene(), 0).bones[1].start;
  };
  EXPECT_THAT(compute_bone_start(""), IsNearPoint(85, 0));
  EXPECT_THAT(compute_bone_start(R"("clamp": true, "localSource": true, "localTarget": true,)"), IsNearPoint(50, 0));
}

TEST(SpineConstraints, PathTimelinesAnimatePositionSpacingAndMix) {
  const scene::Scene scene =
      TestRig{
          .bones =
              R"({"name": "root"}, {"name": "b", "parent": "root", "length": 10}, {"name": "c", "parent": "root"})",
          .slots = R"({"name": "s", "bone": "root", "attachment": "line"})",
          .attachments = R"("s": {"line": {"type": "path", "vertexCount": 6, "lengths": [90, 180],
          "vertices": [0, -30, 0, 0, 0, 30, 0, 60, 0, 90, 0, 120]}})",
          .extra_sections =
              R"("path": [{"name": "p", "bones": ["b", "c"], "target": "s", "positionMode": "fixed", "spacingMode": "fixed"}],)",
          .animation =
              R"("path": {"p": {"position": [{}, {"time": 1, "value": 50}], "spacing": [{"value": 7}],
          "mix": [{"time": 0.6, "mixRotate": 0, "mixX": 0.5}]}})"}
          .load_scene();
  EXPECT_THAT(inspect_rig(scene, 4).bones[1].tip, IsNearPoint(0, -30));
  EXPECT_THAT(inspect_rig(scene, 4).bones[2].start, IsNearPoint(0, -27));
  EXPECT_THAT(inspect_rig(scene, 8).bones[1].tip, IsNearPoint(10, -20));
}

TEST(SpineSkins, CombinedSkinsActivateTheirBonesAndConstraints) {
  const TestRig rig{
      .bones =
          R"({"name": "root"}, {"name": "b", "parent": "root", "length": 10}, {"name": "hat", "parent": "root", "y": 5, "skin": true})",
      .slots =
          R"({"name": "s", "bone": "b", "attachment": "white"}, {"name": "top", "bone": "hat", "attachment": "white"})",
      .attachments = R"("s": {"white": {"width": 4, "height": 4}}, "top": {"white": {"width": 2, "height": 2}})",
      .skins = R"({"name": "red", "attachments": {"s": {"white": {"name": "f01", "width": 4, "height": 4}}}},
                  {"name": "hat_skin", "bones": ["hat"], "ik": ["look"]})",
      .extra_sections = R"("ik": [{"name": "look", "bones": ["b"], "target": "hat", "skin": true}],)"};
  EXPECT_EQ(inspect_rig(rig.load_scene(), 0).draws.size(), 1);
  EXPECT_THAT(inspect_rig(rig.load_scene(), 0).bones[1].tip, IsNearPoint(10, 0));

  const char* layer_keys = R"("skin": ["red", "hat_skin"])";
  EXPECT_THAT(inspect_rig(rig.load_scene(layer_keys), 0).bones[1].tip, IsNearPoint(0, -10));
  EXPECT_EQ(rig.render_frame(0, layer_keys).get_pixel(10, 10), kRedTexel);
  EXPECT_EQ(rig.render_frame(0, layer_keys).get_pixel(10, 5), kWhiteTexel);
}

TEST(SpineLayer, CrossFadesClipsAndOverridesAttachments) {
  const TestRig rig{.attachments = R"("s": {"white": {"width": 4, "height": 4}, "f02": {"width": 4, "height": 4}})",
                    .animations = R"("far": {"bones": {"b": {"translatex": [{"value": 8}]}}})"};
  const scene::Scene scene = rig.load_scene(R"("play": [{"clip": "a"}, {"clip": "far", "start": 2, "fade": 4}],
      "parts": {"s": {"attachment": [{"frame": 0, "value": "white"}, {"frame": 3, "value": "f02"}]}})");
  EXPECT_THAT(inspect_rig(scene, 4).bones[1].start, IsNearPoint(4, 0));
  EXPECT_THAT(
      (std::array{inspect_rig(scene, 2).draws[0].attachment_name, inspect_rig(scene, 3).draws[0].attachment_name}),
      ElementsAre("white", "f02"));
}

}  // namespace
}  // namespace kadr::spine
