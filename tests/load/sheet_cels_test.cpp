#include <format>
#include <string>
#include <string_view>
#include <vector>

#include "raster/compositor.h"
#include "support/scene_directory.h"

namespace kadr::load {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

class SheetCels : public testing::Test {
 protected:
  /// Writes eight 1x1 frames whose names are in descending order. Each digit of `durations` is in units of 100 ms.
  void write_strip(std::string_view tags, std::string_view durations = "11111111") const {
    directory.write_file("strip.png", image::RgbaImage({8, 1}, {255, 0, 0, 255}));
    std::string frames;
    for (int i = 0; i < 8; ++i) {
      frames += std::format(R"({}"f{}": {{"frame": {{"x": {}, "y": 0, "w": 1, "h": 1}}, "duration": {}00}})",
                            i > 0 ? "," : "", 9 - i, i, durations[i]);
    }
    directory.write_file(
        "sheet.json",
        std::format(R"({{"frames": {{{}}}, "meta": {{"image": "missing/strip.png", "frameTags": [{}]}}}})", frames,
                    tags));
  }

  scene::Scene load_layer(std::string_view layer,
                          std::string_view scene_keys = R"("fps": 10, "last_frame": 100000)") const {
    return directory.load_json(std::format(R"({{"size": [5, 4], {}, "layers": [{{{}}}]}})", scene_keys, layer));
  }

  scene::Scene load_strip(std::string_view cel) const {
    return load_layer(std::format(R"("cels": {{"sheet": "sheet.json"}}, "cel": {})", cel));
  }

  static std::string format_cel_indices(const scene::Scene& scene, int frame_count, int first_frame = 0) {
    std::string cels;
    for (int frame = first_frame; frame < first_frame + frame_count; ++frame)
      cels += std::to_string(inspect_draw(scene, frame).cel);
    return cels;
  }

  SceneDirectory directory;
};

TEST_F(SheetCels, TagsPlayInTheirDirection) {
  write_strip(R"({"name": "f", "from": 3, "to": 7, "direction": "forward"},
                 {"name": "r", "from": 3, "to": 7, "direction": "reverse"},
                 {"name": "p", "from": 3, "to": 7, "direction": "pingpong"},
                 {"name": "q", "from": 3, "to": 7, "direction": "pingpong_reverse"},
                 {"name": "one", "from": 2, "to": 2, "direction": "pingpong"},
                 {"name": "repeated", "from": 0, "to": 2, "direction": "pingpong", "repeat": "3"})");

  EXPECT_EQ(format_cel_indices(load_strip(R"("f")"), 10), "3456734567");
  EXPECT_EQ(format_cel_indices(load_strip(R"("r")"), 10), "7654376543");
  EXPECT_EQ(format_cel_indices(load_strip(R"("p")"), 10), "3456765434");
  EXPECT_EQ(format_cel_indices(load_strip(R"("q")"), 10), "7654345676");
  EXPECT_EQ(format_cel_indices(load_strip(R"("one")"), 3), "222");
  EXPECT_EQ(format_cel_indices(load_strip(R"("repeated")"), 10), "0121012222");
}

TEST_F(SheetCels, TagPlaysUntilNextKeyframeWithSheetDurations) {
  write_strip(R"({"name": "a", "from": 0, "to": 1}, {"name": "b", "from": 2, "to": 4})", "21131111");

  EXPECT_EQ(
      format_cel_indices(
          load_strip(R"([{"frame": 0, "value": "a"}, {"frame": 7, "value": "f2"}, {"frame": 9, "value": "b"}])"), 16),
      "0010010772333423");
  EXPECT_EQ(format_cel_indices(
                load_strip(R"({"keys": [{"frame": 0, "value": "a"}, {"frame": 3, "value": "b"}], "repeat": 5})"), 10),
            "0012300123");
}

TEST_F(SheetCels, DurationsDoNotDriftAtDifferentFrameRate) {
  write_strip(R"({"name": "a", "from": 0, "to": 2})");
  const scene::Scene scene =
      load_layer(R"("cels": {"sheet": "sheet.json"}, "cel": "a")", R"("fps": 24, "last_frame": 90000)");

  std::string expected;
  for (int frame = 86'400; frame < 86'472; ++frame) expected += std::to_string(frame * 10 / 24 % 3);
  EXPECT_EQ(format_cel_indices(scene, 72, 86'400), expected);
}

TEST_F(SheetCels, TimedSheetWithoutCelTrackPlaysInFileOrderAndSetsDuration) {
  write_strip("");
  const scene::Scene scene = load_layer(R"("cels": {"sheet": "sheet.json"})", R"("fps": 10, "loop": true)");

  EXPECT_EQ(format_cel_indices(scene, scene.get_frame_count()), "01234567");
}

TEST_F(SheetCels, RotatedTrimmedFrameIsUnrotatedAndOffset) {
  image::RgbaImage unrotated_image({3, 2});
  for (std::uint8_t i = 0; i < 6; ++i) unrotated_image.get_pixels()[i] = {i, 0, 0, 255};
  directory.write_file("page.png", unrotated_image.rotate_clockwise());
  directory.write_file("sheet.json",
                       R"({"meta": {"image": "page.png"}, "frames": [{"filename": "a", "rotated": true,
    "frame": {"x": 0, "y": 0, "w": 3, "h": 2}, "spriteSourceSize": {"x": 2, "y": 1, "w": 3, "h": 2},
    "sourceSize": {"w": 5, "h": 4}, "pivot": {"x": 0.4, "y": 0.25}}]})");
  const auto render_layer = [&](std::string_view layer) {
    return raster::rasterize_image(scene::build_draw_list(load_layer(layer), 0), {5, 4});
  };

