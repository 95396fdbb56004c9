#include "compare/report/formats.h"
#include "golden_fixture.h"
#include "support/paths.h"
#include "support/simd_targets.h"
#include "support/snapshot.h"

namespace kadr::compare {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

TEST(ProjectGoldens, EverySceneMatchesOnEverySimdTarget) {
  const std::filesystem::path source_directory = get_source_directory();
  const std::filesystem::path report_directory = get_executable_path().parent_path() / "golden-report";
  for_each_simd_target([&] {
    if (HasFailure()) return;  // Preserves the report of the failed target.
    const ComparisonResult result = check_goldens({source_directory / "scenes", source_directory / "golden"},
                                                  {.report_directory = report_directory});
    std::string errors;
    for (const FrameResult& frame : result.frames) errors += frame.errors.empty() ? "" : frame.errors[0] + '\n';
    EXPECT_TRUE(result.has_passed()) << errors << format_comparison_summary(result)
                                     << "or run scripts/regenerate-goldens";
  });
}

class Golden : public GoldenProject {
 protected:
  /// Writes a scene with one red pixel, which is at x = 0 in frames 0 and 1 and at `final_x` from frame 2.
  void write_dot_scene(const std::string& name, int last_frame, int final_x = 2,
                       std::string_view extra_members = "") const {
    directory.write_file("scenes/" + name + ".json", std::format(R"({{"size": [8, 4], "last_frame": {}, {} "layers": [
        {{"name": "dot", "sprite": "assets/dot.png", "position": [
          {{"frame": 0, "value": [0, 0], "ease": "hold"}}, {{"frame": 2, "value": [{}, 0]}}]}}]}})",
                                                                 last_frame, extra_members, final_x));
  }
};

TEST_F(Golden, CheckFailsWithAcceptCommandUntilUpdate) {
  write_dot_scene("it's", 3);
  EXPECT_THAT(format_comparison_summary(run_check()), HasSubstr("it's: frames 0-3 are missing their goldens"));
  EXPECT_THAT(run_check({"it's"}).accept_command, testing::EndsWith(R"(/golden --only='it'\''s')"));
  EXPECT_FALSE(exists(golden_directory));

  EXPECT_EQ(format_update_summary(run_update()),
            "added it's: frames 0-3\n4 added, 0 changed, 0 removed, 0 unchanged\n");
  EXPECT_EQ(format_comparison_summary(run_check()), "4 frames match\n");

  write_dot_scene("it's", 3, 5);
  EXPECT_THAT(format_comparison_summary(run_check()),
              HasSubstr("frames 2-3 differ, worst 2: 2 px, up to 255/255, within 2,0 4x1"));
}

TEST_F(Golden, UpdateSkipsGoldenWithEqualPixels) {
  write_dot_scene("a", 3);
  run_update();
  // Re-encodes the file, as a PNG optimizer does.
  directory.write_file("golden/a/frame_0001.png", image::read_image(golden_directory / "a/frame_0001.png"));
  const DirectorySnapshot initial_snapshot = take_snapshot(golden_directory);

  write_dot_scene("a", 3, 5);
  EXPECT_THAT(run_update().changed_names, ElementsAre("a/frame_0002.png", "a/frame_0003.png"));

  const DirectorySnapshot final_snapshot = take_snapshot(golden_directory);
  for (const char* name : {"a/frame_0000.png", "a/frame_0001.png"})
    EXPECT_EQ(final_snapshot.at(name), initial_snapshot.at(name));
  EXPECT_TRUE(run_check().has_passed());
}

TEST_F(Golden, CorruptGoldenIsErrorAndUpdateReplacesIt) {
  write_dot_scene("a", 2);
  run_update();
  resize_file(directory / "golden/a/frame_0001.png", 70);
  EXPECT_EQ(run_check().count_frames(ComparisonStatus::error), 1);
  EXPECT_THAT(run_update().changed_names, ElementsAre("a/frame_0001.png"));
}

