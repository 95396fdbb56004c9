#include <csignal>
#include <format>

#include "encode/png/small_png.h"
#include "render_fixture.h"

namespace kadr::app {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::IsSupersetOf;
using testing::SizeIs;

class RenderSequences : public RenderFixture {
 protected:
  /// Writes frames as kadr 0.2.0 did: the fingerprint has no kind and no frame number.
  void write_legacy_frames(std::format_string<int&> name, int frame_count) const {
    const Bytes png = encode::encode_small_png(image::RgbaImage({2, 2}), false, Fingerprint().combine_with(name.get()));
    for (int frame = 0; frame < frame_count; ++frame) directory.write_file(std::format(name, frame), view_as_text(png));
  }
};

TEST_F(RenderSequences, RunKeepsFramesOfPatternWithMoreDigitsInPrefixOrSuffix) {
  write_scene("short.json", 2);
  for (const char* other_output : {"out/walk2####.png", "out/walk###1.png", "out/walk#.png"})
    expect_render_success({"scene.json", "-o", other_output});
  remove(directory / "out/walk0001.png");  // The only name that collides with the next run.
  const FileContents other_files = read_all_files("out");

  expect_render_success({"short.json", "-o", "out/walk####.png"});
  expect_render_success({"short.json", "-o", "out/walk####.png", "--verify"});
  expect_render_success({"short.json", "-o", "out/walk##.png"});
  EXPECT_THAT(read_all_files("out"), AllOf(IsSupersetOf(other_files), SizeIs(other_files.size() + 6)));
}

TEST_F(RenderSequences, RunKeepsSameSceneUnderSecondPattern) {
  expect_render_success({"scene.json", "-o", "out/walk2####.png"});
  expect_render_success({"scene.json", "-o", "out/walk####.png"});
  EXPECT_THAT(list_file_names("out"), SizeIs(24));
}

TEST_F(RenderSequences, OverwritingFrameOfOtherSequenceRequiresForce) {
  write_scene("other.json", 1);
  for (const std::string scene : {"scene", "other"}) {
    expect_render_success({scene + ".json", "-o", scene + "/walk1#.png"});
    const FileContents original_files = read_all_files(scene);
    EXPECT_THAT(expect_render_failure({"scene.json", "-o", scene + "/walk#.png"}),
                HasSubstr("walk10.png: this is frame 0 of another sequence"));
    EXPECT_EQ(read_all_files(scene), original_files);
    expect_render_success({"scene.json", "-o", scene + "/walk#.png", "--force"});
  }
}

TEST_F(RenderSequences, OnlyRunThatEndsCompleteSequenceRemovesFrames) {
  expect_render_success({"scene.json", "-o", "out"});
  write_scene("scene.json", 3);
  expect_render_success({"scene.json", "-o", "out", "--fps", "6", "--frames", "0"});
  expect_render_success({"scene.json", "-o", "out", "--frames", "0-3"});
  expect_render_success({"scene.json", "-o", "out", "--shard", "1/2"});
  EXPECT_THAT(list_file_names("out"), SizeIs(12));
  EXPECT_THAT(run_render({"scene.json", "-o", "out", "--verify"}).stdout_text, HasSubstr(": 4-11\n"));

  expect_render_success({"scene.json", "-o", "out", "--shard", "2/2"});
  EXPECT_THAT(list_file_names("out"), SizeIs(4));
}

TEST_F(RenderSequences, FramesWithoutEmbeddedNumberAreReplacedAndRemovedOnlyIfContiguous) {
  write_legacy_frames("out/walk{:04}.png", 15);
  write_legacy_frames("out/walk2{:04}.png", 15);
  EXPECT_THAT(expect_render_success({"scene.json", "-o", "out/walk####.png"}), HasSubstr("3 stale frames"));
  EXPECT_THAT(list_file_names("out"), SizeIs(12 + 15));
}

TEST_F(RenderSequences, LegacyFramesOfLongerPrefixAreNeitherOverwrittenNorRemoved) {
  write_legacy_frames("out/walk1{}.png", 12);
  write_scene("short.json", 9);
  const FileContents original_files = read_all_files("out");
  for (int run = 0; run < 2; ++run) {
    EXPECT_THAT(expect_render_failure({"scene.json", "-o", "out/walk#.png"}),
                HasSubstr("walk10.png: this file of kadr 0.2.0 may be frame 0 of another sequence"));
    expect_render_success({"short.json", "-o", "out/walk#.png"});
    EXPECT_THAT(read_all_files("out"), IsSupersetOf(original_files));
  }
}

TEST_F(RenderSequences, LegacyFramesAreReplacedAndRemovedAfterPartialRun) {
  write_legacy_frames("a/{}.png", 12);
  for (const char* frames : {"0-9", "10-11"})
    expect_render_success({"scene.json", "-o", "a/#.png", "--frames", frames});

  write_legacy_frames("b/frame_{:04}.png", 12);
  write_scene("scene.json", 9);
  expect_render_success({"scene.json", "-o", "b", "--frames", "0-9"});
  EXPECT_THAT(expect_render_success({"scene.json", "-o", "b"}), HasSubstr("2 stale frames"));
}

TEST_F(RenderSequences, StillImagesSheetsAndPreviewsAreNotStaleFrames) {
  write_scene("short.json", 1);
  run_kadr({"sheet", "short.json", "-o", "out/shot_2.png"});
  run_kadr({"preview", "short.json", "-o", "out/shot_3.png"});
  for (const std::string frame : {"5", "11"})
    expect_render_success({"scene.json", "--frames", frame, "-o", "out/shot_" + frame + ".png"});
  expect_render_success({"short.json", "--frames", "1", "-o", "out/shot_7.png"});

  for (int run = 0; run < 2; ++run) expect_render_success({"short.json", "-o", "out/shot_#.png"});
  expect_render_success({"short.json", "-o", "out/shot_#.png", "--verify"});
  EXPECT_THAT(list_file_names("out"), testing::ElementsAre("shot_0.png", "shot_1.png", "shot_11.png", "shot_2.json",
                                                           "shot_2.png", "shot_3.png", "shot_5.png", "shot_7.png"));
}

TEST_F(RenderSequences, OtherKindOfOutputIsOverwrittenOnlyWithForce) {
  const std::vector<Arguments> commands{{"render", "scene.json", "-o", "out"},
                                        {"render", "scene.json", "--frames", "4", "-o", "out/frame_0007.png"},
                                        {"sheet", "scene.json", "-o", "out/frame_0007.png"},
                                        {"preview", "scene.json", "-o", "out/frame_0007.png"}};
  for (const Arguments& first : commands) {
    for (Arguments second : commands) {
      if (first == commands[1] && second == commands[0]) continue;  // This repairs a renamed frame.
      remove_all(directory / "out");
      ASSERT_EQ(run_kadr(first).exit_status, 0);
      const FileContents original_files = read_all_files("out");
      const ProcessResult result = run_kadr(second);
      EXPECT_EQ(result.exit_status, first == second ? 0 : 2) << first[0] << ", " << second[0] << result;
      EXPECT_TRUE(read_all_files("out") == original_files);
      second.emplace_back("--force");
      EXPECT_EQ(run_kadr(second).exit_status, 0);
    }
  }
}

TEST_F(RenderSequences, StillImageReplacesStillImageOrFrameWithItsNumber) {
  for (const char* frame : {"1", "2"}) expect_render_success({"scene.json", "--frames", frame, "-o", "take1.png"});
  expect_render_success({"scene.json", "-o", "out"});
  expect_render_success({"scene.json", "--frames", "7", "-o", "out/frame_0007.png"});
  expect_render_success({"scene.json", "-o", "out", "--verify"});
}

TEST_F(RenderSequences, VerifyReportsAndResumeRepairsSwappedFrames) {
  expect_render_success({"scene.json", "-o", "out"});
  const FileContents expected = read_all_files("out");
  directory.write_file("out/frame_0001.png", expected.at("frame_0011.png"));
  directory.write_file("out/frame_0011.png", expected.at("frame_0001.png"));

  const ProcessResult verify_result = run_render({"scene.json", "-o", "out", "--verify"});
  EXPECT_EQ(verify_result.exit_status, 1);
  EXPECT_THAT(verify_result.stdout_text, HasSubstr(": 1, 11\n"));
  EXPECT_THAT(expect_render_success({"scene.json", "-o", "out", "--resume"}), HasSubstr("10 up to date"));
  EXPECT_EQ(read_all_files("out"), expected);
}

TEST_F(RenderSequences, ConcurrentRunIsRejectedUnlessItHasSameSceneOrOtherPattern) {
  write_scene("long.json", 999'999);
  ChildProcess lock_holder = start_render({"long.json", "-o", "out", "--shard", "2/2", "--jobs", "1"});
  ASSERT_TRUE(wait_until([&] { return exists(directory / "out/frame_500001.png"); }));
  lock_holder.send_signal(SIGSTOP);

  expect_render_success({"long.json", "-o", "out", "--frames", "5"});
  EXPECT_THAT(expect_render_failure({"scene.json", "-o", "out"}),
              HasSubstr("out/frame_####.png: another kadr process"));
  EXPECT_THAT(expect_render_failure({"scene.json", "-o", "out/frame_0000.png", "--frames", "0"}),
              HasSubstr("out/frame_####.png: another kadr process"));
  EXPECT_FALSE(exists(directory / "out/frame_0000.png"));
  expect_render_success({"scene.json", "-o", "out/other_##.png"});

  lock_holder.send_signal(SIGKILL);
  lock_holder.wait_for_exit();
  expect_render_success({"scene.json", "-o", "out"});
  EXPECT_THAT(list_file_names("out"), SizeIs(12 + 12)) << "no lock file, temporary file or stale frame remains";
}

TEST_F(RenderSequences, BatchInLargeDirectoryRemovesStaleFramesAndProtectsOtherFiles) {
  Arguments arguments{"-o", "out/{scene}_##.png"};
  for (int index = 0; index < 10; ++index) {
    arguments.push_back(std::format("s{}.json", index));
    write_scene(arguments.back(), 11);
  }
  expect_render_success(arguments);
  write_scene("s7.json", 1);
  directory.write_file("out/s8_03.png", "edited");

  EXPECT_THAT(expect_render_failure(arguments), HasSubstr("out/s8_03.png"));
  EXPECT_EQ(read_text("out/s8_03.png"), "edited");
  EXPECT_THAT(list_file_names("out"), SizeIs(9 * 12 + 2));
}

}  // namespace
}  // namespace kadr::app