  EXPECT_THAT(render_layer(R"("cels": {"sheet": "sheet.json"})").copy_region({2, 1, 5, 3}),
              EqualsImage(unrotated_image));
  EXPECT_THAT(render_layer(R"("cels": {"sheet": "sheet.json", "anchored": true})").copy_region({0, 0, 3, 2}),
              EqualsImage(unrotated_image));
}

TEST_F(SheetCels, GridMeshCoversWholeAnchoredFrame) {
  const image::RgbaImage red_image({4, 4}, {255, 0, 0, 255});
  directory.write_file("page.png", red_image);
  directory.write_file("sheet.json", R"({"meta": {"image": "page.png"},
    "frames": [{"frame": {"x": 0, "y": 0, "w": 4, "h": 4}, "pivot": {"x": 0.5, "y": 0.75}}]})");
  const scene::Scene scene =
      load_layer(R"("cels": {"sheet": "sheet.json", "anchored": true}, "mesh": {"grid": [2, 2]}, "position": [2, 3])");

  EXPECT_THAT(raster::rasterize_image(scene::build_draw_list(scene, 0), {4, 4}), EqualsImage(red_image));
}

TEST_F(SheetCels, RejectsGeneratedMeshOverDistantCels) {
  directory.write_file("page.png", image::RgbaImage({1, 1}, {255, 0, 0, 255}));
  const std::string frame = R"({"frame": {"x": 0, "y": 0, "w": 1, "h": 1}, "sourceSize": {"w": 9999, "h": 9999}, )";
  directory.write_file("sheet.json", R"({"meta": {"image": "page.png"}, "frames": [)" + frame +
                                         R"("pivot": {"x": 0, "y": 0}}, )" + frame +
                                         R"("pivot": {"x": 9999, "y": 9999}}]})");

  EXPECT_THAT(capture_error_message([&] {
                load_layer(R"("skeleton": {"bones": [{"name": "a", "angle": 0}],
                        "parts": [{"cels": {"sheet": "sheet.json", "anchored": true}, "bones": ["a"]}]})");
              }),
              HasSubstr("/parts/0/bones: the part's cels span"));
}

TEST_F(SheetCels, ErrorsNameLocationAndCause) {
  write_strip(
      R"({"name": "walk", "from": 0, "to": 1}, {"name": "x", "from": 0, "to": 1}, {"name": "x", "from": 2, "to": 3})");
  EXPECT_THAT(capture_error_message([&] { load_strip(R"("wolk")"); }), HasSubstr(R"("walk")"));
  EXPECT_THAT(capture_error_message([&] { load_strip(R"("x")"); }), HasSubstr("several tags"));

  directory.write_file("strip.png", image::RgbaImage({7, 1}));
  EXPECT_THAT(capture_error_message([&] { load_strip("0"); }),
              HasSubstr("sheet.json: /frames/f2/frame: the atlas region exceeds"));

  write_strip(R"({"name": "walk", "from": 0, "to": 8})");
  EXPECT_THAT(capture_error_message([&] { load_strip("0"); }), HasSubstr("/meta/frameTags/0/to"));
}

TEST_F(SheetCels, SequencePlaysInNumericOrderAndRejectsGaps) {
  for (const std::uint8_t number : {9, 10, 11})
    directory.write_file(std::format("run{}.png", number), image::RgbaImage({1, 1}, {number, 0, 0, 255}));
  const scene::Scene scene = load_layer(R"("cels": {"sequence": "run#.png", "fps": 5})");

  std::vector<int> red_values(7);
  for (int frame = 0; frame < 7; ++frame)
    red_values[frame] = raster::rasterize_image(scene::build_draw_list(scene, frame), {1, 1}).get_pixel(0, 0).r;
  EXPECT_THAT(red_values, ElementsAre(9, 9, 10, 10, 11, 11, 9));

  EXPECT_THAT(capture_error_message([&] { load_layer(R"("cels": {"sequence": "run##.png"})"); }),
              HasSubstr(R"(expected "run09.png", found "run9.png")"));
  EXPECT_THAT(capture_error_message([&] { load_layer(R"("cels": {"sequence": "walk#.png"})"); }),
              HasSubstr("no file matches"));
  std::filesystem::remove(directory / "run10.png");
  EXPECT_THAT(capture_error_message([&] { load_layer(R"("cels": {"sequence": "run#.png"})"); }),
              HasSubstr(R"("run10.png" is missing)"));
}

}  // namespace
}  // namespace kadr::load
