#include <algorithm>
#include <csignal>
#include <cstdlib>
#include <random>

#include "render_fixture.h"
#include "support/sanitizer.h"

namespace kadr::app {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

using RenderFailure = RenderFixture;

TEST_F(RenderFailure, ResumeAfterSigkillProducesIdenticalFiles) {
  write_scene("scene.json", 999);
  expect_render_success({"scene.json", "-o", "uninterrupted"});
  const FileContents expected = read_all_files("uninterrupted");

  std::mt19937 generator(1);
  for (int iteration = 0; iteration < 8; ++iteration) {
    const std::size_t target_file_count = list_file_names("out").size() + 1 + generator() % 60;
    ChildProcess process = start_render({"scene.json", "-o", "out", "--resume"});
    ASSERT_TRUE(
        wait_until([&] { return list_file_names("out").size() >= std::min(target_file_count, expected.size()); }));
    process.send_signal(SIGKILL);
    process.wait_for_exit();
    for (const auto& [name, bytes] : read_all_files("out"))
      ASSERT_TRUE(name[0] == '.' || bytes == expected.at(name)) << name;
  }
  expect_render_success({"scene.json", "-o", "out", "--resume"});
  EXPECT_TRUE(read_all_files("out") == expected);
}

TEST_F(RenderFailure, SigintLeavesOnlyCompleteFrames) {
  write_scene("scene.json", 999'999);
  ChildProcess process = start_render({"scene.json", "-o", "out"});
  ASSERT_TRUE(wait_until([&] { return exists(directory / "out/frame_0020.png"); }));
  process.send_signal(SIGINT);
  const ProcessResult result = process.wait_for_exit();
  EXPECT_EQ(result.exit_status, 128 + SIGINT);
  EXPECT_THAT(result.stderr_text, HasSubstr("out: interrupted"));
  for (const auto& [name, bytes] : read_all_files("out")) {
    EXPECT_TRUE(name.starts_with("frame_") && bytes.ends_with("IEND\xae\x42\x60\x82")) << name;
  }
}

TEST_F(RenderFailure, ClosedPipeEndsEveryCommandWithoutMessageOrTemporaryFiles) {
  for (const Arguments& arguments : {Arguments{"render", "scene.json", "-o", "-"},
                                     {"render", "scene.json", "-o", "out"},
                                     {"render", "scene.json", "-o", "out", "--watch"},
                                     {"inspect", "scene.json", "--json"},
                                     {"--help"}}) {
    const ProcessResult result = run_kadr(arguments, {.is_stdout_closed = true});
    EXPECT_EQ(result.exit_status, 128 + SIGPIPE) << arguments.back();
    EXPECT_EQ(result.stderr_text, "") << arguments.back();
  }
  EXPECT_THAT(list_file_names("out"), testing::SizeIs(12));
}

TEST_F(RenderFailure, PeakMemoryIsIndependentOfFrameCount) {
  write_scene("scene.json", 999'999);
  // AddressSanitizer's quarantine would retain freed memory.
  const ChildProcess process =
      start_render({"scene.json", "-o", "out", "--jobs", "2"}, {.environment = {"ASAN_OPTIONS=quarantine_size_mb=0"}});
  ASSERT_TRUE(wait_until([&] { return exists(directory / "out/frame_0500.png"); }));
  const long initial_peak_kilobytes = process.get_peak_kilobytes();
  ASSERT_TRUE(wait_until([&] { return exists(directory / "out/frame_8000.png"); }));
  EXPECT_LT(process.get_peak_kilobytes(), initial_peak_kilobytes + 3'000)
      << "retaining every encoded frame would take twice this limit";
}

TEST_F(RenderFailure, OutOfMemorySuggestsFewerJobsOnlyIfParallel) {
#ifdef KADR_ADDRESS_SANITIZER
  GTEST_SKIP() << "AddressSanitizer aborts a program that runs out of memory";
#endif
  write_scene("scene.json", 11, R"("size": [16384, 16384], "background": "#123456",)");
  const auto get_error_message = [&](const char* jobs, const char* frames) {
    return expect_render_failure({"scene.json", "-o", "-", "--jobs", jobs, "--frames", frames},
                                 add_memory_limit({}, 300));
  };
  const auto suggests_only_scale = AllOf(HasSubstr("out of memory for frames of 16384x16384"), HasSubstr("--scale"),
                                         testing::Not(HasSubstr("--jobs")));
  EXPECT_THAT(get_error_message("1", "0-11"), suggests_only_scale);
  EXPECT_THAT(get_error_message("2", "0"), suggests_only_scale);
  EXPECT_THAT(get_error_message("2", "0-11"), HasSubstr("fewer --jobs"));
}

/// The parameter is a file name in the directory "out", or empty for an image sequence.
class OutputFailure : public RenderFixture, public testing::WithParamInterface<std::string> {
 protected:
  const std::string output = "out/" + GetParam();
};

TEST_P(OutputFailure, FullDiskReportsPathAndPreservesExistingOutput) {
  expect_render_success({"scene.json", "-o", output});
  const FileContents original_files = read_all_files("out");
  write_sprite_image(99);
  // The second limit is reached near the end, where ffmpeg may ignore a failed write.
  const rlim_t output_size = original_files.begin()->second.size();
  for (const rlim_t max_file_size : {rlim_t{300}, output_size * 3 / 4}) {
    EXPECT_THAT(
        expect_render_failure({"scene.json", "-o", output, "--jobs", "1"}, {.limits = {{RLIMIT_FSIZE, max_file_size}}}),
        AllOf(HasSubstr(output), HasSubstr("File too large")));
    EXPECT_TRUE(read_all_files("out") == original_files);
  }
}

TEST_P(OutputFailure, ReadOnlyDirectoryReportsPath) {
  create_directory(directory / "out");
  permissions(directory / "out", std::filesystem::perms::owner_read | std::filesystem::perms::owner_exec);
  EXPECT_THAT(expect_render_failure({"scene.json", "-o", output}),
              AllOf(HasSubstr(output), HasSubstr("Permission denied")));
  EXPECT_THAT(list_file_names("out"), IsEmpty());
}

INSTANTIATE_TEST_SUITE_P(, OutputFailure, testing::Values("", "a.apng", "a.mp4", "a.webm", "a.mov", "a.gif"));

class SingleFileFailure : public OutputFailure {
 protected:
  ProcessResult interrupt_render(int signal) {
    write_scene("long.json", 9'999'990);
    ChildProcess process = start_render({"long.json", "-o", output});
    EXPECT_TRUE(wait_until([&] { return !list_file_names("out").empty(); }));
    process.send_signal(signal);
    return process.wait_for_exit();
  }
};

TEST_P(SingleFileFailure, SigtermLeavesNoFile) {
  const ProcessResult result = interrupt_render(SIGTERM);
  EXPECT_EQ(result.exit_status, 128 + SIGTERM);
  EXPECT_THAT(result.stderr_text, HasSubstr(output));
  EXPECT_THAT(list_file_names("out"), IsEmpty());
}

TEST_P(SingleFileFailure, NextRunRemovesTemporaryFilesAfterSigkill) {
  interrupt_render(SIGKILL);
  EXPECT_FALSE(exists(directory / output));
  expect_render_success({"scene.json", "-o", output});
  EXPECT_THAT(list_file_names("out"), ElementsAre(GetParam()));
}

INSTANTIATE_TEST_SUITE_P(, SingleFileFailure, testing::Values("a.apng", "a.mp4", "a.gif"));

TEST_F(RenderFailure, MissingOrFailingFfmpegLeavesNoFile) {
  const ProcessOptions process_options{.environment = {"PATH=" + (directory / "bin").string()}};
  EXPECT_THAT(expect_render_failure({"scene.json", "-o", "out/a.mp4"}, process_options), HasSubstr("requires ffmpeg"));

  const std::vector<std::pair<std::string, std::string>> mock_scripts{
      {"echo 'Unknown encoder' >&2; exit 1", "Unknown encoder"},
      {"echo '[error] Error closing file' >&2", "Error closing file"},
      {"kill -9 $$", "signal 9"},
      {"exit 0", "ffmpeg"}};
  for (const auto& [script, message] : mock_scripts) {
    permissions(directory.write_file("bin/ffmpeg", "#!/bin/sh\n" + script + "\n"), std::filesystem::perms::owner_all);
    EXPECT_THAT(expect_render_failure({"scene.json", "-o", "out/a.mp4"}, process_options),
                AllOf(HasSubstr("out/a.mp4"), HasSubstr(message)));
  }
  EXPECT_THAT(list_file_names("out"), IsEmpty());
}

TEST_F(RenderFailure, FileCreatedDuringRenderIsNotOverwritten) {
  const std::string script = "#!/bin/sh\nprintf 'user data' > a.mp4\nPATH=${PATH#*:} exec ffmpeg \"$@\"\n";
  permissions(directory.write_file("bin/ffmpeg", script), std::filesystem::perms::owner_all);
  const ProcessOptions process_options{
      .environment = {std::format("PATH={}:{}", (directory / "bin").string(), std::getenv("PATH"))}};
  EXPECT_THAT(expect_render_failure({"scene.json", "-o", "a.mp4"}, process_options),
              HasSubstr("a.mp4: kadr did not write"));
  EXPECT_EQ(read_text("a.mp4"), "user data");
}

}  // namespace
}  // namespace kadr::app
