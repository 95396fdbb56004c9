#include <format>
#include <string>
#include <vector>

#include "core/text.h"
#include "raster/compositor.h"
#include "support/image_matchers.h"
#include "support/scene_directory.h"

namespace kadr::load {
namespace {

using testing::AllOf;
using testing::HasSubstr;

class SheetExport : public testing::Test {
 protected:
  struct Tag {
    std::string name;
    int from = 0;
    int to = 0;
  };

  /// Writes an Aseprite hash of 1x1 frames. The red channel of the frame `names[i]` is 'a' + i.
  void write_sheet(const std::vector<std::string>& names, const std::vector<Tag>& tags,
                   std::string_view extension = ".aseprite", std::string_view version = "1.3.7") const {
    image::RgbaImage page({static_cast<int>(names.size()), 1});
    std::vector<std::string> frames;
    for (int i = 0; i < page.get_width(); ++i) {
      page.get_pixel(i, 0) = {static_cast<std::uint8_t>('a' + i), 0, 0, 255};
      frames.push_back(std::format(R"("{}{}": {{"frame": {{"x": {}, "y": 0, "w": 1, "h": 1}}, "duration": 100}})",
                                   names[i], extension, i));
    }
    std::vector<std::string> tag_objects;
    tag_objects.reserve(tags.size());
    for (const auto& [name, from, to] : tags)
      tag_objects.push_back(std::format(R"({{"name": "{}", "from": {}, "to": {}}})", name, from, to));
    directory_.write_file("page.png", page);
    directory_.write_file("sheet.json",
                          std::format(R"({{"frames": {{{}}}, "meta": {{"app": "https://www.aseprite.org/",
      "version": "{}", "image": "page.png", "frameTags": [{}]}}}})",
                                      join_strings(frames, ","), version, join_strings(tag_objects, ",")));
  }

  scene::Scene load_layer(std::string_view keys) const {
    return directory_.load_json(
        std::format(R"({{"size": [4, 4], "fps": 10, "last_frame": 9, "layers": [{{{}}}]}})", keys));
  }

  /// An empty `cel` omits the track.
  scene::Scene load_cel(std::string_view cel) const {
    return load_layer(R"("cels": {"sheet": "sheet.json"})" + (cel.empty() ? "" : std::format(R"(, "cel": "{}")", cel)));
  }

  /// Returns the red channel of the first four frames, as letters.
  static std::string render_letters(const scene::Scene& scene) {
    std::string letters;
    for (int frame = 0; frame < 4; ++frame)
      letters +=
          static_cast<char>(raster::rasterize_image(scene::build_draw_list(scene, frame), {1, 1}).get_pixel(0, 0).r);
    return letters;
  }

  image::RgbaImage render_cel(std::string_view cel) const {
    return raster::rasterize_image(scene::build_draw_list(load_cel(cel), 0), {4, 4});
  }

  std::string render_tag(std::string_view tag) const { return render_letters(load_cel(tag)); }

  std::string capture_cel_error(std::string_view cel) const {
    return capture_error_message([&] { load_cel(cel); });
  }

  SceneDirectory directory_;
};

TEST_F(SheetExport, SplitTagsPlayTheFramesNamedAfterThem) {
  write_sheet({"k #attack 0", "k #attack 1", "k #attack 2", "k #recover 0", "k #recover 1", "k #hit 2"},
              {{"attack", 0, 2}, {"recover", 1, 2}, {"hit 2", 3, 3}});
  EXPECT_EQ(render_tag("attack"), "abca");
  EXPECT_EQ(render_tag("recover"), "dede");
  EXPECT_EQ(render_tag("hit 2"), "ffff");

  write_sheet({"k_run_1", "k_run_2", "k_fast_run_1", "k_fast_run_2"}, {{"run", 1, 2}, {"fast_run", 5, 6}}, "");
  EXPECT_EQ(render_tag("run"), "abab");
  EXPECT_EQ(render_tag("fast_run"), "cdcd");
}

TEST_F(SheetExport, NestedTagsOfACompleteExportKeepTheirRanges) {
  write_sheet({"outer_0", "inner_0", "inner_1", "outer_3"}, {{"outer", 0, 3}, {"inner", 1, 2}}, "");
  EXPECT_EQ(render_tag("outer"), "abcd");
  EXPECT_EQ(render_tag("inner"), "bcbc");
}

