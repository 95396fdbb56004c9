#include <unistd.h>

#include <csignal>
#include <format>
#include <list>

#include "image/read_image.h"
#include "io/json.h"
#include "render_fixture.h"

namespace kadr::app {
namespace {

using testing::AllOf;
using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::SizeIs;

using RenderFrames = RenderFixture;

TEST_F(RenderFrames, WritesAllFramesAndNoProgressBarWithoutTerminal) {
  const ProcessResult result = run_render({"scene.json", "-o", "new/out"});
  EXPECT_THAT(result.stdout_text, HasSubstr("new/out: 12 frames of 48x32"));
  EXPECT_EQ(result.stderr_text, "");
  EXPECT_THAT(list_file_names("new/out"), AllOf(SizeIs(12), Contains("frame_0000.png"), Contains("frame_0011.png")));
}

TEST_F(RenderFrames, FrameBytesAreIndependentOfRangeThreadCountAndShard) {
  for (const std::string compression : {"fast", "small"}) {
    const auto make_arguments = [&](const std::string& subdirectory, Arguments extra_arguments) {
      extra_arguments.insert(extra_arguments.end(),
                             {"scene.json", "--compression", compression, "-o", compression + subdirectory});
      return extra_arguments;
    };
    expect_render_success(make_arguments("/serial", {"--jobs", "1"}));
    const FileContents expected = read_all_files(compression + "/serial");

    expect_render_success(make_arguments("/parallel", {"--jobs", "7"}));
    EXPECT_EQ(read_all_files(compression + "/parallel"), expected);

    expect_render_success(make_arguments("/single", {"--frames", "5-5"}));
    EXPECT_EQ(read_all_files(compression + "/single"), (FileContents{*expected.find("frame_0005.png")}));

    // Concurrent shards, and more shards than frames.
    std::list<ChildProcess> shards;
    for (int index = 1; index <= 13; ++index) {
      Arguments arguments = make_arguments("/sharded", {"render", "--shard", std::format("{}/13", index)});
      shards.emplace_back(arguments, ProcessOptions{.working_directory = directory.get_path()});
    }
    for (ChildProcess& shard : shards) EXPECT_EQ(shard.wait_for_exit().exit_status, 0);
    EXPECT_EQ(read_all_files(compression + "/sharded"), expected);
  }
}

TEST_F(RenderFrames, ConcurrentRunsOfSameFramesSucceed) {
  write_scene("scene.json", 499);
  ChildProcess first_process = start_render({"scene.json", "-o", "out"});
  ASSERT_TRUE(wait_until([&] { return !list_file_names("out").empty(); }));
  expect_render_success({"scene.json", "-o", "out"});
  EXPECT_EQ(first_process.wait_for_exit().exit_status, 0);
  EXPECT_THAT(list_file_names("out"), SizeIs(500));
}

TEST_F(RenderFrames, InvalidOptionsAreRejectedBeforeWriting) {
  const std::vector<std::pair<Arguments, std::string>> cases{{{"--frames", "10-12"}, "within 0-11"},
                                                             {{"--frames", "5-2"}, "0-23"},
                                                             {{"--shard", "0/4"}, "from 1 to N"},
                                                             {{"--compression", "best"}, "fast or small"},
                                                             {{"--scale", "nan"}, "above 0"},
                                                             {{"--size", "99999x1"}, "16,384"},
                                                             {{"--fps", "0"}, "29.97"},
                                                             {{"--jobs", "0"}, "--jobs"}};
  for (auto [arguments, expected_message] : cases) {
    arguments.insert(arguments.end(), {"scene.json", "-o", "out"});
    EXPECT_THAT(expect_render_failure(arguments), HasSubstr(expected_message));
  }
  EXPECT_THAT(expect_render_failure({"scene.json", "-o", "out.avi"}), HasSubstr("does not write .avi"));
  EXPECT_THAT(expect_render_failure({"scene.json", "-o", "mix.MP3"}), HasSubstr("does not write .mp3"));
  EXPECT_THAT(expect_render_failure({"scene.json", "-o", "out.png"}), HasSubstr("cannot store 12 frames"));
  EXPECT_THAT(expect_render_failure({"scene.json", "-o", "out.mp4", "--shard", "1/2"}),
              HasSubstr("--shard requires an image sequence"));
  EXPECT_THAT(list_file_names("."), ElementsAre("scene.json", "sprite.png"));
}

TEST_F(RenderFrames, TrailingSlashOrUnknownExtensionMeansDirectory) {
  for (const char* output : {"mix.mp3/", "take.2"}) {
    expect_render_success({"scene.json", "-o", output});
    EXPECT_THAT(list_file_names(output), SizeIs(12));
  }
}

TEST_F(RenderFrames, PatternOrStillImageChangesOnlyFileName) {
  expect_render_success({"scene.json", "-o", "plain"});
  expect_render_success({"scene.json", "-o", "named/{scene}.##.png", "--frames", "9-10"});
  expect_render_success({"scene.json", "-o", "named/still.PNG", "--frames", "3"});
  EXPECT_EQ(read_all_files("named"), (FileContents{{"scene.09.png", read_text("plain/frame_0009.png")},
                                                   {"scene.10.png", read_text("plain/frame_0010.png")},
                                                   {"still.PNG", read_text("plain/frame_0003.png")}}));
}

TEST_F(RenderFrames, ScaleMultipliesCanvasSize) {
  expect_render_success({"scene.json", "-o", "big.png", "--frames", "0", "--scale", "2.5"});
  EXPECT_EQ(image::read_image(directory / "big.png").get_size(), (PixelSize{120, 80}));
}

using RenderOverwritePolicy = RenderFixture;

TEST_F(RenderOverwritePolicy, ShorterSceneRemovesOnlyStaleFramesOfItsSequence) {
  expect_render_success({"scene.json", "-o", "out"});
  directory.write_file("out/frame_0009.png", image::RgbaImage({2, 2}));
  directory.write_file("out/frame_0011 copy.png", read_text("out/frame_0011.png"));
  create_symlink("frame_0000.png", directory / "out/frame_0020.png");
  write_scene("scene.json", 2);

  EXPECT_THAT(expect_render_success({"scene.json", "-o", "out", "--force"}), HasSubstr("8 stale frames"));
  EXPECT_THAT(list_file_names("out"), ElementsAre("frame_0000.png", "frame_0001.png", "frame_0002.png",
                                                  "frame_0009.png", "frame_0011 copy.png", "frame_0020.png"));
}

TEST_F(RenderOverwritePolicy, FileWithoutFingerprintIsOverwrittenOnlyWithForce) {
  for (const auto& [output, file] :
       FileContents{{"a", "a/frame_0011.png"}, {"b/x.apng", "b/x.apng"}, {"c/x.mp4", "c/x.mp4"}}) {
    const auto subdirectory = directory.write_file(file, "user data").parent_path();
    EXPECT_THAT(expect_render_failure({"scene.json", "-o", output, "--resume"}),
                AllOf(HasSubstr(file), HasSubstr("--force")));
    EXPECT_THAT(read_all_files(subdirectory), ElementsAre(testing::Pair(testing::_, "user data")));

    expect_render_success({"scene.json", "-o", output, "--force"});
    EXPECT_NE(read_text(file), "user data");
    expect_render_success({"scene.json", "-o", output});
  }
}

TEST_F(RenderOverwritePolicy, InputIsNeverReplacedOrRemoved) {
  expect_render_success({"scene.json", "-o", "out"});
  const FileContents original_files = read_all_files("out");
  create_directory_symlink("out", directory / "link");
  directory.write_file("second.json", R"({"background": "out/frame_0005.png", "last_frame": 7})");
  EXPECT_THAT(expect_render_failure({"second.json", "-o", "link", "--force"}), HasSubstr("one of the inputs"));
  EXPECT_THAT(expect_render_failure({"scene.json", "-o", "sprite.png", "--frames", "0", "--force"}),
              HasSubstr("one of the inputs"));
  EXPECT_EQ(read_all_files("out"), original_files);

  directory.write_file("second.json", R"({"background": "out/frame_0005.png", "last_frame": 0})");
  expect_render_success({"second.json", "-o", "out"});
  EXPECT_THAT(list_file_names("out"), ElementsAre("frame_0000.png", "frame_0005.png"));
}

TEST_F(RenderOverwritePolicy, TemporaryFilesOfOtherShardsArePreserved) {
  for (const char* frame : {"0001", "0010", "0099"})
    directory.write_file(std::format("out/.frame_{}.png.kadr-0123abcd", frame), "");
  expect_render_success({"scene.json", "-o", "out", "--frames", "1-1"});
  EXPECT_THAT(list_file_names("out"), ElementsAre(".frame_0010.png.kadr-0123abcd", "frame_0001.png"));
}

using RenderResume = RenderFixture;

TEST_F(RenderResume, RewritesExactlyTheFramesThatFailVerify) {
  expect_render_success({"scene.json", "-o", "out"});
  const FileContents expected = read_all_files("out");
  std::string corrupt_bytes = read_text("out/frame_0004.png");
  corrupt_bytes[corrupt_bytes.size() / 2] ^= 1;
  directory.write_file("out/frame_0004.png", corrupt_bytes);
  resize_file(directory / "out/frame_0003.png", 100);
  remove(directory / "out/frame_0009.png");
  directory.write_file("out/frame_0012.png", read_text("out/frame_0000.png"));

  const ProcessResult verify_result = run_render({"scene.json", "-o", "out", "--verify"});
  EXPECT_EQ(verify_result.exit_status, 1);
  EXPECT_THAT(verify_result.stdout_text, HasSubstr(": 3-4, 9, 12\n"));

  EXPECT_THAT(expect_render_success({"scene.json", "-o", "out", "--resume"}),
              AllOf(HasSubstr("3 frames"), HasSubstr("9 up to date")));
  EXPECT_EQ(read_all_files("out"), expected);
  expect_render_success({"scene.json", "-o", "out", "--verify"});
}

TEST_F(RenderResume, ChangedSceneAssetOrOptionRewritesAllFrames) {
  for (const std::string output : {"out", "out.apng"}) {
    Arguments arguments{"scene.json", "-o", output, "--resume", "--json"};
    const auto render_and_count_written = [&] {
      const io::JsonDocument summary(expect_render_success(arguments), "");
      return summary.get_root()["scenes"].get_items().at(0)["written"].get_number();
    };
    write_sprite_image(0);
    write_scene("scene.json", 11);
    EXPECT_EQ(render_and_count_written(), 12);
    write_sprite_image(0);
    EXPECT_EQ(render_and_count_written(), 0) << "only the modification time has changed";
    write_sprite_image(1);
    EXPECT_EQ(render_and_count_written(), 12);
    write_scene("scene.json", 11, R"("size": [48, 33],)");
    EXPECT_EQ(render_and_count_written(), 12);
    for (const char* option : {"--compression=small", "--scale=2", "--background=#123456"}) {
      arguments.emplace_back(option);
      EXPECT_EQ(render_and_count_written(), 12) << option;
    }
  }
}

using RenderBatch = RenderFixture;

TEST_F(RenderBatch, InvalidSceneDoesNotStopRemainingScenes) {
  directory.write_file("bad.json", R"({"sise": [1, 1]})");
  write_scene("short.json", 1);
  const ProcessResult result = run_render({"scene.json", "bad.json", "short.json", "-o", "out"});
  EXPECT_EQ(result.exit_status, 2);
  EXPECT_THAT(result.stderr_text, HasSubstr("bad.json"));
  EXPECT_THAT(result.stdout_text, HasSubstr("2 of 3 scenes rendered, 1 failed: bad.json"));
  EXPECT_THAT(list_file_names("out"), ElementsAre("scene", "short"));

  expect_render_success({"short.json", "-o", "alone"});
  EXPECT_EQ(read_all_files("out/short"), read_all_files("alone"));

  const io::JsonDocument summary(run_render({"bad.json", "short.json", "-o", "out", "--json"}).stdout_text, "");
  EXPECT_EQ(summary.get_root()["failed"].get_number(), 1);
  EXPECT_THAT(summary.get_root()["scenes"].get_items().at(0)["error"].get_string(), HasSubstr("sise"));
  EXPECT_EQ(summary.get_root()["scenes"].get_items().at(1)["output"].get_string(), "out/short");
}

TEST_F(RenderBatch, ScenesWithEqualNamesGetDistinctOutputs) {
  write_scene("shots/a/scene.json", 0);
  write_scene("shots/b/scene.json", 1);
  expect_render_success({"shots/a/scene.json", "shots/b/scene.json", "-o", "out"});
  EXPECT_THAT(list_file_names("out/a/scene"), SizeIs(1));
  EXPECT_THAT(list_file_names("out/b/scene"), SizeIs(2));

  expect_render_success({"shots/a/scene.json", "shots/b/scene.json", "-o", "clips/{scene}.apng"});
  EXPECT_THAT(list_file_names("clips"), ElementsAre("a-scene.apng", "b-scene.apng"));

  write_scene("scene.jsonc", 0);
  EXPECT_THAT(expect_render_failure({"scene.json", "scene.jsonc", "-o", "both"}), HasSubstr("already the output of"));
  EXPECT_THAT(list_file_names("both/scene"), SizeIs(12));
}

TEST_F(RenderBatch, SequenceNeverReplacesOrRemovesAssetOfAnotherScene) {
  expect_render_success({"scene.json", "-o", "out/scene"});
  const FileContents original_files = read_all_files("out/scene");
  directory.write_file("reader.json", R"({"background": "out/scene/frame_0005.png", "last_frame": 0})");
  write_sprite_image(99);
  for (Arguments arguments : {Arguments{"scene.json", "reader.json", "-o", "new/../out"},
                              Arguments{"scene.json", "reader.json", "-o", "out/{scene}"},
                              Arguments{"reader.json", "scene.json", "-o", "out"}}) {
    arguments.emplace_back("--force");
    EXPECT_THAT(expect_render_failure(arguments), HasSubstr("scene/frame_0005.png: this is one of the inputs"));
    EXPECT_EQ(read_all_files("out/scene"), original_files);
  }
  EXPECT_THAT(list_file_names("out/reader"), SizeIs(1));

  write_scene("scene.json", 0);
  expect_render_success({"scene.json", "reader.json", "-o", "out"});
  EXPECT_THAT(list_file_names("out/scene"), ElementsAre("frame_0000.png", "frame_0005.png"));
  expect_render_success({"scene.json", "reader.json", "-o", "out", "--verify"});
}

TEST_F(RenderBatch, StillImageNeverReplacesAssetOfAnotherScene) {
  expect_render_success({"scene.json", "-o", "scene.png", "--frames", "5"});
  const std::string original_bytes = read_text("scene.png");
  directory.write_file("reader.json", R"({"background": "scene.png", "last_frame": 0})");

  EXPECT_THAT(expect_render_failure({"scene.json", "reader.json", "-o", "{scene}.png", "--frames", "0"}),
              HasSubstr("one of the inputs"));
  EXPECT_EQ(read_text("scene.png"), original_bytes);
}

TEST_F(RenderBatch, WatchRendersAfterChangesAndContinuesAfterErrors) {
  ChildProcess watcher = start_render({"scene.json", "-o", "out", "--watch"});
  ASSERT_TRUE(wait_until([&] { return exists(directory / "out/frame_0000.png"); }));
  const std::string original_frame = read_text("out/frame_0000.png");
  write_sprite_image(200);
  ASSERT_TRUE(wait_until([&] { return read_text("out/frame_0000.png") != original_frame; }));

  directory.write_file("scene.json", R"({"background": "later.png", "last_frame": 0})");
  usleep(400'000);  // Usually long enough for a render to fail on the missing image.
  directory.write_file("later.png", image::RgbaImage({5, 4}));
  ASSERT_TRUE(
      wait_until([&] { return image::read_image(directory / "out/frame_0000.png").get_size() == PixelSize{5, 4}; }));

  watcher.send_signal(SIGINT);
  EXPECT_EQ(watcher.wait_for_exit().exit_status, 128 + SIGINT);
  EXPECT_THAT(list_file_names("out"), ElementsAre("frame_0000.png"));
}

TEST_F(RenderBatch, WatchReplacesFrameThatIsNoLongerAnInput) {
  expect_render_success({"scene.json", "-o", "out"});
  directory.write_file("scene.json", R"({"background": "out/frame_0005.png", "last_frame": 0})");
  ChildProcess watcher = start_render({"scene.json", "-o", "out", "--watch"});
  ASSERT_TRUE(wait_until([&] { return list_file_names("out").size() == 2; }));

  directory.write_file("scene.json", R"({"background": "sprite.png", "last_frame": 7})");
  EXPECT_TRUE(wait_until([&] { return list_file_names("out").size() == 8; }));
}

TEST_F(RenderBatch, WatchDetectsImageAddedToCelSequence) {
  directory.write_file("run_1.png", image::RgbaImage({4, 4}));
  directory.write_file("scene.json",
                       R"({"size": [4, 4], "loop": true, "layers": [{"cels": {"sequence": "run_#.png"}}]})");
  ChildProcess watcher = start_render({"scene.json", "-o", "out", "--watch"});
  ASSERT_TRUE(wait_until([&] { return exists(directory / "out/frame_0000.png"); }));

  directory.write_file("run_2.png", image::RgbaImage({4, 4}));
  EXPECT_TRUE(wait_until([&] { return exists(directory / "out/frame_0001.png"); }));
}

}  // namespace
}  // namespace kadr::app
