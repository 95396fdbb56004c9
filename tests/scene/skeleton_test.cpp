#include "support/points.h"
#include "support/scene_directory.h"

namespace kadr::scene {
namespace {

using testing::ElementsAre;

/// A layer with a two-bone arm that points along +x from (0, 0).
std::string format_arm_layer(const std::string& skeleton_keys, const std::string& layer_keys = "") {
  return R"({"skeleton": {"bones": [{"name": "upper", "length": 4, "angle": 0},
                                    {"name": "lower", "parent": "upper", "length": 4, "turn": 0}], )" +
         skeleton_keys + "}" + (layer_keys.empty() ? "" : ", " + layer_keys) + "}";
}

constexpr const char* kBendClip = R"("animations": {"bend": {"bones": {"lower": {"turn": 90}}}})";

TEST(KeyPair, JointsAreVectorSumsUnderLinearAndInertialEasing) {
  const Scene scene = SceneDirectory().load_layers(R"({"position": [30, 50], "skeleton": {"bones": [
    {"name": "torso", "length": 120, "angle": {"from": 90, "to": 60, "ease": "inertial"}},
    {"name": "arm", "parent": "torso", "length": 70, "angle": {"from": 200, "to": 920}},
    {"name": "hand", "parent": "arm", "length": 20, "turn": 15}]}})",
                                                   R"("last_frame": 21,)");
  for (int frame = 0; frame <= 21; ++frame) {
    const double fraction = frame / 21.0;
    const double eased_fraction = fraction <= 0.5 ? 2 * fraction * fraction : 1 - 2 * (1 - fraction) * (1 - fraction);
    const Vec2 neck = Vec2{30, 50} + compute_link_vector(120, 90 - 30 * eased_fraction);
    const Vec2 wrist = neck + compute_link_vector(70, 200 + 720 * fraction);
    const inspect::InspectedBone hand = inspect_bone(scene, frame, "hand");
    EXPECT_THAT(inspect_bone(scene, frame, "arm").start, IsNearPoint(neck)) << frame;
    EXPECT_THAT(hand.start, IsNearPoint(wrist)) << frame;
    EXPECT_THAT(hand.tip, IsNearPoint(wrist + compute_link_vector(20, 215 + 720 * fraction))) << frame;
    EXPECT_NEAR(compute_length(hand.tip - hand.start), 20, 1e-9) << frame;
  }
  EXPECT_EQ(inspect_bone(scene, 0, "arm").angle, 200);
  EXPECT_EQ(inspect_bone(scene, 21, "arm").angle, 920);
}

TEST(KeyPair, SpansDurationSetByLaterKeyframes) {
  const Scene scene = SceneDirectory().load_layers(R"(
    {"skeleton": {"bones": [{"name": "a", "length": 1, "angle": {"from": 0, "to": 80}}]}},
    {"sprite": "dot.png", "opacity": [{"frame": 0, "value": 1}, {"frame": 8, "value": 0}]})");
  EXPECT_EQ(scene.last_frame, 8);
  EXPECT_EQ(inspect_bone(scene, 2, "a").angle, 20);
}

TEST(Bones, MayPrecedeParentAndOffsetInParentSpace) {
  const Scene scene = SceneDirectory().load_layers(R"({"skeleton": {"bones": [
    {"name": "child", "parent": "up", "turn": 0, "offset": [2, 3]},
    {"name": "up", "length": 10, "angle": 90, "offset": [20, 40]}]}})");
  EXPECT_THAT(inspect_bone(scene, 0, "up").start, IsNearPoint({20, 40}));
  EXPECT_THAT(inspect_bone(scene, 0, "child").start, IsNearPoint({23, 28}));
}

