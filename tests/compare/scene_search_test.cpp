#include "compare/report/formats.h"
#include "golden_fixture.h"

namespace kadr::compare {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

using SceneSearch = GoldenProject;

TEST_F(SceneSearch, ChecksAndUpdatesScenesInSubdirectories) {
  for (const char* name : {"vine", "enemies/vine"}) write_scene(name);
  write_bake_file("enemies/big/boss");
  EXPECT_EQ(run_check().count_frames(ComparisonStatus::missing_golden), 4);
  EXPECT_THAT(run_update().added_names,
              ElementsAre("enemies/big/boss/idle/frame_0000.png", "enemies/big/boss/run/frame_0000.png",
                          "enemies/vine/frame_0000.png", "vine/frame_0000.png"));
  EXPECT_EQ(describe_totals(run_check()), "4 frames match");

  write_scene("enemies/vine", 0, "#00ff00");
  EXPECT_THAT(format_comparison_summary(run_check()), HasSubstr("enemies/vine/frame_0000.png differs"));
}

TEST_F(SceneSearch, OnlyOptionSelectsSceneDirectoryOrAnimation) {
  for (const char* name : {"vine", "enemies/vine", "enemies2/vine"}) write_scene(name);
  write_bake_file("enemies/boss");
  EXPECT_THAT(run_update({"enemies/vine"}).added_names, ElementsAre("enemies/vine/frame_0000.png"));
  EXPECT_THAT(run_update({"enemies/boss/run"}).added_names, ElementsAre("enemies/boss/run/frame_0000.png"));
  EXPECT_THAT(run_update({"enemies/"}).added_names, ElementsAre("enemies/boss/idle/frame_0000.png"));
  EXPECT_THAT(capture_error_message([&] { run_update({"enemies/vin"}); }), HasSubstr("\"enemies/vine\"?"));
  EXPECT_THAT(capture_error_message([&] { run_update({"enemies/boss/fly"}); }), HasSubstr("no scene is named"));
}

TEST_F(SceneSearch, GoldensOfADeletedSceneAreOrphans) {
  for (const char* name : {"a/remaining", "a/first", "a/second", "b/c/last"}) write_scene(name);
  run_update();
  for (const char* name : {"a/first.json", "a/second.json", "b/c/last.json"}) remove(directory / "scenes" / name);

  EXPECT_EQ(run_check().count_frames(ComparisonStatus::orphan), 3);
  EXPECT_THAT(run_update({"a/first"}).removed_names, ElementsAre("a/first/", "a/first/frame_0000.png"));
  EXPECT_THAT(run_update().removed_names,
              ElementsAre("a/second/", "a/second/frame_0000.png", "b/", "b/c/last/frame_0000.png"));
  EXPECT_EQ(describe_totals(run_check()), "1 frame matches");
}

TEST_F(SceneSearch, HiddenGoldenDirectoryIsNotAnOrphanAtAnyDepth) {
  write_scene("enemies/vine");
  run_update();
  for (const char* name : {".cache", "enemies/.cache"}) create_directory(golden_directory / name);
  EXPECT_EQ(describe_totals(run_check()), "1 frame matches");
}

TEST_F(SceneSearch, CorruptSceneIsErrorAndRetainsGoldens) {
  write_scene("enemies/vine");
  run_update();
  for (const char* content : {"", "{}", R"({"size": )"}) {
    directory.write_file("scenes/enemies/vine.json", content);
    EXPECT_EQ(format_comparison_summary(run_check()),
              "enemies/vine.json could not be compared\n1 of 1 frame failed: 1 error\n");
    EXPECT_THAT(capture_error_message([&] { run_update(); }), HasSubstr("no golden was changed"));
  }
}

TEST_F(SceneSearch, SkipsJsonThatIsNotAScene) {
  directory.write_file("scenes/a.json", R"({"size": [2, 2], "layers": [{"include": "parts/group.json"}]})");
  directory.write_file("scenes/parts/group.json", R"({"layers": []})");
  directory.write_file("scenes/parts/unused.json", R"({"sprite": "missing.png"})");
  directory.write_file("scenes/rigs/fox.json", R"({"bones": []})");
  directory.write_file("scenes/out/origin.json",
                       R"({"origin": [0, 0], "size": [1, 1], "fps": "30", "frames": 2, "made_by": "kadr"})");
  directory.write_file("scenes/package.json", R"({"name": "game", "version": "1.0.0"})");
  write_scene(".drafts/b");

  EXPECT_THAT(run_update().added_names, ElementsAre("a/frame_0000.png"));
  EXPECT_THAT(format_comparison_summary(run_check()), HasSubstr("skipped 5 JSON files"));
  EXPECT_THAT(format_comparison_json(run_check()), HasSubstr(R"("skipped":["out/origin.json","package.json",)"));
}

TEST_F(SceneSearch, NamesMatchInAnyUnicodeNormalization) {
  const std::string nfc_name = "caf\u00e9";
  const std::string nfd_name = "cafe\u0301";
  write_scene(nfd_name);
  EXPECT_THAT(run_update({nfc_name}).added_names, ElementsAre(nfc_name + "/frame_0000.png"));
  EXPECT_EQ(describe_totals(run_check({nfd_name})), "1 frame matches");

  rename(golden_directory / nfc_name, golden_directory / nfd_name);
  write_scene(nfd_name, 1);
  EXPECT_EQ(run_update().unchanged_count, 1);
  EXPECT_FALSE(exists(golden_directory / nfc_name));

  copy(golden_directory / nfd_name, golden_directory / nfc_name);
  EXPECT_THAT(run_update().removed_names, testing::Each(testing::StartsWith(nfd_name)));
  EXPECT_EQ(describe_totals(run_check()), "2 frames match");
}

TEST_F(SceneSearch, RejectsSceneWithNameOfAnimation) {
  write_bake_file("hero");
  write_scene("hero/portrait");
  EXPECT_EQ(run_update().added_names.size(), 3);
  EXPECT_EQ(describe_totals(run_check({"hero/portrait"})), "1 frame matches");

  write_scene("hero/run");
  for (const std::vector<std::string>& selected_names : {std::vector<std::string>{}, {"hero/run"}}) {
    EXPECT_THAT(capture_error_message([&] { run_update(selected_names); }),
                AllOf(HasSubstr("hero.json"), HasSubstr("hero/run.json")));
    EXPECT_EQ(run_check(selected_names).count_frames(ComparisonStatus::error), 1);
  }
}

TEST_F(SceneSearch, VisitsEachLinkedDirectoryOnce) {
  for (const char* name : {"real/a", "../shared/b", "../outside"}) write_scene(name);
  create_directory_symlink("real", directory / "scenes/alias");
  create_directory_symlink("../shared", directory / "scenes/linked");
  create_directory_symlink("..", directory / "scenes/real/cycle");
  create_directory_symlink("..", directory / "scenes/parent");

  EXPECT_THAT(run_update().added_names, ElementsAre("linked/b/frame_0000.png", "real/a/frame_0000.png"));
}

TEST_F(SceneSearch, SkipsAGoldenDirectoryInsideTheSceneDirectory) {
  golden_directory = directory / "scenes/golden";
  for (const char* name : {"a", "golden/copy"}) write_scene(name);

  EXPECT_THAT(run_update().added_names, ElementsAre("a/frame_0000.png"));
  EXPECT_THAT(run_update().added_names, IsEmpty());
}

}  // namespace
}  // namespace kadr::compare