TEST_F(SheetExport, NamesThatResembleTagsOrSourcesKeepTheTagRanges) {
  for (const auto& names :
       {std::vector<std::string>{"walk 0", "walk 1", "walk 2", "walk 3"}, {"walk 1", "walk 2", "walk 3", "walk 4"}}) {
    for (const char* extension : {names[0] == "walk 0" ? ".aseprite" : ".png", ""}) {
      write_sheet(names, {{"walk", 0, 1}, {"idle", 2, 3}}, extension);
      EXPECT_EQ(render_tag("walk") + render_tag("idle"), "ababcdcd") << names[0] << extension;
    }
  }
  write_sheet({"x_0", "x_1", "y_0", "y_1"}, {{"walk", 0, 1}, {"idle", 2, 3}}, "");
  EXPECT_EQ(render_tag("idle"), "cdcd");
}

TEST_F(SheetExport, SingleTagExportRejectsOnlyTheOmittedTags) {
  write_sheet({"h #walk 0", "h #walk 1", "h #walk 2"}, {{"idle", 0, 1}, {"walk", 2, 4}, {"step", 3, 4}});
  EXPECT_EQ(render_tag(""), "abca");
  EXPECT_EQ(render_tag("walk"), "abca");
  EXPECT_EQ(render_tag("step"), "bcbc");
  EXPECT_THAT(capture_cel_error("idle"), HasSubstr(R"(tag "idle" has no frames in this export)"));
}

TEST_F(SheetExport, TagsOfAnUnidentifiedFrameRangeAreRejected) {
  write_sheet({"h 0", "h 1"}, {{"idle", 0, 1}, {"walk", 2, 3}});
  EXPECT_EQ(render_tag(""), "abab");
  EXPECT_THAT(capture_cel_error("idle"), HasSubstr("covers source frames 0 to 1"));

  write_sheet({"h (a) 0", "h (a) 1", "h (b) 0", "h (b) 1"}, {{"idle", 0, 1}, {"walk", 2, 3}});
  EXPECT_THAT(capture_cel_error("h (a)/idle"), HasSubstr("covers source frames 0 to 1"));
  write_sheet({"h_1", "h_2"}, {{"idle", 0, 1}, {"walk", 2, 3}}, "");
  EXPECT_THAT(capture_cel_error("idle"), HasSubstr("covers source frames 0 to 1"));

  for (const char* metadata : {R"("slices": [{"keys": [{"frame": 3}]}])", R"("layers": [{"cels": [{"frame": 3}]}])"}) {
    write_sheet({"h 0", "h 1", "h 2"}, {{"idle", 0, 1}}, ".aseprite",
                std::format(R"(1.3.7", {}, "scale": "1)", metadata));
    EXPECT_THAT(capture_cel_error("idle"), HasSubstr("covers source frames 0 to 1")) << metadata;
  }
}

TEST_F(SheetExport, IgnoredEmptyFramesDoNotShiftTags) {
  write_sheet({"h 0", "h 2", "h 3", "h 4", "h 6"}, {{"idle", 0, 2}, {"walk", 3, 4}, {"blank", 5, 5}});
  EXPECT_EQ(render_tag("idle"), "abab");
  EXPECT_EQ(render_tag("walk"), "cdcd");
  EXPECT_THAT(capture_cel_error("blank"), HasSubstr("has no frames"));

  write_sheet({"h 1", "h 2", "h 3"}, {{"idle", 0, 1}, {"walk", 2, 3}});
  EXPECT_EQ(render_tag("walk"), "bcbc");

  write_sheet({"h 1", "h 3", "h 4"}, {{"idle", 0, 1}, {"walk", 2, 3}});
  EXPECT_EQ(render_tag("idle") + render_tag("walk"), "aaaabbbb");

  // This version adjusts the ranges itself.
  write_sheet({"h 0", "h 2", "h 3", "h 4"}, {{"idle", 0, 1}, {"walk", 2, 3}}, ".aseprite", "1.2.25-x64");
  EXPECT_EQ(render_tag("walk"), "cdcd");
  write_sheet({"h 1", "h 2"}, {{"blank", 0, -1}, {"walk", 0, 1}}, ".aseprite", "1.2.17");
  EXPECT_EQ(render_tag("walk"), "abab");
  EXPECT_THAT(capture_cel_error("blank"), HasSubstr("has no frames"));
}

