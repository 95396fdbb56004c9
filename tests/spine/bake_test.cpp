#include <format>
#include <set>
#include <vector>

#include "load/bake/bake.h"
#include "spine/test_rig.h"

namespace kadr::spine {
namespace {

using testing::ElementsAre;

constexpr const char* kSlideTimelines = R"("bones": {"b": {"translatex": [{}, {"time": 1, "value": 60}]}})";
constexpr const char* kHopAnimation =
    R"("hop": {"bones": {"b": {"translatey": [{}, {"time": 0.2, "value": 30}, {"time": 0.4}]}}})";

/// The sum of the frame's alpha values, where an opaque pixel counts as 1.
double compute_coverage(const scene::Scene& scene, int frame) {
  const image::RgbaImage image = render_scene(scene, frame);
  double sum = 0;
  for (const Rgba pixel : image.get_pixels()) sum += pixel.a / 255.0;
  return sum;
}

TEST(Baking, CanvasContainsEveryFrameAndRecordsOrigin) {
  const TestRig rig{.animation = kSlideTimelines};
  const scene::Scene scene = rig.bake_scenes({.scale = 2}).at(0);
  EXPECT_EQ(scene.name, "hero/a");
  EXPECT_LE(scene.size.width, 128 + 8);
  EXPECT_LE(scene.size.height, 8 + 8);
  EXPECT_THAT(inspect_rig(scene, 0).bones[0].start, IsNearPoint(scene.origin.x, scene.origin.y));
  for (int frame = 0; frame < scene.get_frame_count(); ++frame) EXPECT_NEAR(compute_coverage(scene, frame), 64, 0.5);
}

TEST(Baking, OmitsLastFrameOnlyIfItMatchesFirst) {
  const TestRig rig{.animation = kSlideTimelines, .animations = kHopAnimation};
  EXPECT_EQ(rig.bake_scenes({.animation = "a"}).at(0).get_frame_count(), 31);
  EXPECT_EQ(rig.bake_scenes({.animation = "hop"}).at(0).get_frame_count(), 12);
  // 0.4 s is 4.4 frames, so the loop is retimed to 4.
  EXPECT_EQ(rig.bake_scenes({.fps = FrameRate{11, 1}, .animation = "hop"}).at(0).get_frame_count(), 4);
  EXPECT_EQ(TestRig{}.bake_scenes().at(0).get_frame_count(), 1);
}

TEST(Baking, FixedSizeSharesLayoutBetweenAnimations) {
  const TestRig rig{.animation = kSlideTimelines, .animations = kHopAnimation};
  const std::vector<scene::Scene> scenes =
      rig.bake_scenes({.size = PixelSize{200, 200}, .selects_all_animations = true});
  EXPECT_EQ(scenes.at(0).get_canvas_layout(), scenes.at(1).get_canvas_layout());
  const double scale = scenes[0].get_canvas_layout().scale;
  EXPECT_NEAR(scale, 3, 0.1);
  EXPECT_NEAR(compute_coverage(scenes[0], 30), 16 * scale * scale, 2);
  EXPECT_THAT(capture_error_message(
                  [&] { rig.bake_scenes({.scale = 4, .size = PixelSize{200, 200}, .selects_all_animations = true}); }),
              testing::HasSubstr("would be cropped"));
}

TEST(Baking, MissingAnimationOrSkinErrorListsChoices) {
  EXPECT_THAT(capture_error_message([] { TestRig{.animations = kHopAnimation}.bake_scenes(); }),
              testing::HasSubstr("one of: a, hop"));
  EXPECT_THAT(capture_error_message([] { TestRig{.animations = kHopAnimation}.bake_scenes({.animation = "hip"}); }),
              testing::HasSubstr(R"(did you mean "hop")"));
  const TestRig skinned_rig{.attachments = "",
                            .skins = R"({"name": "red", "attachments": {"s": {"white": {"width": 4, "height": 4}}}})"};
  EXPECT_THAT(capture_error_message([&] { skinned_rig.bake_scenes(); }), testing::HasSubstr("--skin"));
  EXPECT_NEAR(compute_coverage(skinned_rig.bake_scenes({.skins = {"red"}}).at(0), 0), 16, 0.1);
}

TEST(Baking, BakeFileIsEquivalentToOptions) {
  const TestRig rig{.animation = kSlideTimelines, .animations = kHopAnimation};
  const std::vector<scene::Scene> scenes = rig.load_bake_file(R"(, "scale": 2, "fps": 10, "background": "#102030")");
  const scene::Scene scene_from_options =
      rig.bake_scenes({.scale = 2, .fps = FrameRate{10, 1}, .background = "#102030", .animation = "hop"}).at(0);
  ASSERT_EQ(scenes.size(), 2);
  EXPECT_EQ(scenes[1].name, "bake/hop");
  EXPECT_TRUE(scenes[1].is_opaque);
  EXPECT_THAT(render_scene(scenes[1], 1), EqualsImage(render_scene(scene_from_options, 1)));

  const scene::Scene fixed_size_scene =
      rig.load_bake_file(R"(, "animation": "a", "size": [10, 8], "origin": [3, 4])").at(0);
  EXPECT_EQ(fixed_size_scene.get_canvas_layout(), (scene::CanvasLayout{{10, 8}, {3, 4}, 1}));
}

TEST(Baking, InvalidExportFrameRateIsAnErrorOnlyIfUsed) {
  const TestRig rig{.version = R"(4.2.22", "fps": "0)"};
  EXPECT_THAT(capture_error_message([&] { rig.bake_scenes(); }), testing::HasSubstr("/skeleton/fps"));
  EXPECT_EQ(rig.load_bake_file(R"(, "fps": 12)").at(0).fps, (FrameRate{12, 1}));
  EXPECT_EQ(inspect_rig(rig.load_scene(), 0).draws.size(), 1);
}

TEST(Baking, EachPixelOptionChangesFingerprint) {
  const TestRig rig{.skins = R"({"name": "other"})", .animation = kSlideTimelines, .animations = kHopAnimation};
  std::set<Fingerprint> fingerprints;
  for (load::LoadOptions options : std::initializer_list<load::LoadOptions>{{},
                                                                            {.scale = 2},
                                                                            {.size = PixelSize{99, 99}},
                                                                            {.fps = FrameRate{}},
                                                                            {.background = "#000000"},
                                                                            {.skins = {"other"}},
                                                                            {.premultiplied = true}}) {
    options.selects_all_animations = true;
    for (const scene::Scene& scene : rig.bake_scenes(options))
      EXPECT_TRUE(fingerprints.insert(scene.fingerprint).second);
  }
  EXPECT_TRUE(fingerprints.contains(rig.bake_scenes({.animation = "hop"}).at(0).fingerprint));
}

TEST(DirectoryNames, AreUniquePortablePathComponents) {
  EXPECT_THAT(load::make_directory_names({"a/b", "a_b", "../x", "..", "", "Run", "run", "c:\\d\n"}),
              ElementsAre("a_b-2", "a_b", "___x", "__", "_", "Run", "run-2", "c__d_"));
}

TEST(Baking, SummaryListsAnimationsSkinsAndBounds) {
  const TestRig rig{.skins = R"({"name": "other"})", .animation = kSlideTimelines, .animations = kHopAnimation};
  const scene::RigSummary summary = load::summarize_rig(rig.write_files(), {}).value();
  EXPECT_THAT(summary.skins, ElementsAre("default", "other"));
  ASSERT_EQ(summary.animations.size(), 2);
  EXPECT_DOUBLE_EQ(summary.animations[1].duration_seconds, 0.4);
  EXPECT_TRUE(summary.animations[1].is_looping);
  EXPECT_NEAR(summary.animations[1].bounds.min.y, -32, 0.5);
  EXPECT_NEAR(summary.animations[0].bounds.max.x, 62, 0.5);
}

/// The default skin has a 4x4 square, and skin "knight" adds a square of side `side_length` in another slot.
TestRig make_skinned_rig(int side_length) {
  return {
      .slots = R"({"name": "s", "bone": "b", "attachment": "white"},
                      {"name": "t", "bone": "b", "attachment": "f01"})",
      .skins = std::format(
          R"({{"name": "knight", "attachments": {{"t": {{"f01": {{"width": {0}, "height": {0}}}}}}}}})", side_length)};
}

TEST(SkinCheck, RejectsDefaultSkinThatLacksMostAttachments) {
  const TestRig rig = make_skinned_rig(12);
  const auto lists_skins = testing::AllOf(testing::HasSubstr("no skin is chosen"), testing::HasSubstr("knight"));
  EXPECT_THAT(rig.capture_load_error(), lists_skins);
  EXPECT_THAT(capture_error_message([&] { rig.bake_scenes(); }), lists_skins);
  EXPECT_THAT(capture_error_message([&] { rig.load_bake_file(""); }), lists_skins);
}

TEST(SkinCheck, AcceptsExplicitSkin) {
  const TestRig rig = make_skinned_rig(12);
  EXPECT_EQ(inspect_rig(rig.load_scene(R"("skin": "default")"), 0).draws.size(), 1);
  EXPECT_EQ(inspect_rig(rig.bake_scenes({.skins = {"default"}}).at(0), 0).draws.size(), 1);
  EXPECT_EQ(inspect_rig(rig.load_bake_file(R"(, "skin": "knight")").at(0), 0).draws.size(), 2);
}

TEST(SkinCheck, OptionalAccessoryAddsNoteUnlessSkinIsChosen) {
  const TestRig rig = make_skinned_rig(2);
  const auto has_note =
      testing::ElementsAre(testing::AllOf(testing::HasSubstr("1 slot;"), testing::HasSubstr("knight")));
  const scene::Scene scene = rig.bake_scenes().at(0);
  EXPECT_EQ(inspect_rig(scene, 0).draws.size(), 1);
  EXPECT_THAT(scene.notes, has_note);
  EXPECT_THAT(rig.load_scene().notes, has_note);
  EXPECT_THAT(rig.bake_scenes({.skins = {"default"}}).at(0).notes, testing::IsEmpty());
}

}  // namespace

}  // namespace kadr::spine
