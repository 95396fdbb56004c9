#include "compare/diff.h"

#include <gmock/gmock.h>
#include <unistd.h>

#include <format>

#include "compare/directory_listing.h"
#include "compare/report/formats.h"
#include "core/text.h"
#include "encode/png/small_png.h"
#include "io/files.h"
#include "io/json.h"
#include "support/child_process.h"
#include "support/image_matchers.h"
#include "support/libpng.h"
#include "support/paths.h"
#include "support/temporary_directory.h"

namespace kadr::compare {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

const std::string kNameWithSpecialCharacters = "<\"&'><!--<script>{{style.css}}\x1b\xff\xef\xbf\xbf é#?%41.png";

class Diff : public testing::Test {
 protected:
  /// Returns a grey image in which `changed_count` pixels of row 2, from column 1, have green increased by 38.
  static image::RgbaImage make_frame(int changed_count = 0) {
    image::RgbaImage frame({8, 6}, {100, 100, 100, 255});
    for (int x = 1; x <= changed_count; ++x) frame.get_pixel(x, 2).g = 138;
    return frame;
  }

  void write_pair(const std::string& name, int changed_count) const {
    directory.write_file("old/" + name, make_frame());
    directory.write_file("new/" + name, make_frame(changed_count));
  }

  ComparisonResult run_diff(const CompareOptions& options = {}) const {
    return diff_frames(directory / "old", directory / "new", options);
  }
  ComparisonResult run_diff_with_report() const { return run_diff({.report_directory = directory / "report"}); }
  std::string format_summary() const { return format_comparison_summary(run_diff()); }