TEST_F(SheetExport, TagsAreRejectedIfNamesCanStartAtZeroOrOne) {
  write_sheet({"h 1", "h 2", "h 3", "h 4"}, {{"idle", 0, 1}, {"walk", 2, 3}});
  EXPECT_THAT(capture_cel_error("walk"), HasSubstr("covers source frames 2 to 3"));
  write_sheet({"h_2", "h_3", "h_4", "h_6"}, {{"walk", 2, 3}}, "");
  EXPECT_THAT(capture_cel_error("walk"), HasSubstr("covers source frames 2 to 3"));
}

TEST_F(SheetExport, TagsPlayTheFramesOfTheirSourceFile) {
  write_sheet({"hero 0", "hero 1", "wolf 0", "wolf 1", "wolf 2"}, {{"walk", 0, 1}, {"walk", 0, 1}, {"howl", 1, 2}});
  EXPECT_EQ(render_tag("howl"), "dede");
  EXPECT_EQ(render_tag("hero/walk"), "abab");
  EXPECT_EQ(render_tag("wolf/walk"), "cdcd");
  EXPECT_THAT(capture_cel_error("walk"), HasSubstr(R"("hero/walk")"));

  write_sheet({"hero #walk 0", "hero #walk 1", "wolf #walk 0", "wolf #walk 1"}, {{"walk", 0, 1}, {"walk", 0, 1}});
  EXPECT_EQ(render_tag("wolf/walk"), "cdcd");
}

TEST_F(SheetExport, TagWithSeveralPossibleSourcesNeedsAQualifiedName) {
  write_sheet({"h (body) 0", "h (body) 1", "h (hat) 0", "h (hat) 1"}, {{"walk", 0, 1}});
  EXPECT_EQ(render_tag("h (hat)/walk"), "cdcd");
  EXPECT_THAT(capture_cel_error("walk"),
              AllOf(HasSubstr("several source files or layers"), HasSubstr("h (body)/walk")));

  write_sheet({"hero 0", "hero 1", "wolf 0", "wolf 1"}, {{"howl", 0, 1}});
  EXPECT_EQ(render_tag("wolf/howl"), "cdcd");
  EXPECT_THAT(capture_cel_error("howl"), HasSubstr("several source files"));
}

TEST_F(SheetExport, SortedKeysPlayInNumericOrder) {
  write_sheet({"h 0", "h 1", "h 10", "h 2", "h 3", "h 4", "h 5", "h 6", "h 7", "h 8", "h 9"},
              {{"idle", 0, 3}, {"walk", 8, 10}});
  EXPECT_EQ(render_tag("idle"), "abde");
  EXPECT_EQ(render_tag("walk"), "jkcj");
  EXPECT_EQ(render_tag(""), "abde");

  write_sheet({"0_h", "10_h", "1_h", "2_h", "3_h", "4_h", "5_h", "6_h", "7_h", "8_h", "9_h"}, {{"walk", 8, 10}}, "");
  EXPECT_EQ(render_tag("walk"), "jkbj");
}

TEST_F(SheetExport, ReorderedKeysPlayInNumericOrder) {
  write_sheet({"h 2", "h 1", "h 0"}, {{"walk", 1, 2}});
  EXPECT_EQ(render_tag("") + render_tag("walk"), "cbacbaba");
  write_sheet({"h 1", "h 2", "h 0"}, {{"walk", 1, 2}});
  EXPECT_EQ(render_tag("") + render_tag("walk"), "cabcabab");
}

TEST_F(SheetExport, LayersWithDifferentFpsShareTheirCels) {
  write_sheet({"h 0", "h 1"}, {{"walk", 0, 1}});
  const scene::Scene scene =
      load_layer(R"("cels": {"sheet": "sheet.json"}}, {"cels": {"sheet": "sheet.json", "fps": 1}},
                                           {"cels": {"sheet": "sheet.json", "fps": 5}, "cel": "walk")");
  EXPECT_EQ(render_letters(scene), "aabb");
  EXPECT_EQ(scene.layers.front().get_sprite(), scene.layers.back().get_sprite());
}

TEST_F(SheetExport, SortedTexturePackerFramesKeepTheirIndices) {
  write_sheet({"0", "1"}, {});
  directory_.write_file("sheet.json", R"({"meta": {"image": "page.png"}, "frames": {
    "run10.png": {"frame": {"x": 0, "y": 0, "w": 1, "h": 1}}, "run9.png": {"frame": {"x": 1, "y": 0, "w": 1, "h": 1}}}})");
  EXPECT_EQ(render_letters(load_layer(R"("cels": {"sheet": "sheet.json", "fps": 10})")), "baba");
  EXPECT_EQ(render_letters(load_layer(R"("cels": {"sheet": "sheet.json"}, "cel": 0)")), "aaaa");
}

