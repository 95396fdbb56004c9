#include <algorithm>
#include <array>
#include <format>
#include <string>
#include <utility>
#include <vector>

#include "import/spine/atlas.h"
#include "spine/test_rig.h"

namespace kadr::spine {
namespace {

using testing::AllOf;
using testing::HasSubstr;

/// A 3x2 image: red, green and blue in row 0, and white in row 1.
image::RgbaImage make_asymmetric_image() {
  image::RgbaImage image({3, 2}, kWhiteTexel);
  std::copy_n(std::array{kRedTexel, kGreenTexel, kBlueTexel}.begin(), 3, image.get_pixels().begin());
  return image;
}

TEST(SpineAtlas, RotationAndTrimmingAreUndone) {
  const char* region = R"("s": {"white": {"width": 8, "height": 6}})";
  const char* mesh = R"("s": {"white": {"type": "mesh", "uvs": [0, 0, 1, 0, 1, 1, 0, 1],
      "vertices": [-4, 3, 4, 3, 4, -3, -4, -3], "triangles": [0, 1, 2, 2, 3, 0]}})";
  image::RgbaImage expected({20, 20});
  for (int i = 0; i < 6; ++i)
    expected.get_pixel(7 + i % 3, 8 + i / 3) = make_asymmetric_image().get_pixel(i % 3, i / 3);

  image::RgbaImage page = make_asymmetric_image();
  for (const int degrees : {0, 270, 180, 90}) {
    const std::string entries =
        degrees == 90 ? "  rotate: true\n  xy: 0, 0\n  size: 3, 2\n  orig: 8, 6\n  offset: 1, 3\n  index: -1"
                      : std::format("bounds:0,0,3,2\noffsets:1,3,8,6\nrotate:{}", degrees);
    for (const char* attachment : {region, mesh}) {
      const TestRig rig{.attachments = attachment, .atlas = "\npage.png\nwhite\n" + entries, .page = page};
      EXPECT_THAT(rig.render_frame(), EqualsImage(expected)) << degrees << attachment;
    }
    page = page.rotate_clockwise();
  }
}

TEST(SpineAtlas, LayerKeyOverridesPagePmaEntry) {
  const TestRig rig{
      .atlas = "other.png\r\nf01\r\nbounds: 0,0,1,1\r\n\r\npage.png\r\npma: true\r\nwhite\r\nbounds: 0,0,4,4\r\n",
      .page = image::RgbaImage({4, 4}, Rgba{51, 0, 0, 51})};
  rig.directory.write_file("other.png", image::RgbaImage({1, 1}));
  EXPECT_EQ(rig.render_frame().get_pixel(10, 10), (Rgba{255, 0, 0, 51}));
  EXPECT_EQ(rig.render_frame(0, R"("premultiplied": false)").get_pixel(10, 10), (Rgba{50, 0, 0, 51}));
}

TEST(SpineAtlas, FindAtlasPrefersRigNameThenOnlyAtlas) {
  const TemporaryDirectory directory;
  const auto find_atlas_name = [&](const char* rig) { return find_atlas(directory / rig).filename().string(); };
  EXPECT_THAT(capture_error_message([&] { find_atlas_name("hero.json"); }),
              AllOf(HasSubstr("no .atlas file"), HasSubstr("--atlas")));
  directory.write_file("all.atlas.txt", "");
  EXPECT_EQ(find_atlas_name("hero.json"), "all.atlas.txt");
  directory.write_file("hero-pma.atlas", "");
  directory.write_file("hero.ATLAS", "");
  EXPECT_EQ(find_atlas_name("hero-pro.json"), "hero.ATLAS");
  EXPECT_THAT(capture_error_message([&] { find_atlas_name("villain.json"); }), HasSubstr("several .atlas files"));
}

TEST(SpineAtlas, MissingPageIsTrackedAsInput) {
  const TestRig rig{.atlas = "missing.png\nwhite\nbounds: 0,0,4,4"};
  assets::AssetCache cache;
  std::vector<std::filesystem::path> attempted_files;
  EXPECT_THROW(load::load_scenes(rig.write_files(), {}, cache, &attempted_files), Error);
  EXPECT_THAT(attempted_files, testing::Contains(rig.directory / "missing.png"));
}

TEST(SpineDrawing, ClippingIncludesEndSlot) {
  const TestRig rig{
      .slots =
          R"({"name": "clip", "bone": "b", "attachment": "left"}, {"name": "s", "bone": "b", "attachment": "white"},
                  {"name": "after", "bone": "b", "attachment": "f01"})",
      .attachments =
          R"("clip": {"left": {"type": "clipping", "end": "s", "vertexCount": 4, "vertices": [0, 9, -9, 9, -9, -9, 0, -9]}},
          "s": {"white": {"width": 4, "height": 4}}, "after": {"f01": {"y": 6, "width": 4, "height": 4}})"};
  EXPECT_EQ(rig.render_frame().get_pixel(9, 10), kWhiteTexel);
  EXPECT_EQ(rig.render_frame().get_pixel(10, 10).a, 0);
  EXPECT_EQ(rig.render_frame().get_pixel(10, 4), kRedTexel);
}

