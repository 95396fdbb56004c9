#include <functional>

#include "core/text.h"
#include "encode/png/small_png.h"
#include "golden_fixture.h"
#include "image/png_chunks.h"
#include "io/files.h"
#include "io/text_checksum.h"
#include "support/snapshot.h"

namespace kadr::compare {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;

class CompareOverwrite : public GoldenProject {
 protected:
  CompareOverwrite() {
    write_scene("a", 2);
    run_update();
  }

  /// Expects `action` to throw and to change no file. Returns the error message.
  std::string expect_error_without_changes(const std::function<void()>& action) const {
    const DirectorySnapshot initial_snapshot = take_snapshot(directory.get_path());
    const std::string message = capture_error_message(action);
    EXPECT_EQ(take_snapshot(directory.get_path()), initial_snapshot) << message;
    return message;
  }

  const std::filesystem::path junit_file = directory / "junit.xml";
  const std::filesystem::path report_directory = directory / "report";
  const CompareOptions both_outputs{.report_directory = report_directory, .junit_file = junit_file};
};

TEST_F(CompareOverwrite, UpdatePreservesGoldenThatUnselectedSceneReads) {
  directory.write_file("scenes/parts/layer.json", R"({"sprite": "../../golden/a/frame_0002.png"})");
  directory.write_file("scenes/arm", R"({"sprite": "../golden/a/frame_0002.png"})");
  directory.write_file("scenes/parts/sheet.json",
                       R"({"frames": [], "meta": {"image": "../../golden/a/frame_0002.png"}})");
  directory.write_file("scenes/parts/rig.json", R"({"skeleton": {"spine": "4.2.00"}, "bones": []})");
  directory.write_file("scenes/parts/rig.atlas", "../../golden/a/frame_0002.png\nsize: 2, 2\n");
  create_symlink("../golden/a/frame_0002.png", directory / "scenes/link.png");
  for (const char* layer :
       {R"({"sprite": "../golden/a/frame_0002.png"})", R"({"sprite": "..\\golden\\a\\frame_0002.png"})",
        R"({"sprite": "link.png"})", R"({"name": "arm", "include": "arm"})", R"({"include": "parts/layer.json"})",
        R"({"skeleton": "parts/rig.json"})", R"({"cels": {"sheet": "parts/sheet.json"}})",
        R"({"cels": {"sequence": "../golden/a/frame_####.png"}})",
        R"({"sprite": "missing.png"}, {"sprite": "../golden/a/frame_0002.png"})",
        R"({"name: "invalid JSON", "sprite": "..\/golden\/a\/frame_0002.png")", R"(,{"include": "parts/layer.json")"}) {
    directory.write_file("scenes/b.json", std::format(R"({{"size": [2, 2], "layers": [{}]}})", layer));
    write_scene("a", 1);
    EXPECT_THAT(expect_error_without_changes([&] { run_update({"a"}); }),
                AllOf(HasSubstr("golden/a/frame_0002.png: "), HasSubstr("b.json"), HasSubstr("would remove")))
        << layer;
    write_scene("a", 2, "#00ff00");
    EXPECT_THAT(expect_error_without_changes([&] { run_update({"a"}, {.force = true}); }),
                AllOf(HasSubstr("b.json"), HasSubstr("would replace")))
        << layer;
  }
}

TEST_F(CompareOverwrite, UpdateIgnoresAPathInAComment) {
  directory.write_file("scenes/b.json", "{\"size\": [2, 2]  // \"../golden/a/frame_0002.png\"\n}");
  write_scene("a", 1);
  EXPECT_THAT(run_update({"a"}).removed_names, ElementsAre("a/frame_0002.png"));
}

TEST_F(CompareOverwrite, UpdateReplacesAForeignGoldenOnlyWithForce) {
  directory.write_file("golden/a/frame_0001.png", image::RgbaImage({2, 2}));
  write_scene("new/b");
  EXPECT_THAT(expect_error_without_changes([&] { run_update(); }), HasSubstr("frame_0001.png: kadr did not write"));
  EXPECT_THAT(run_update({}, {.force = true}).changed_names, ElementsAre("a/frame_0001.png"));
}

TEST_F(CompareOverwrite, UpdateRejectsSceneDirectoryThatLacksScenesOfGoldens) {
  for (const char* name : {"enemies/vine", "../other/b"}) write_scene(name);
  run_update();
  const auto expect_rejection = [&](const char* name) {
    EXPECT_THAT(expect_error_without_changes([&] { update_goldens({directory / name, golden_directory}); }),
                AllOf(HasSubstr("a/frame_0000.png: this is a golden of"), HasSubstr("a.json")));
  };
  for (const char* name : {"scenes/enemies", "other"}) expect_rejection(name);
  rename(directory / "scenes", directory / "shots");
  expect_rejection("shots/enemies");
}

TEST_F(CompareOverwrite, UpdateRemovesLegacyGoldenButNotRenderedFrame) {
  const Bytes png = encode::encode_small_png(image::RgbaImage({2, 2}), false, Fingerprint());
  directory.write_file("golden/deleted/frame_0000.png", view_as_text(png));
  directory.write_file("golden/final/frame_0000.png", view_as_text(image::add_png_kind(png, image::PngKind::frame)));
  const UpdateResult result = run_update();
  EXPECT_THAT(result.removed_names, ElementsAre("deleted/", "deleted/frame_0000.png"));
  EXPECT_THAT(result.remaining_orphans, ElementsAre("final/", "final/frame_0000.png"));
}

TEST_F(CompareOverwrite, JunitNeverReplacesASceneOrItsInputs) {
  directory.write_file("scenes/line.txt", "");
  directory.write_file("scenes/b.json", R"({"size": [2, 2], "layers": [{"transcript": "line.txt"}]})");
  for (const std::string name : {"scenes/b.json", "scenes/line.txt", "golden/a/frame_0000.png"}) {
    EXPECT_THAT(
        expect_error_without_changes([&] { run_check({"a"}, {.junit_file = directory / name, .force = true}); }),
        HasSubstr(name + ": this is one of the inputs"));
  }
}

TEST_F(CompareOverwrite, JunitReplacesAForeignOrEditedFileOnlyWithForce) {
  write_scene("a", 3);
  run_check({}, both_outputs);
  for (const std::string& content : {io::read_text_file(junit_file) + "<!-- reviewed -->", std::string("notes"),
                                     io::join_with_checksum("cues ", "")}) {
    directory.write_file("junit.xml", content);
    EXPECT_THAT(expect_error_without_changes([&] { run_check({}, both_outputs); }),
                HasSubstr("junit.xml: kadr did not write"));
    run_check({}, {.junit_file = junit_file, .force = true});
    EXPECT_THAT(io::read_text_file(junit_file), HasSubstr(R"(tests="4" failures="1")"));
  }
}

TEST_F(CompareOverwrite, ReplacesUneditedEmptyAndLegacyOutputs) {
  directory.write_file("report/index.html", "<!DOCTYPE html>\n<!-- kadr report: the next run -->\n");
  for (const char* content : {"", "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites name=\"kadr\"/>\n"}) {
    directory.write_file("junit.xml", content);
    for (int run = 0; run < 2; ++run) run_check({}, both_outputs);
    EXPECT_THAT(io::read_text_file(junit_file), HasSubstr(R"(tests="3" failures="0")"));
  }
  EXPECT_FALSE(exists(report_directory / "index.html"));
}

TEST_F(CompareOverwrite, EditedReportIsReplacedOnlyWithForce) {
  write_scene("a", 3);
  run_check({}, {.report_directory = report_directory});
  directory.write_file("report/index.html", io::read_text_file(report_directory / "index.html") + "<p>Reviewed</p>");

  EXPECT_THAT(expect_error_without_changes([&] { run_check({}, {.report_directory = report_directory}); }),
              HasSubstr("index.html: kadr did not write"));
  run_check({}, {.report_directory = report_directory, .force = true});
  EXPECT_THAT(io::read_text_file(report_directory / "index.html"), testing::Not(HasSubstr("Reviewed")));
}

TEST_F(CompareOverwrite, PreservesReportImageThatSceneReads) {
  write_scene("a", 3);
  const std::string image_path = run_check({}, {.report_directory = report_directory}).frames.back().image_paths.actual;
  write_scene("b", 0, "../report/" + image_path);

  EXPECT_THAT(expect_error_without_changes([&] { run_check({"a"}, {.report_directory = report_directory}); }),
              HasSubstr(image_path + ": this is one of the inputs"));
}

}  // namespace
}  // namespace kadr::compare