TEST(StickFigure, MergesStrokesOfEqualColorAndScalesWidth) {
  const Scene scene = SceneDirectory().load_layers(R"({"scale": 2, "skeleton": {"width": 3, "bones": [
    {"name": "a", "length": 5, "angle": 0}, {"name": "b", "parent": "a", "length": 5, "angle": 90},
    {"name": "hidden", "length": 5, "angle": 0, "width": 0},
    {"name": "head", "parent": "b", "turn": 0, "width": 8, "color": "#FF0000"}]}})");
  EXPECT_TRUE(build_draw_list(scene, 0) ==
              (raster::DrawList{{raster::StrokeDraw{{{{0, 0}, {10, 0}, 6}, {{10, 0}, {10, -10}, 6}}}, {kBlack}},
                                {raster::StrokeDraw{{{{10, -10}, {10, -10}, 16}}}, {Color{1, 0, 0, 1}}}}));
}

TEST(Slot, KeepsExactRestPositionAndFollowsBone) {
  const Scene scene = SceneDirectory().load_layers(R"({"position": [20, 20], "skeleton": {
    "bones": [{"name": "a", "length": 9, "angle": {"from": 37, "to": 127}}],
    "parts": [{"sprite": "dot.png", "bone": "a", "position": [5, 1]}]}})",
                                                   R"("last_frame": 4,)");
  EXPECT_EQ(std::get<raster::SpriteDraw>(build_draw_list(scene, 0).at(0).content).to_canvas,
            Affine::make_translation({25, 21}));
  EXPECT_THAT(inspect_draw(scene, 4).vertices,
              ElementsAre(IsNearPoint({21, 15}), IsNearPoint({21, 7}), IsNearPoint({25, 7}), IsNearPoint({25, 15})));
}

TEST(Skinning, BlendsBonesByNormalizedWeightsAfterMorphing) {
  const Scene scene = SceneDirectory().load_layers(format_arm_layer(R"("parts": [{"sprite": "dot.png",
    "mesh": {"vertices": [[0, 0], [6, 0], [8, 4]], "triangles": [[0, 1, 2]]},
    "weights": [{"upper": 1}, {"upper": 3, "lower": 1}, {"upper": 0, "lower": 2}],
    "morph": {"targets": {"long": {"offsets": {"2": [4, 0]}}}, "channels": [{"target": "long", "weight": 0.5}]}}], )" +
                                                                        std::string(kBendClip),
                                                                    R"("play": "bend")"));
  EXPECT_THAT(
      inspect_draw(scene, 0).vertices,
      ElementsAre(IsNearPoint({0, 0}), IsNearPoint(Vec2{6, 0} * 0.75 + Vec2{4, -2} * 0.25), IsNearPoint({8, -6})));
}

TEST(Skinning, StaysFiniteForZeroLengthBonesAndDegenerateTriangles) {
  const Scene scene = SceneDirectory().load_layers(R"({"skeleton": {
    "bones": [{"name": "a", "angle": 0}, {"name": "b", "parent": "a", "turn": 30}],
    "ik": [{"bones": ["a", "b"], "target": [0, 0]}],
    "parts": [{"sprite": "dot.png", "bones": ["a", "b"]},
              {"sprite": "dot.png", "bones": ["a", "b"],
               "mesh": {"vertices": [[0, 0], [0, 0], [0, 0]], "triangles": [[0, 1, 2]]}}]}})");
  for (const std::size_t draw_index : {0, 1}) {
    for (const Vec2 vertex : inspect_draw(scene, 0, draw_index).vertices)
      EXPECT_TRUE(std::isfinite(vertex.x + vertex.y));
  }
}

TEST(IkConstraint, HonorsBendDirectionAndAimsAtUnreachableTarget) {
  const Scene scene = SceneDirectory().load_layers(format_arm_layer(R"("ik": [{"bones": ["upper", "lower"],
    "target": [{"frame": 1, "value": [4, -4]}, {"frame": 2, "value": [0, 100]}],
    "bend": [{"frame": 0, "value": "counterclockwise"}, {"frame": 1, "value": "clockwise"}],
    "mix": [{"frame": 2, "value": 1}, {"frame": 3, "value": 0}]}])"));
  EXPECT_THAT(inspect_bone(scene, 0, "lower").start, IsNearPoint({4, 0}, 1e-6));
  EXPECT_THAT(inspect_bone(scene, 1, "lower").start, IsNearPoint({0, -4}, 1e-6));
  EXPECT_THAT(inspect_bone(scene, 1, "lower").tip, IsNearPoint({4, -4}, 1e-6));
  EXPECT_THAT(inspect_bone(scene, 2, "lower").tip, IsNearPoint({0, 8}, 1e-6));
  EXPECT_THAT(inspect_bone(scene, 3, "lower").tip, IsNearPoint({8, 0}, 1e-6));
}