TEST(SpineDrawing, SlotsApplyTwoColorTintAndBlendMode) {
  const auto composite_green_over_red = [](const char* keys) {
    const TestRig rig{
        .slots = std::format(R"({{"name": "under", "bone": "b", "attachment": "f01"}},
                                               {{"name": "s", "bone": "b", "attachment": "f02", {}}})",
                             keys),
        .attachments = R"("under": {"f01": {"width": 4, "height": 4}}, "s": {"f02": {"width": 4, "height": 4}})"};
    return rig.render_frame().get_pixel(10, 10);
  };
  EXPECT_EQ(composite_green_over_red(R"("color": "ff80ffff", "dark": "102030")"), (Rgba{0x10, 0x80, 0x30, 255}));
  EXPECT_EQ(composite_green_over_red(R"("blend": "additive")"), (Rgba{255, 255, 0, 255}));
  EXPECT_EQ(composite_green_over_red(R"("blend": "screen")"), (Rgba{255, 255, 0, 255}));
  EXPECT_EQ(composite_green_over_red(R"("blend": "multiply")"), (Rgba{0, 0, 0, 255}));
}

TEST(SpineErrors, PhysicsRequiresNoPhysicsOptionAndSlidersAreRejected) {
  const TestRig rig{.extra_sections = R"("physics": [{"name": "hair", "bone": "b"}],)",
                    .animation = R"("physics": {"hair": {"wind": [{"time": 1}]}})"};
  EXPECT_THAT(rig.capture_load_error(), AllOf(HasSubstr(R"(physics constraint "hair")"), HasSubstr("--no-physics")));
  EXPECT_EQ(rig.render_frame(0, R"("no_physics": true)").get_pixel(10, 10), kWhiteTexel);
  EXPECT_EQ(rig.bake_scenes({.no_physics = true}).at(0).last_frame, 30);

  const TestRig slider{.version = "4.3.10",
                       .extra_sections = R"("constraints": [{"type": "slider", "name": "turn"}],)"};
  EXPECT_THAT(capture_error_message([&] { slider.bake_scenes({.no_physics = true}); }), HasSubstr(R"(slider "turn")"));
}

TEST(SpineErrors, UnsupportedVersionOrBinaryExportSuggestsExportSettings) {
  for (const char* version : {"3.7.94", "4.4.01", "4.20.1", ""}) {
    EXPECT_THAT(TestRig{.version = version}.capture_load_error(), HasSubstr("from Spine 3.8, 4.0, 4.1, 4.2 or 4.3"));
  }
  const TemporaryDirectory directory;
  const auto binary = directory.write_file("hero.skel", "\x1c\xff");
  EXPECT_THAT(capture_error_message([&] { load::load_scene(binary); }), HasSubstr("choose JSON"));
  const auto scene = directory.write_file("scene.json", R"({"size": [4, 4], "layers": [{"skeleton": "hero.skel"}]})");
  EXPECT_THAT(capture_error_message([&] { load::load_scene(scene); }), HasSubstr("choose JSON"));
}

TEST(SpineErrors, UnsupportedRigFormatIsNamedInLayerAndBakeFile) {
  const TemporaryDirectory directory;
  const auto scene = directory.write_file("scene.json", R"({"size": [4, 4], "layers": [{"skeleton": "rig.json"}]})");
  const auto bake_file = directory.write_file("bake.json", R"({"rig": "rig.json"})");
  for (const auto& [content, expected] : {std::pair{R"({"armature": [], "version": "5.5"})", "DragonBones"},
                                          std::pair{R"({"fr": 30, "op": 60, "layers": []})", "Lottie"},
                                          std::pair{R"({"bones": [], "slots": []})", "Spine version is unknown"}}) {
    directory.write_file("rig.json", content);
    for (const auto& file : {scene, bake_file}) {
      EXPECT_THAT(capture_error_message([&] { load::load_scene(file); }),
                  AllOf(HasSubstr("rig.json"), HasSubstr(expected)));
    }
  }
}