TEST_F(SheetExport, InnerPaddingDoesNotShiftTheImage) {
  image::RgbaImage page({5, 5});
  page.get_pixel(2, 2) = {255, 0, 0, 255};
  directory_.write_file("page.png", page);
  directory_.write_file("sheet.json", R"({"meta": {"image": "page.png"}, "frames": {"h.aseprite": {
    "frame": {"x": 0, "y": 0, "w": 5, "h": 5}, "spriteSourceSize": {"x": 1, "y": 0, "w": 1, "h": 1},
    "sourceSize": {"w": 4, "h": 4}}}})");
  image::RgbaImage expected({4, 4});
  expected.get_pixel(1, 0) = page.get_pixel(2, 2);
  EXPECT_THAT(render_cel(""), EqualsImage(expected));
}

TEST_F(SheetExport, PolygonFramesContainOnlyThePixelsInsideTheirTriangles) {
  const Rgba red{255, 0, 0, 255};
  directory_.write_file("page.png", image::RgbaImage({6, 5}, red));
  directory_.write_file("sheet.json", R"({"meta": {"image": "page.png"}, "frames": {
    "upper": {"frame": {"x": 2, "y": 1, "w": 4, "h": 4}, "verticesUV": [[2, 1], [6, 1], [2, 5]], "triangles": [[0, 1, 2]]},
    "rotated": {"frame": {"x": 2, "y": 1, "w": 4, "h": 4}, "rotated": true,
                "verticesUV": [[2, 1], [6, 1], [2, 5]], "triangles": [[2, 1, 0]]},
    "quad": {"frame": {"x": 2, "y": 1, "w": 4, "h": 4}, "verticesUV": [[2, 1], [6, 1], [2, 5], [6, 5]],
             "triangles": [[0, 1, 2], [1, 2, 3]]}}})");
  image::RgbaImage expected({4, 4});
  for (int y = 0; y < 4; ++y) {
    for (int x = 0; x + y < 4; ++x) expected.get_pixel(x, y) = red;
  }
  EXPECT_THAT(render_cel("upper"), EqualsImage(expected));
  EXPECT_THAT(render_cel("rotated").rotate_clockwise(), EqualsImage(expected));
  EXPECT_THAT(render_cel("quad"), EqualsImage(image::RgbaImage({4, 4}, red)));
}

TEST_F(SheetExport, RenamedImageIsFoundByTheBaseNameOfTheJson) {
  write_sheet({"h 0", "h 1"}, {});
  std::filesystem::rename(directory_ / "page.png", directory_ / "sheet.png");
  EXPECT_EQ(render_tag(""), "abab");

  std::filesystem::remove(directory_ / "sheet.png");
  EXPECT_THAT(capture_cel_error(""), HasSubstr("page.png"));
}

TEST_F(SheetExport, FallbackImagePathsIgnoreUnicodeNormalization) {
  // The JSON has NFC names, and the image file has the NFD name.
  directory_.write_file("e\u0301.png", image::RgbaImage({1, 1}, {'a', 0, 0, 255}));
  for (const auto& [sheet_name, image_path] :
       {std::pair{"sheet.json", "missing/\u00e9.png"}, {"\u00e9.json", "missing.png"}}) {
    directory_.write_file(sheet_name, std::format(R"({{"meta": {{"image": "{}"}},
      "frames": [{{"frame": {{"x": 0, "y": 0, "w": 1, "h": 1}}}}]}})",
                                                  image_path));
    EXPECT_EQ(render_letters(load_layer(std::format(R"("cels": {{"sheet": "{}"}})", sheet_name))), "aaaa");
  }
}

TEST_F(SheetExport, UnreadableSheetErrorsNameTheCause) {
  write_sheet({"h", "h"}, {});
  EXPECT_THAT(capture_cel_error(""), AllOf(HasSubstr("{frame}"), HasSubstr("JSON array")));
  write_sheet({"walk/h", "walk/h"}, {});
  EXPECT_THAT(capture_cel_error(""), HasSubstr("{frame}"));

  directory_.write_file("hero.atlas", "page.png\nsize: 2,1\n");
  EXPECT_THAT(capture_error_message([&] { load_layer(R"("cels": {"sheet": "hero.atlas", "fps": 5})"); }),
              HasSubstr("libGDX"));
}

}  // namespace
}  // namespace kadr::load
