#include <tuple>

#include "command_fixture.h"
#include "core/text.h"
#include "core/version.h"
#include "image/read_image.h"
#include "io/files.h"
#include "io/json.h"
#include "support/snapshot.h"

namespace kadr::app {
namespace {

using testing::HasSubstr;

class SheetAndPreview : public CommandFixture {
 protected:
  SheetAndPreview() {
    directory.write_file("wave.json",
                         R"({"size": [40, 40], "last_frame": 3, "layers": [{"name": "arm", "position": [20, 30],
      "skeleton": {"bones": [{"name": "upper", "length": 15, "angle": {"from": 30, "to": 150}}]}}]})");
  }
};

TEST_F(SheetAndPreview, SheetWritesImageAndJsonIndependentOfThreadCount) {
  const ProcessResult result = run_kadr({"sheet", "wave.json", "-o", "one/wave.png", "-j", "1"});
  ASSERT_EQ(run_kadr({"sheet", "wave.json", "-o", "four/wave.png", "-j", "4"}).exit_status, 0);

  EXPECT_THAT(result.stdout_text, HasSubstr("4 frames in 1 animation")) << result;
  EXPECT_EQ(
      io::JsonDocument::read_from_file(directory / "one/wave.json").get_root()["animations"]["wave"].get_items().size(),
      4U);
  EXPECT_EQ(io::read_file(directory / "one/wave.png"), io::read_file(directory / "four/wave.png"));
}

TEST_F(SheetAndPreview, SheetJsonNeverOverwritesSceneFile) {
  const ProcessResult result = run_kadr({"sheet", "wave.json", "-o", "wave.png", "--force"});

  EXPECT_EQ(result.exit_status, 2);
  EXPECT_THAT(result.stderr_text, HasSubstr("wave.json"));
  EXPECT_FALSE(exists(directory / "wave.png"));
}

TEST_F(SheetAndPreview, EditedSheetJsonOrPreviewSvgIsReplacedOnlyWithForce) {
  for (const auto& [command, output, text_file] :
       {std::tuple("sheet", "out/a.png", "out/a.json"), std::tuple("preview", "out/a.svg", "out/a.svg")}) {
    for (int run = 0; run < 2; ++run) ASSERT_EQ(run_kadr({command, "wave.json", "-o", output}).exit_status, 0);
    directory.write_file(text_file, replace_all(read_text(text_file), "40", "41"));
    const DirectorySnapshot original_snapshot = take_snapshot(directory.get_path());

    EXPECT_THAT(run_kadr({command, "wave.json", "-o", output}).stderr_text, HasSubstr(text_file));
    EXPECT_EQ(take_snapshot(directory.get_path()), original_snapshot);
    EXPECT_EQ(run_kadr({command, "wave.json", "-o", output, "--force"}).exit_status, 0);
    EXPECT_NE(take_snapshot(directory.get_path()), original_snapshot);
  }
}

TEST_F(SheetAndPreview, SheetJsonWithoutChecksumIsReplacedIfItsValuesAreUnchanged) {
  ASSERT_EQ(run_kadr({"sheet", "wave.json", "-o", "a.png"}).exit_status, 0);
  const std::string expected = read_text("a.json");
  const std::string members = expected.substr(0, expected.find(",\n    \"checksum\""));
  directory.write_file("a.json", replace_all(members, get_version(), "0.2.0") + "\n  }\n}\n");

  EXPECT_EQ(run_kadr({"sheet", "wave.json", "-o", "a.png"}).exit_status, 0);
  EXPECT_EQ(read_text("a.json"), expected);
}

TEST_F(SheetAndPreview, SummariesShowNotesFromLoading) {
  // A loop of 16 frames at 24 fps lasts 5.33 frames at 8 fps, so it is retimed.
  directory.write_file("loop.json", R"({"size": [8, 8], "fps": 24, "last_frame": 16, "loop": true, "layers": []})");
  const io::JsonDocument summary(run_kadr({"render", "loop.json", "--fps", "8", "-o", "out", "--json"}).stdout_text,
                                 "output");
  const std::string note(summary.get_root()["scenes"].get_items().at(0)["notes"].get_items().at(0).get_string());

  for (const std::string command : {"render", "sheet", "preview"}) {
    const ProcessResult result =
        run_kadr({command, "loop.json", "--fps", "8", "-o", command == "render" ? "out" : command + ".png"});
    EXPECT_THAT(result.stdout_text, HasSubstr("\n  note: " + note + "\n")) << command << result;
  }
}

TEST_F(SheetAndPreview, PreviewRendersEachModeAndRejectsInvalidOptions) {
  for (const char* mode_flag : {"--bones", "--onion", "--curves"}) {
    ASSERT_EQ(run_kadr({"preview", "wave.json", "-o", "p.png", mode_flag}).exit_status, 0) << mode_flag;
    EXPECT_GT(image::read_image(directory / "p.png").get_width(), 600);
  }
  EXPECT_THAT(run_kadr({"preview", "wave.json", "-o", "p.png", "--layer", "arn"}).stderr_text, HasSubstr(R"("arm")"));
  EXPECT_EQ(run_kadr({"preview", "wave.json", "-o", "p.png", "--onion", "--curves"}).exit_status, 2);
}

TEST_F(SheetAndPreview, InspectPrintsKeyMatrixAndSweep) {
  const io::JsonDocument json(run_kadr({"inspect", "wave.json", "--json"}).stdout_text, "output");
  const io::JsonField skeleton = json.get_root()["skeletons"].get_items().at(0);

  EXPECT_EQ(skeleton["key_matrix"].get_items().at(0)["am"].get_number(), 150);
  EXPECT_EQ(skeleton["sweep"].get_items().at(0)["link"].get_string(), "upper");
  EXPECT_THAT(run_kadr({"inspect", "wave.json"}).stdout_text, HasSubstr("1  forward  upper"));
}

}  // namespace
}  // namespace kadr::app