constexpr const char* kSwingClips = R"("animations": {
  "swing": {"length": 10, "bones": {"upper": {"angle": {"from": 0, "to": 100}}, "lower": {"turn": 5}}},
  "left": {"bones": {"upper": {"angle": 170}}}, "other": {"bones": {"upper": {"angle": -170}}},
  "wave": {"length": 4, "bones": {"upper": {"angle": -90}, "lower": {"turn": 45}}}})";

std::vector<double> sample_upper_angles(const std::string& play, std::initializer_list<int> frames) {
  const Scene scene = SceneDirectory().load_layers(format_arm_layer(kSwingClips, R"("play": )" + play));
  std::vector<double> angles;
  for (const int frame : frames) angles.push_back(std::round(inspect_bone(scene, frame, "upper").angle * 1e6) / 1e6);
  return angles;
}

TEST(Playback, ClipNameAloneLoops) {
  EXPECT_THAT(sample_upper_angles(R"("swing")", {0, 9, 10, 100'003}), ElementsAre(0, 90, 0, 30));
}

TEST(Playback, AppliesStartSpeedAndRepeatThenHoldsLastPose) {
  EXPECT_THAT(sample_upper_angles(R"([{"clip": "swing", "start": 4, "speed": 2, "repeat": 2}])", {3, 5, 10, 14, 99}),
              ElementsAre(0, 20, 20, 100, 100));
  EXPECT_THAT(sample_upper_angles(R"([{"clip": "swing", "repeat": 1.5}])", {12, 15, 99}), ElementsAre(20, 50, 50));
}

TEST(Playback, EntryWithoutStartFollowsPreviousEntry) {
  EXPECT_THAT(sample_upper_angles(R"(["swing", "wave", "left"])", {9, 10, 13, 14}), ElementsAre(90, -90, -90, 170));
}

TEST(Playback, CrossFadesAlongShortestArc) {
  EXPECT_THAT(sample_upper_angles(R"(["left", {"clip": "other", "start": 10, "fade": 4}])", {10, 11, 12, 14}),
              ElementsAre(170, 175, 180, -170));
}

TEST(Playback, FadesPropertiesOfPreviousClipToRestPose) {
  const Scene scene = SceneDirectory().load_layers(
      format_arm_layer(kSwingClips, R"("play": ["wave", {"clip": "left", "start": 2, "fade": 3}])"));
  EXPECT_NEAR(inspect_bone(scene, 3, "lower").angle - inspect_bone(scene, 3, "upper").angle, 30, 1e-9);
  EXPECT_EQ(scene.last_frame, 5);
}

TEST(Playback, OverlayAffectsOnlyListedBonesAndFadesInAndOut) {
  const Scene scene = SceneDirectory().load_layers(format_arm_layer(
      kSwingClips, R"("play": ["swing", {"clip": "wave", "bones": ["lower"], "start": 2, "fade": 2}])"));
  std::vector<double> relative_angles;
  for (int frame = 0; frame < 10; ++frame) {
    EXPECT_NEAR(inspect_bone(scene, frame, "upper").angle, 10 * frame, 1e-9);
    relative_angles.push_back(std::round(inspect_bone(scene, frame, "lower").angle - 10 * frame));
  }
  EXPECT_THAT(relative_angles, ElementsAre(5, 5, 5, 25, 45, 45, 45, 25, 5, 5));
}

TEST(Playback, OverlayIgnoresIkOfUnlistedBones) {
  const auto get_upper_angle = [](const std::string& bone) {
    const Scene scene = SceneDirectory().load_layers(format_arm_layer(
        R"("ik": [{"name": "aim", "bones": "upper", "target": [0, -9], "mix": 0}],
           "animations": {"point": {"ik": {"aim": {"mix": 1}}}})",
        R"("play": [{"clip": "point", "bones": ")" + bone + R"("}])"));
    return inspect_bone(scene, 0, "upper").angle;
  };
  EXPECT_NEAR(get_upper_angle("upper"), 90, 1e-9);
  EXPECT_NEAR(get_upper_angle("lower"), 0, 1e-9);
}

TEST(Playback, LayerTracksOverrideClips) {
  const Scene scene = SceneDirectory().load_layers(
      format_arm_layer(kSwingClips, R"("play": "swing", "bones": {"lower": {"turn": -20}})"));
  EXPECT_NEAR(inspect_bone(scene, 5, "lower").angle, 30, 1e-9);
}

TEST(Playback, AnimatesSlotsAndCrossFadesMorphTargets) {
  const Scene scene = SceneDirectory().load_layers(format_arm_layer(
      R"("parts": [{"name": "face", "sprite": "dot.png", "bone": "upper", "mesh": {"grid": [1, 1]},
                    "morph": {"targets": {"sad": {}, "glad": {}}, "channels": [{"name": "mood"}]}},
                   {"name": "hat", "sprite": "dot.png", "bone": "upper"}],
         "animations": {"cry": {"parts": {"face": {"channels": {"mood": {"target": "sad", "weight": 0.8}}}}},
                        "grin": {"parts": {"face": {"z": 1, "opacity": 0.2,
                                                    "channels": {"mood": {"target": "glad", "weight": 0.4}}}}}})",
      R"("play": ["cry", {"clip": "grin", "fade": 4}])"));
  const auto match_weight = [](const char* name, double weight) {
    return testing::Pair(name, testing::DoubleNear(weight, 1e-12));
  };
  EXPECT_THAT(inspect_draw(scene, 1).morph_weights,
              ElementsAre(match_weight("neutral", 0.3), match_weight("sad", 0.6), match_weight("glad", 0.1)));
  EXPECT_DOUBLE_EQ(inspect_draw(scene, 1).color.a, 0.8);
  EXPECT_EQ(inspect_draw(scene, 4).name, "hat");
}