TEST_F(Golden, GoldenKeySelectsFrames) {
  write_dot_scene("a", 3);
  run_update();
  write_dot_scene("a", 100'000, 2, R"("golden": [1, 99999],)");
  const UpdateResult result = run_update();
  EXPECT_THAT(result.added_names, ElementsAre("a/frame_99999.png"));
  EXPECT_THAT(result.removed_names, ElementsAre("a/frame_0000.png", "a/frame_0002.png", "a/frame_0003.png"));
}

TEST_F(Golden, OrphansFailCheckAndUpdateRemovesOnlyKadrOutput) {
  for (const char* name : {"a", "deleted", "linked"}) write_dot_scene(name, 3);
  run_update();
  write_dot_scene("a", 2);
  for (const char* scene : {"scenes/deleted.json", "scenes/linked.json"}) remove(directory / scene);
  rename(directory / "golden/linked", directory / "link_target");
  create_directory_symlink("../link_target", directory / "golden/linked");
  copy_file(directory / "golden/a/frame_0000.png", directory / "golden/a/keep.png");
  directory.write_file("golden/a/frame_0009.png", image::RgbaImage({1, 1}));
  directory.write_file("golden/notes/why.txt", "user data");
  directory.write_file("golden/README.md", "user data");
  create_directories(directory / "golden/empty");
  EXPECT_EQ(run_check().count_frames(ComparisonStatus::orphan), 13);

  const UpdateResult result = run_update();

  EXPECT_THAT(result.removed_names,
              ElementsAre("a/frame_0003.png", "deleted/", "deleted/frame_0000.png", "deleted/frame_0001.png",
                          "deleted/frame_0002.png", "deleted/frame_0003.png", "empty/"));
  EXPECT_THAT(result.remaining_orphans, testing::IsSupersetOf({"a/frame_0009.png", "a/keep.png", "linked/", "notes/"}));
  EXPECT_FALSE(exists(directory / "golden/deleted"));
  EXPECT_EQ(take_snapshot(directory / "link_target").size(), 4);
  EXPECT_EQ(run_check().count_frames(ComparisonStatus::orphan), 7);
}

TEST_F(Golden, UpdatePreservesGoldenThatSceneReads) {
  write_dot_scene("a", 3);
  run_update();
  write_dot_scene("a", 2);
  write_dot_scene("b", 2, 2, R"("background": "../golden/a/frame_0003.png",)");
  EXPECT_THAT(capture_error_message([&] { run_update(); }), HasSubstr("would remove it"));
  write_dot_scene("a", 3, 5);
  EXPECT_THAT(capture_error_message([&] { run_update(); }), HasSubstr("would replace it"));
}

TEST_F(Golden, DryRunListsChangesWithoutWriting) {
  for (const char* name : {"a", "deleted"}) write_dot_scene(name, 3);
  run_update();
  remove(directory / "scenes/deleted.json");
  for (const char* name : {"a", "new"}) write_dot_scene(name, 2, 5);
  const DirectorySnapshot initial_snapshot = take_snapshot(golden_directory);

  UpdateResult dry_run_result = run_update({}, {.dry_run = true});

  EXPECT_EQ(take_snapshot(golden_directory), initial_snapshot);
  dry_run_result.is_dry_run = false;
  EXPECT_EQ(format_update_summary(dry_run_result), format_update_summary(run_update()));
}

TEST_F(Golden, OnlyOptionRestrictsChangesToSelectedScene) {
  for (const char* name : {"walk", "walk2", "deleted"}) write_dot_scene(name, 2);
  run_update();
  remove(directory / "scenes/deleted.json");
  write_dot_scene("walk", 2, 5);
  directory.write_file("scenes/walk2.json", "{ invalid");

  const UpdateResult result = run_update({"walk"});

  EXPECT_THAT(result.changed_names, ElementsAre("walk/frame_0002.png"));
  EXPECT_THAT(result.removed_names, IsEmpty());
  EXPECT_TRUE(run_check({"walk"}).has_passed());
  EXPECT_EQ(run_update({"deleted"}).removed_names.size(), 4);
  EXPECT_THAT(capture_error_message([&] { run_update({"wallk"}); }), HasSubstr("did you mean \"walk\"?"));
  EXPECT_THAT(capture_error_message([&] { run_update({"walk/run"}); }), HasSubstr("no scene is named \"walk/run\""));
}

TEST_F(Golden, BakeFileHasGoldensForEveryAnimation) {
  write_bake_file("hero", "run");
  EXPECT_THAT(run_update().added_names, ElementsAre("hero/idle/frame_0000.png", "hero/run/frame_0000.png"));

  write_bake_file("hero", "jump");
  EXPECT_EQ(describe_totals(run_check()), "2 of 3 frames failed: 1 missing golden, 1 orphan");
  EXPECT_THAT(run_update({"hero/jump"}).removed_names, IsEmpty());
  EXPECT_THAT(run_update().removed_names, ElementsAre("hero/run/", "hero/run/frame_0000.png"));
}

TEST_F(Golden, InvalidOrMissingScenesChangeNoGolden) {
  for (const char* name : {"a", "z"}) write_dot_scene(name, 3);
  run_update();
  const DirectorySnapshot initial_snapshot = take_snapshot(golden_directory);
  for (const char* name : {"a", "b"}) write_dot_scene(name, 2, 5);
  directory.write_file("scenes/z.json", R"({"size": [8, 4], "layers": [{"sprite": "missing.png"}]})");

  EXPECT_THAT(capture_error_message([&] { run_update(); }), HasSubstr("no golden was changed"));
  EXPECT_EQ(describe_totals(run_check()), "6 of 8 frames failed: 1 changed, 3 missing goldens, 1 orphan, 1 error");
  EXPECT_THAT(run_check().accept_command, IsEmpty());

  for (const char* scene : {"scenes/a.json", "scenes/b.json", "scenes/z.json"}) remove(directory / scene);
  EXPECT_THAT(capture_error_message([&] { run_update(); }), HasSubstr("no scenes"));
  EXPECT_THAT(capture_error_message([&] { run_check(); }), HasSubstr("no scenes"));
  EXPECT_EQ(take_snapshot(golden_directory), initial_snapshot);
}

}  // namespace
}  // namespace kadr::compare
