#include <format>

#include "core/text.h"
#include "image/read_image.h"
#include "io/json.h"
#include "render_fixture.h"
#include "spine/test_rig.h"

namespace kadr::app {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

using RenderRig = RenderFixture;

TEST_F(RenderRig, EachAnimationGetsSubdirectoryInsideOutput) {
  const spine::TestRig rig{.animations = R"("../up": {}, "x/y": {})"};
  expect_render_success({rig.write_files(), "--all", "-o", "parent/out"});
  EXPECT_THAT(list_file_names("parent"), ElementsAre("out"));
  EXPECT_THAT(list_file_names("parent/out"), testing::SizeIs(3));
  EXPECT_THAT(list_file_names("parent/out/a"), ElementsAre("frame_0000.png", "origin.json"));

  expect_render_success({rig.write_files(), "--animation", "x/y", "-o", "one"});
  EXPECT_THAT(list_file_names("one"), ElementsAre("frame_0000.png", "origin.json"));
  EXPECT_THAT(expect_render_failure({rig.write_files(), "--all", "-o", "-"}), HasSubstr("not several"));
}

TEST_F(RenderRig, OriginFileRecordsOriginPosition) {
  // The 4x4 square is centred 30 to the right of the origin and 20 above it.
  const spine::TestRig rig{.bones = R"({"name": "root"}, {"name": "b", "parent": "root", "x": 30, "y": 20})"};
  expect_render_success({rig.write_files(), "-o", "out", "--scale", "2", "--fps", "12"});
  const io::JsonDocument origin_document = io::JsonDocument::read_from_file(directory / "out/origin.json");
  const Vec2 origin = origin_document.get_root()["origin"].get_vec2();
  const image::RgbaImage frame = image::read_image(directory / "out/frame_0000.png");
  EXPECT_NEAR(origin.x + 60, frame.get_width() / 2.0, 1);
  EXPECT_NEAR(origin.y - 40, frame.get_height() / 2.0, 1);
  EXPECT_EQ(origin_document.get_root()["fps"].get_string(), "12");

  expect_render_success({"scene.json", "-o", "out"});
  EXPECT_FALSE(exists(directory / "out/origin.json")) << "it no longer describes these frames";

  directory.write_file("out/origin.json", "{}");
  EXPECT_THAT(expect_render_failure({rig.write_files(), "-o", "out"}), HasSubstr("origin.json: kadr did not write"));
  expect_render_success({"scene.json", "-o", "out"});
  EXPECT_EQ(read_text("out/origin.json"), "{}");
}

TEST_F(RenderRig, VerifyReportsMissingOrEditedOriginFile) {
  const spine::TestRig rig;
  const std::string file = rig.write_files();
  expect_render_success({file, "-o", "out"});
  const FileContents expected = read_all_files("out");

  remove(directory / "out/origin.json");
  const ProcessResult verify_result = run_render({file, "-o", "out", "--verify"});
  EXPECT_EQ(verify_result.exit_status, 1);
  EXPECT_THAT(verify_result.stdout_text, HasSubstr("out/origin.json is missing"));
  expect_render_success({file, "-o", "out", "--resume"});
  EXPECT_EQ(read_all_files("out"), expected);

  const std::string edited_text = replace_all(read_text("out/origin.json"), R"("origin": [)", R"("origin": [1)");
  directory.write_file("out/origin.json", edited_text);
  EXPECT_EQ(run_render({file, "-o", "out", "--verify"}).exit_status, 1);
  EXPECT_THAT(expect_render_failure({file, "-o", "out", "--resume"}), HasSubstr("out/origin.json"));
  EXPECT_EQ(read_text("out/origin.json"), edited_text);
  expect_render_success({file, "-o", "out", "--resume", "--force"});
  EXPECT_EQ(read_all_files("out"), expected);
}

TEST_F(RenderRig, VerifyAndResumeReportOutputOfRemovedAnimation) {
  for (const auto& [output, stale_output] :
       FileContents{{"a", "a/jump"}, {"b/{scene}_##.png", "b/jump_##.png"}, {"c/{scene}.apng", "c/jump.apng"}}) {
    spine::TestRig rig{.animations = R"("jump": {})"};
    expect_render_success({rig.write_files(), "--all", "-o", output});
    expect_render_success({rig.write_files(), "--all", "-o", output, "--verify"});
    rig.animations.clear();
    EXPECT_THAT(expect_render_success({rig.write_files(), "--all", "-o", output}), HasSubstr(stale_output + ": stale"));
    for (const char* option : {"--verify", "--resume"}) {
      const ProcessResult result = run_render({rig.write_files(), "--all", "-o", output, option});
      EXPECT_EQ(result.exit_status, 1) << output << option;
      EXPECT_THAT(result.stdout_text, HasSubstr(stale_output + ": stale"));
    }
  }
  EXPECT_THAT(list_file_names("a/jump"), ElementsAre("frame_0000.png", "origin.json"));
}

TEST_F(RenderRig, RemovedAnimationIsReportedWithMissingOrLegacyOriginFile) {
  spine::TestRig rig{.animations = R"("jump": {}, "run": {})"};
  expect_render_success({rig.write_files(), "--all", "-o", "out"});
  expect_render_success({"scene.json", "-o", "out/title"});
  remove(directory / "out/jump/origin.json");
  directory.write_file("out/run/origin.json", R"({"origin": [0, 0], "made_by": "kadr"})");
  rig.animations.clear();

  const ProcessResult result = run_render({rig.write_files(), "--all", "-o", "out", "--verify"});
  EXPECT_EQ(result.exit_status, 1);
  EXPECT_THAT(result.stdout_text, testing::AllOf(HasSubstr("out/jump: stale"), HasSubstr("out/run: stale"),
                                                 testing::Not(HasSubstr("title"))));
}

TEST_F(RenderRig, PartialRenderKeepsOriginFileWhileItsFramesRemain) {
  const spine::TestRig rig{.animations = R"("b": {"bones": {"b": {"rotate": [{}, {"time": 1, "value": 9}]}}})"};
  const auto render_frames = [&, file = rig.write_files()](const char* scale, const char* frames) {
    return expect_render_success(
        {file, "--animation", "b", "--fps", "4", "-o", "out", "--scale", scale, "--frames", frames});
  };
  render_frames("1", "0-2");
  const std::string origin_text = read_text("out/origin.json");
  EXPECT_THAT(render_frames("4", "0"), HasSubstr("origin.json\" is unchanged"));
  EXPECT_EQ(read_text("out/origin.json"), origin_text);
  render_frames("4", "1-2");
  EXPECT_NE(read_text("out/origin.json"), origin_text);
}

TEST_F(RenderRig, AnimationsInOneDirectoryHaveSeparateOriginFiles) {
  const spine::TestRig rig{.animations = R"("b": {})"};
  expect_render_success({rig.write_files(), "--all", "-o", "out/#_{scene}.png"});
  EXPECT_THAT(list_file_names("out"), ElementsAre("0_a.png", "0_b.png", "origin_a.json", "origin_b.json"));
}

TEST_F(RenderRig, UnusedSkinsAddOneNote) {
  const spine::TestRig rig{
      .slots =
          R"({"name": "s", "bone": "b", "attachment": "white"}, {"name": "body", "bone": "b", "attachment": "f01"})",
      .skins = R"({"name": "pale", "attachments": {"s": {"white": {"width": 2, "height": 2}}}},
                  {"name": "red", "attachments": {"body": {"f01": {"width": 4, "height": 4}}}})"};
  const std::string file = rig.write_files();
  const auto collect_notes = [&](const Arguments& arguments) {
    const std::string output = run_render(arguments).stdout_text;
    return output.substr(std::min(output.find("note:"), output.size()));
  };
  const std::string note = collect_notes({file, "-o", "out"});
  EXPECT_THAT(note, testing::AllOf(HasSubstr("omitted from 1 slot;"), HasSubstr("one of: red;")));
  for (const char* skin : {"red", "default"}) EXPECT_EQ(collect_notes({file, "--skin", skin, "-o", "out"}), "") << skin;

  const auto collect_layer_notes = [&](std::string_view keys) {
    directory.write_file(
        "pair.json",
        std::format(R"({{"size": [8, 8], "layers": [{{"skeleton": "{0}"{1}}}, {{"skeleton": "{0}"{1}}}]}})", file,
                    keys));
    return collect_notes({"pair.json", "-o", "pair"});
  };
  EXPECT_EQ(collect_layer_notes(""), note);
  EXPECT_EQ(collect_layer_notes(R"(, "skin": "red")"), "");
}

TEST_F(RenderRig, InspectAndGoldenPrintNoteOncePerFile) {
  const spine::TestRig rig{
      .slots =
          R"({"name": "s", "bone": "b", "attachment": "white"}, {"name": "hat", "bone": "b", "attachment": "f01"})",
      .skins = R"({"name": "red", "attachments": {"hat": {"f01": {"width": 1, "height": 1}}}})",
      .animations = R"("idle": {}, "run": {})"};
  directory.write_file("scenes/hero.json", std::format(R"({{"rig": "{}"}})", std::string(rig.write_files())));

  for (const Arguments& arguments : {Arguments{"inspect", "scenes/hero.json", "--all", "--json"},
                                     Arguments{"golden", "update", "--json"}, Arguments{"golden", "check"}}) {
    const ProcessResult result = run_kadr(arguments);
    EXPECT_EQ(result.exit_status, 0) << result;
    EXPECT_THAT(result.stderr_text, testing::MatchesRegex("kadr: note: scenes/hero.json: [^\n]*one of: red;[^\n]*\n"));
    EXPECT_THAT(result.stdout_text, testing::Not(HasSubstr("note")));
  }
}

TEST_F(RenderRig, RigOptionsArePassedToLoader) {
  spine::TestRig rig{.attachments = "",
                     .skins = R"({"name": "translucent", "attachments": {"s": {"white": {"width": 4, "height": 4}}}})",
                     .extra_sections = R"("physics": [{"name": "sway", "bone": "b", "x": 1}],)",
                     .page = image::RgbaImage({16, 4}, {64, 64, 64, 128})};
  const std::string file = rig.write_files();
  rename(rig.directory / "hero.atlas", rig.directory / "elsewhere.txt");
  Arguments arguments{
      "--skin", "translucent", file, "-o", "a.png", "--size", "40x40", "--atlas", rig.directory / "elsewhere.txt"};
  EXPECT_THAT(expect_render_failure(arguments), HasSubstr("--no-physics"));

  arguments.emplace_back("--no-physics");
  for (const auto& [alpha, red] : {std::pair("--straight", 64), std::pair("--premultiplied", 128)}) {
    arguments.emplace_back(alpha);
    expect_render_success(arguments);
    arguments.pop_back();
    EXPECT_NEAR(image::read_image(directory / "a.png").get_pixel(20, 20).r, red, 1) << alpha;
  }
}

}  // namespace
}  // namespace kadr::app