TEST(SpineErrors, InvalidAtlasReportsLineNumber) {
  const std::initializer_list<std::pair<const char*, const char*>> cases{
      {"", "line 1: the atlas is empty"},
      {"missing.png\nwhite\nbounds: 0,0,4,4", "line 1: cannot load the page"},
      {"hero.json\nwhite\nbounds: 0,0,4,4", "line 1: cannot load the page"},
      {"page.png\nblack\nbounds: 0,0,4,4", R"(has no region named "white")"},
      {"page.png\nsize: 32,8\nwhite\nbounds: 0,0,4,4", "packed for 32x8"},
      {"page.png\nwhite\nbounds: 14,0,4,4", "line 2: the region exceeds the bounds"},
      {"page.png\nwhite\nbounds: 0,0,4", "line 3: \"bounds\" must be 4 integers"},
      {"page.png\nwhite\nbounds: 0,0,4,4\nrotate: 45", "line 4: \"rotate\" must be"},
      {"page.png\nwhite\nbounds: 0,0,4,4\nbounds: 0,0,2,2", "line 4: duplicate key"},
      {"page.png\nwhite\nbounds: 0,0,4,4\nwhite\nbounds: 0,0,2,2", "line 4: duplicate region name"},
      {"page.png\n\nwhite\nbounds: 0,0,4,4", "line 3: expected a page, found the region \"white\""},
      {"page.png\nwhite\nrotate: 90", "line 2: the region \"white\" has no bounds"}};
  for (const auto& [atlas, message] : cases)
    EXPECT_THAT(TestRig{.atlas = atlas}.capture_load_error(), HasSubstr(message));
}

TEST(SpineErrors, InvalidExportReportsFileAndJsonPointer) {
  const auto capture_attachment_error = [](const char* keys) {
    return TestRig{.attachments = std::format(R"("s": {{"white": {{{}}}}})", keys)}.capture_load_error();
  };
  const auto capture_mesh_error = [&](const char* vertices, const char* triangles) {
    return capture_attachment_error(
        std::format(R"("type": "mesh", "uvs": [0, 0, 1, 0, 0, 1], "vertices": [{}], "triangles": [{}])", vertices,
                    triangles)
            .c_str());
  };
  const auto capture_animation_error = [](const char* keys) { return TestRig{.animation = keys}.capture_load_error(); };
  const std::initializer_list<std::pair<std::string, const char*>> cases{
      {TestRig{.bones = R"({"name": "a", "parent": "b"}, {"name": "b", "parent": "a"})"}.capture_load_error(),
       "/bones/0/parent"},
      {TestRig{.extra_sections = R"("ik": [{"name": "n", "bones": ["b", "root"], "target": "b"}],)"}
           .capture_load_error(),
       "/ik/0/bones"},
      {capture_mesh_error("0, 0, 1, 0, 0, 1", "0, 1, 3"), "/triangles/2"},
      {capture_mesh_error("0, 0, 1, 0, 0, 1", "0, 1"), "not a multiple of 3"},
      {capture_mesh_error("0, 0, 1, 0", "0, 1, 2"), "do not encode 3 vertices"},
      {capture_mesh_error("1, 2, 0, 0, 1, 0, 0", "0, 1, 2"), "/vertices/1"},
      {capture_mesh_error("1, 0, 0, 0, 1, 9, 0", "0, 1, 2"), "in the middle of a weighted vertex"},
      {capture_attachment_error(R"("type": "linkedmesh", "parent": "white")"),
       R"(/white: the source "white" is not a mesh)"},
      {capture_attachment_error(R"("type": "path", "vertexCount": 4, "vertices": [0, 0, 0, 0, 0, 0, 0, 0])"),
       "/white: the path has 4 vertices"},
      {capture_attachment_error(R"("type": "path", "vertexCount": 6, "constantSpeed": false, "lengths": [],
                                   "vertices": [0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0])"),
       "0 lengths for 1 curves"},
      {capture_attachment_error(R"("type": "hologram")"), "/white/type"},
      {capture_animation_error(R"("bones": {"b": {"wobble": []}})"), "/bones/b/wobble"},
      {capture_animation_error(R"("bones": {"b": {"rotate": [{"time": 2}, {"time": 1}]}})"), "/rotate/1"},
      {capture_animation_error(R"("bones": {"b": {"translate": [{"curve": [0, 0, 1, 1]}, {"time": 1}]}})"),
       "/translate/0/curve"},
      {capture_animation_error(R"("drawOrder": [{"offsets": [{"slot": "s", "offset": 1}]}])"), "/offsets/0/offset"},
      {capture_animation_error(R"("deform": {"default": {"s": {"white": [{"vertices": [1]}]}}})"), "/white/0"}};
  for (const auto& [error, expected] : cases) EXPECT_THAT(error, AllOf(HasSubstr("hero.json"), HasSubstr(expected)));
}

TEST(SpineErrors, SequenceExpansionIsLimited) {
  const TestRig rig{
      .attachments = R"("s": {"white": {"path": "f0", "width": 4, "height": 4, "sequence": {"count": 3}}})",
      .animation = R"("attachments": {"default": {"s": {"white": {"sequence": [
                         {"mode": "loop", "delay": 0.0001}, {"time": 1e6}]}}}})"};
  EXPECT_THAT(rig.capture_load_error(), HasSubstr("past the limit"));
}

}  // namespace
}  // namespace kadr::spine