  TemporaryDirectory directory;
};

TEST_F(Diff, PairsNamesInAnyUnicodeNormalization) {
  for (const std::string stem : {"old/caf\u00e9", "new/cafe\u0301"}) {
    directory.write_file(stem + ".png", make_frame());
    directory.write_file(stem + ".txt", "notes");
  }
  EXPECT_EQ(format_summary(), "1 frame matches\n");
}

TEST_F(Diff, SummaryGroupsRunsWithEqualStatus) {
  for (int frame = 0; frame < 14; ++frame) {
    const int changed_count = frame == 9 ? 5 : (frame == 2 || (frame >= 8 && frame <= 11) ? 1 : 0);
    write_pair(std::format("walk/frame_{:04}.png", frame), changed_count);
  }
  for (const char* name : {"old/a/b/run9.png", "old/a/b/run10.png", "new/logo.png", "old/tall.png",
                           "new/frame_0000.png", "new/frame_0008.png", "new/frame_0009.png"}) {
    directory.write_file(name, make_frame());
  }
  directory.write_file("new/tall.png", image::RgbaImage({8, 7}));

  EXPECT_EQ(format_summary(),
            "a/b/run#.png: frames 9-10 are missing\n"
            "frames 0, 8-9 are extra\n"
            "logo.png is extra\n"
            "tall.png is resized from 8x6 to 8x7\n"
            "walk/frame_0002.png differs: 1 px, up to 38/255, within 1,2 1x1\n"
            "walk: frames 8-11 differ, worst 9: 5 px, up to 38/255, within 1,2 5x1\n"
            "12 of 21 frames failed: 5 changed, 1 resized, 2 missing, 4 extra\n");
}

TEST_F(Diff, SummaryLimitsLinesForAlternatingFailures) {
  for (int frame = 0; frame < 60; ++frame) write_pair(std::format("{}.png", frame), frame % 2);
  EXPECT_THAT(format_summary(),
              HasSubstr("\n39.png differs: 1 px, up to 38/255, within 1,2 1x1\n... and 10 more frames"));
}

TEST_F(Diff, IgnoresEncodingDifferences) {
  const auto encode_gray_png = [](int bit_depth) {
    return std::string(
        view_as_text(encode_with_libpng({8, 6}, Bytes(8 * 6 * 2, 100), {PNG_COLOR_TYPE_GRAY, bit_depth, true})));
  };
  for (const char* name : {"old/a.png", "old/b.png", "old/c.png"}) directory.write_file(name, make_frame());
  directory.write_file("new/a.png", view_as_text(encode::encode_small_png(make_frame(), true)));
  directory.write_file("new/b.PNG", encode_gray_png(8));
  directory.write_file("new/c.png", encode_gray_png(16));
  for (const char* skipped_name : {"new/._a.png", "new/.git/x.png"}) directory.write_file(skipped_name, "text");
  create_directory_symlink(".", directory / "new/loop");

  EXPECT_EQ(format_summary(), "3 frames match\n");
}

TEST_F(Diff, ListsOtherFilesUnlessTheirBytesAreEqual) {
  write_pair("a.png", 0);
  const std::string prefix(100'000, 'B');
  directory.write_file("old/walk.mp4", prefix + "1");
  directory.write_file("new/walk.mp4", prefix + "2");
  directory.write_file("old/<notes>.txt", "BM is also how a bitmap starts");
  directory.write_file("new/origin.json", "{}");
  for (const char* name : {"old/equal.svg", "new/equal.svg"}) directory.write_file(name, prefix);

  const ComparisonResult result = run_diff({.junit_file = directory / "junit.xml"});

  EXPECT_TRUE(result.has_passed());
  EXPECT_EQ(format_comparison_summary(result),
            "<notes>.txt is missing, and was not compared: it is not an image\n"
            "origin.json is extra, and was not compared: it is not an image\n"
            "walk.mp4 is different, and was not compared: it is not an image\n"
            "1 frame matches; 3 other files not compared\n");
  EXPECT_THAT(format_comparison_json(result), HasSubstr(R"({"name":"walk.mp4","status":"different"}])"));
  const char* const query = "concat(//testcase[skipped]/@name, '|', //testsuite/@skipped, '|', //testsuite/@tests)";
  EXPECT_EQ(
      trim_whitespace(run_program({"--xpath", query, directory / "junit.xml"}, {.program = "xmllint"}).stdout_text),
      "<notes>.txt|3|4");
}

TEST_F(Diff, ComparesImagesRegardlessOfExtension) {
  for (const char* name : {"shot.0001", "a.png.bak", "._b.png", "kadr-report-images/c.png"}) write_pair(name, 1);
  write_pair("shot.0002", 0);
  directory.write_file("new/shot.0003", make_frame());
  directory.write_file("old/logo.svg", "<svg/>");
  directory.write_file("new/logo.svg", "<svg></svg>");
  directory.write_file("new/webp", std::string_view("RIFF\4\0\0\0WEBP", 12));

  EXPECT_EQ(describe_totals(run_diff()), "7 of 8 frames failed: 4 changed, 1 extra, 2 errors");
}

TEST_F(Diff, ComparesAtHigherBitDepth) {
  Bytes samples(8 * 6 * 2, 100);
  samples.back() = 101;
  directory.write_file("old/a.png", make_frame());
  directory.write_file("new/a.png", view_as_text(encode_with_libpng({8, 6}, samples, {PNG_COLOR_TYPE_GRAY, 16})));

  EXPECT_THAT(format_comparison_summary(run_diff_with_report()),
              HasSubstr("differs: 1 px, up to 1/255, within 7,5 1x1"));
}

TEST_F(Diff, AppliesToleranceMaxPixelsAndIgnoredRects) {
  write_pair("a.png", 3);
  const auto get_status = [&](const MatchRules& rules) { return run_diff({rules}).frames.at(0).status; };
  EXPECT_EQ(get_status({.tolerance = 37}), ComparisonStatus::changed);
  EXPECT_EQ(get_status({.tolerance = 38}), ComparisonStatus::tolerated);
  EXPECT_EQ(get_status({.max_pixels = {2}}), ComparisonStatus::changed);
  EXPECT_EQ(get_status({.max_pixels = {3}}), ComparisonStatus::tolerated);
  EXPECT_EQ(get_status({.ignored_rects = {{1, 2, 3, 3}}}), ComparisonStatus::changed);
  EXPECT_EQ(get_status({.ignored_rects = {{1, 2, 4, 3}}}), ComparisonStatus::same);
  EXPECT_EQ(get_status({.ignored_rects = {{0, 0, 8, 6}}}), ComparisonStatus::error);
}

TEST_F(Diff, CorruptFileIsErrorEvenIfBytesAreEqual) {
  const std::string truncated_png(view_as_text(encode::encode_small_png(make_frame(), false)).substr(0, 50));
  write_pair("a.png", 0);
  write_pair("z.png", 1);
  for (const char* name : {"new/a.png", "old/b.png", "new/b.png", "new/c.png"})
    directory.write_file(name, truncated_png);

  const ComparisonResult result = run_diff_with_report();

  EXPECT_EQ(describe_totals(result), "4 of 4 frames failed: 1 changed, 3 errors");
  EXPECT_THAT(result.frames[0].errors, ElementsAre(HasSubstr("new/a.png: truncated PNG")));
}

TEST_F(Diff, RejectsMissingEmptyOrMismatchedPaths) {
  directory.write_file("old/notes.txt", "text");
  EXPECT_THAT(capture_error_message([&] { run_diff(); }), HasSubstr("new: cannot list the directory"));
  directory.write_file("new/notes.txt", "text");
  EXPECT_THAT(capture_error_message([&] { run_diff(); }), HasSubstr("nothing to compare"));
  EXPECT_THAT(capture_error_message([&] { diff_frames(directory / "old", directory / "new/notes.txt", {}); }),
              HasSubstr("two files or two directories"));
}

TEST_F(Diff, JsonContainsMetricsAndImagePaths) {
  write_pair("walk/frame_0007.png", 3);
  const io::JsonDocument json(format_comparison_json(run_diff_with_report()), "out.json");
  const io::JsonField frame = json.get_root()["frames"].get_items().at(0);

  EXPECT_FALSE(json.get_root()["passed"].get_bool());
  EXPECT_EQ(json.get_root()["counts"]["changed"].get_number(), 1);
  EXPECT_EQ(frame["status"].get_string(), "changed");
  EXPECT_EQ(frame["frame"].get_number(), 7);
  EXPECT_EQ(frame["pixels"].get_number(), 3);
  EXPECT_EQ(frame["bounds"].get_items().at(2).get_number(), 3);
  EXPECT_EQ(frame["worst_pixel"]["actual"].get_string(), "#648a64ff");
  EXPECT_THAT(image::read_image(directory / "report" / frame["images"]["expected"].get_string()),
              EqualsImage(make_frame()));
  EXPECT_THAT(image::read_image(directory / "report" / frame["images"]["actual"].get_string()),
              EqualsImage(make_frame(3)));
  EXPECT_EQ(image::read_image(directory / "report" / frame["images"]["diff"].get_string()).get_pixel(3, 2).r, 255);
}

TEST_F(Diff, EscapesNamesInSummaryJsonAndJunit) {
  write_pair(kNameWithSpecialCharacters, 1);
  write_pair("same.png", 0);
  directory.write_file("new/z.png", "corrupt");
  const ComparisonResult result = run_diff({.junit_file = directory / "ci/junit.xml"});

  EXPECT_THAT(format_comparison_summary(result), Not(HasSubstr("\x1b")));
  const io::JsonDocument json(format_comparison_json(result), "out.json");
  EXPECT_EQ(json.get_root()["frames"].get_items().at(0)["name"].get_string(),
            "<\"&'><!--<script>{{style.css}}\x1b\ufffd\uffff é#?%41.png");
  const char* const query = "concat(//testcase[failure]/@name, '|', //testcase[error]/@name, '|', count(//testcase))";
  EXPECT_EQ(
      trim_whitespace(run_program({"--xpath", query, directory / "ci/junit.xml"}, {.program = "xmllint"}).stdout_text),
      "<\"&'><!--<script>{{style.css}}\\x1b\ufffd\ufffd é#?%41.png|z.png|3");
}

TEST_F(Diff, PassingRunRemovesOnlyPreviousReport) {
  write_pair("a.png", 1);
  run_diff_with_report();
  directory.write_file("report/kadr-report-images/user.png", make_frame());
  directory.write_file("report/kadr-report-images/frame.png",
                       view_as_text(encode::encode_small_png(make_frame(), true, Fingerprint())));
  directory.write_file("report/notes.html", "user data");
  EXPECT_EQ(list_directory_tree(directory / "report/kadr-report-images").images.size(), 5);

  write_pair("a.png", 0);
  EXPECT_TRUE(run_diff_with_report().has_passed());

  EXPECT_FALSE(exists(directory / "report/index.html"));
  EXPECT_TRUE(exists(directory / "report/notes.html"));
  EXPECT_THAT(list_directory_tree(directory / "report/kadr-report-images").images,
              ElementsAre("frame.png", "user.png"));
}

TEST_F(Diff, ReportPreservesInputsAndForeignFiles) {
  write_pair("a.png", 1);
  for (const char* name : {"report/index.html", "report/kadr-report-images/0000-a.diff.png"}) {
    const auto file = directory.write_file(name, "user data");
    EXPECT_THAT(capture_error_message([&] { run_diff_with_report(); }), HasSubstr("kadr did not write"));
    EXPECT_EQ(io::read_text_file(file), "user data");
    remove(file);
  }
  const auto report_image = directory / "report" / run_diff_with_report().frames[0].image_paths.actual;
  EXPECT_THAT(capture_error_message(
                  [&] { diff_frames(report_image, report_image, {.report_directory = directory / "report"}); }),
              HasSubstr("one of the inputs"));
  EXPECT_THAT(capture_error_message([&] { run_diff({.junit_file = directory / "old/a.png"}); }),
              HasSubstr("one of the inputs"));
}

TEST_F(Diff, SkipsReportInsideComparedDirectory) {
  write_pair("a.png", 1);
  run_diff({.report_directory = directory / "new"});
  EXPECT_EQ(describe_totals(run_diff({.report_directory = directory / "new"})), "1 of 1 frame failed: 1 changed");
}

TEST_F(Diff, ReportPagePassesBrowserScript) {
  if (run_program({"--version"}, {.program = "chromium"}).exit_status != 0)
    GTEST_SKIP() << "chromium is not on the PATH";
  for (int frame = 0; frame < 6; ++frame) write_pair(std::format("a/frame_{:04}.png", frame), frame % 4);
  write_pair("b/<img src=x>/</script>" + kNameWithSpecialCharacters, 1);
  const std::string driver_script = io::read_text_file(get_source_directory() / "tests/compare/drive_report.js");
  const auto page_file =
      directory.write_file("report/driven.html", io::read_text_file(run_diff_with_report().report_page) + "<script>" +
                                                     driver_script + "</script>");

  Arguments arguments{"--headless",
                      "--disable-gpu",
                      "--disable-quic",
                      "--no-first-run",
                      "--disable-sync",
                      "--disable-background-networking",
                      "--disable-component-update",
                      "--allow-file-access-from-files",
                      "--window-size=1200,800",
                      "--virtual-time-budget=20000",
                      "--dump-dom",
                      "--user-data-dir=" + (directory / "profile").string(),
                      "file://" + page_file.string()};
  if (geteuid() == 0) arguments.emplace_back("--no-sandbox");
  const ProcessResult browser_result = run_program(arguments, {.program = "chromium"});

  const std::size_t title_offset = browser_result.stdout_text.find("<title>");
  ASSERT_NE(title_offset, std::string::npos) << browser_result.stderr_text;
  EXPECT_THAT(browser_result.stdout_text.substr(title_offset, 300), testing::StartsWith("<title>every step passed<"));
}

}  // namespace
}  // namespace kadr::compare