TEST(Skins, ReplaceOrHideAttachmentsInOrder) {
  const SceneDirectory directory;
  directory.write_file("tall.png", image::RgbaImage({2, 30}, {1, 2, 3, 255}));
  const auto get_corner_with_skin = [&](const std::string& skin) {
    const Scene scene = directory.load_layers(format_arm_layer(
        R"("parts": [{"name": "hat", "sprite": "dot.png", "bone": "upper", "position": [1, 0]}],
           "skins": {"top": {"hat": {"sprite": "tall.png"}}, "bare": {"hat": null}})",
        R"("skin": )" + skin));
    return build_draw_list(scene, 0).empty() ? Vec2{} : inspect_draw(scene, 0).vertices[2];
  };
  EXPECT_THAT(get_corner_with_skin("[]"), IsNearPoint({9, 4}));
  EXPECT_THAT(get_corner_with_skin(R"("top")"), IsNearPoint({3, 30}));
  EXPECT_THAT(get_corner_with_skin(R"(["top", "bare"])"), IsNearPoint({0, 0}));
}

TEST(SkeletonFile, IsSharedBetweenLayers) {
  const SceneDirectory directory;
  directory.write_file("rigs/one.json",
                       R"({"bones": [{"name": "a", "angle": 0}], "parts": [{"sprite": "../dot.png", "bone": "a"}]})");
  const Scene scene = directory.load_layers(R"({"skeleton": "rigs/one.json"}, {"skeleton": "./rigs\\one.json"})");
  EXPECT_EQ(scene.layers[0].get_skeleton()->rig, scene.layers[1].get_skeleton()->rig);
  EXPECT_EQ(scene.input_paths.size(), 3);
}

}  // namespace
}  // namespace kadr::scene
