#include <unistd.h>

#include <csignal>
#include <format>
#include <random>

#include "command_fixture.h"
#include "compare/directory_listing.h"
#include "support/paths.h"
#include "support/snapshot.h"

namespace kadr::app {
namespace {

using testing::HasSubstr;

/// Prepares an update that changes frames 0-5 of scene a, removes its frames 6-9, and adds scene b.
class GoldenCommand : public CommandFixture {
 protected:
  GoldenCommand() {
    std::mt19937 random(1);
    image::RgbaImage noise({48, 48});
    for (Rgba& pixel : noise.get_pixels()) pixel = {static_cast<std::uint8_t>(random()), 0, 0, 255};
    directory.write_file("scenes/noise.png", noise);
    write_scene("a", 9, 0);
    run_kadr({"golden", "update", "scenes", "old"});
    write_scene("a", 5, 1);
    write_scene("b", 40, 1);
    run_kadr({"golden", "update", "scenes", "new"});
    old_goldens = take_snapshot(directory / "old");
    new_goldens = take_snapshot(directory / "new");
    restore_old_goldens();
  }

  void write_scene(const std::string& name, int last_frame, int y) const {
    directory.write_file("scenes/" + name + ".json", std::format(R"({{"size": [160, 90], "last_frame": {0}, "layers": [
        {{"name": "noise", "sprite": "noise.png", "position": {{"from": [0, {1}], "to": [99, {1}]}}}}]}})",
                                                                 last_frame, y));
  }

  void restore_old_goldens() const {
    remove_all(directory / "golden");
    copy(directory / "old", directory / "golden", std::filesystem::copy_options::recursive);
  }

  DirectorySnapshot snapshot_goldens() const { return take_snapshot(directory / "golden"); }
  bool has_temporary_files() const {
    return !compare::list_directory_tree(directory / "golden/a").temporary_files.empty();
  }

  ProcessOptions process_options{.working_directory = directory.get_path()};
  Arguments update_arguments{"golden", "update"};
  DirectorySnapshot old_goldens;
  DirectorySnapshot new_goldens;
};

TEST_F(GoldenCommand, KilledUpdateLeavesCompleteFilesAndNextUpdateFinishes) {
  std::mt19937 random(1);
  for (int iteration = 0; iteration < 10; ++iteration) {
    restore_old_goldens();
    ChildProcess process(update_arguments, process_options);
    ASSERT_TRUE(wait_until([&] { return has_temporary_files() || !exists(directory / "golden/a/frame_0009.png"); }));
    usleep(random() % (100 << iteration));
    process.send_signal(SIGKILL);
    process.wait_for_exit();

    const DirectorySnapshot snapshot = snapshot_goldens();
    for (const std::string& name : compare::list_directory_tree(directory / "golden").images) {
      const auto contains_file = testing::Contains(testing::Pair(name, snapshot.at(name)));
      EXPECT_TRUE(testing::Value(old_goldens, contains_file) || testing::Value(new_goldens, contains_file)) << name;
    }
    EXPECT_EQ(run_kadr(update_arguments).exit_status, 0);
    EXPECT_EQ(snapshot_goldens(), new_goldens) << "iteration " << iteration;
  }
  EXPECT_EQ(run_kadr({"golden", "check"}).exit_status, 0);
}

TEST_F(GoldenCommand, UpdateRemovesTemporaryFilesOfDeletedScene) {
  directory.write_file("golden/deleted/.frame_0000.png.kadr-0123abcd", "incomplete");
  EXPECT_EQ(run_kadr(update_arguments).exit_status, 0);
  EXPECT_EQ(snapshot_goldens(), new_goldens);
}

TEST_F(GoldenCommand, SigintRollsBackUpdate) {
  write_scene("b", 1'000'000, 1);
  ChildProcess process(update_arguments, process_options);
  ASSERT_TRUE(wait_until([&] { return exists(directory / "golden/b"); }));
  process.send_signal(SIGINT);

  const ProcessResult result = process.wait_for_exit();
  EXPECT_EQ(result.exit_status, 128 + SIGINT);
  EXPECT_THAT(result.stderr_text, HasSubstr("golden/: interrupted (no golden was changed)"));
  EXPECT_EQ(snapshot_goldens(), old_goldens);
}

TEST_F(GoldenCommand, WriteErrorRollsBackUpdateAndNamesFile) {
  const ProcessResult result = run_kadr(update_arguments, {.limits = {{RLIMIT_FSIZE, 1000}}});

  EXPECT_EQ(result.exit_status, 2);
  EXPECT_THAT(result.stderr_text, testing::ContainsRegex("golden/a/frame_000[0-5].png: cannot write"));
  EXPECT_EQ(snapshot_goldens(), old_goldens);
}

TEST_F(GoldenCommand, PermissionErrorRollsBackUpdateAndNamesDirectory) {
  for (const char* name : {"golden/a", "golden"}) {
    permissions(directory / name, std::filesystem::perms::owner_write, std::filesystem::perm_options::remove);
    const ProcessResult result = run_kadr(update_arguments);
    permissions(directory / name, std::filesystem::perms::owner_write, std::filesystem::perm_options::add);

    EXPECT_EQ(result.exit_status, 2);
    EXPECT_THAT(result.stderr_text, testing::AllOf(HasSubstr(name), HasSubstr("Permission denied")));
    EXPECT_EQ(snapshot_goldens(), old_goldens);
  }
}

TEST_F(GoldenCommand, PrintedAcceptCommandUpdatesGoldens) {
  rename(directory / "scenes", directory / "Zoë's $scenes");
  const Arguments check_arguments{"golden", "check", "Zoë's $scenes"};
  const ProcessResult check_result = run_kadr(check_arguments);
  EXPECT_EQ(check_result.exit_status, 1);

  const std::string command = check_result.stdout_text.substr(check_result.stdout_text.find("kadr golden update") + 4);
  process_options.program = "sh";
  EXPECT_EQ(run_program({"-c", "\"$0\"" + command, get_executable_path()}, process_options).exit_status, 0);
  EXPECT_EQ(run_kadr(check_arguments).exit_status, 0);
}

}  // namespace
}  // namespace kadr::app
