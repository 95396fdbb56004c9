#include <cstdlib>

#include "command_fixture.h"
#include "support/paths.h"

namespace kadr::app {
namespace {

namespace fs = std::filesystem;
using testing::HasSubstr;

std::ptrdiff_t count_entries(const fs::path& directory) {
  return std::distance(fs::recursive_directory_iterator(directory), {});
}

using InitCommand = CommandFixture;

TEST_F(InitCommand, StarterSceneMatchesGoldenFrame) {
  const ProcessResult result = run_kadr({"init", "new/my demo"});
  ASSERT_EQ(result.exit_status, 0) << result;
  EXPECT_THAT(result.stdout_text, HasSubstr("kadr render 'new/my demo/scene.json' -o out"));

  const ProcessResult render_result = run_kadr({"render", "new/my demo/scene.json", "-o", "out", "--frames", "42-42"});
  ASSERT_EQ(render_result.exit_status, 0) << render_result;
  const ProcessResult diff_result =
      run_kadr({"diff", get_source_directory() / "golden/starter/frame_0042.png", "out/frame_0042.png"});
  EXPECT_EQ(diff_result.exit_status, 0) << diff_result;
}

TEST_F(InitCommand, ConflictingFilePreventsAllWritesUnlessForced) {
  const fs::path user_file = directory.write_file("demo/scene.json", "user data");

  const ProcessResult result = run_kadr({"init", "demo"});

  EXPECT_EQ(result.exit_status, 2);
  EXPECT_THAT(result.stderr_text, HasSubstr("demo/scene.json: kadr did not write"));
  EXPECT_EQ(read_text(user_file), "user data");
  EXPECT_EQ(count_entries(directory / "demo"), 1);

  EXPECT_EQ(run_kadr({"init", "demo", "--force"}).exit_status, 0);
  EXPECT_EQ(io::read_file(user_file), io::read_file(get_source_directory() / "scenes/starter.json"));
}

TEST_F(InitCommand, DetectsConflictThroughMissingDirectory) {
  const fs::path user_file = directory.write_file("scene.json", "user data");

  EXPECT_EQ(run_kadr({"init", "new/.."}).exit_status, 2);
  EXPECT_EQ(read_text(user_file), "user data");
}

TEST_F(InitCommand, PreservesDanglingSymlink) {
  fs::create_symlink("elsewhere.json", directory / "scene.json");

  EXPECT_EQ(run_kadr({"init", "."}).exit_status, 2);
  EXPECT_TRUE(is_symlink(directory / "scene.json"));
  EXPECT_EQ(count_entries(directory.get_path()), 1);
}

TEST_F(InitCommand, ReportsFileAtDirectoryPath) {
  directory.write_file("demo/rigs", "user data");

  const ProcessResult result = run_kadr({"init", "demo"});

  EXPECT_EQ(result.exit_status, 2);
  EXPECT_THAT(result.stderr_text, HasSubstr("demo/rigs"));
  EXPECT_FALSE(exists(directory / "demo/art/fox/head.png"));
}

TEST_F(InitCommand, SecondRunRestoresMissingFilesAndPreservesOthers) {
  const fs::path notes_file = directory.write_file("demo/notes.txt", "user data");
  ASSERT_EQ(run_kadr({"init", "demo"}).exit_status, 0);
  ASSERT_TRUE(fs::remove(directory / "demo/rigs/fox.json"));

  EXPECT_EQ(run_kadr({"init", "demo"}).exit_status, 0);
  EXPECT_EQ(io::read_file(directory / "demo/rigs/fox.json"),
            io::read_file(get_source_directory() / "scenes/rigs/fox.json"));
  EXPECT_EQ(read_text(notes_file), "user data");
}

TEST_F(InitCommand, RejectsEmptyDirectoryArgument) {
  const ProcessResult result = run_kadr({"init", ""});

  EXPECT_EQ(result.exit_status, 2);
  EXPECT_THAT(result.stderr_text, HasSubstr(R"(the argument after "init" is empty)"));
  EXPECT_EQ(count_entries(directory.get_path()), 0);
}

TEST(CommandLine, UnknownCommandSuggestsClosestName) {
  const ProcessResult result = run_program({"rendr", "scene.json", "-o", "out"}, {});

  EXPECT_EQ(result.exit_status, 2);
  EXPECT_THAT(result.stderr_text, HasSubstr(R"(did you mean "render"?)"));
  EXPECT_THAT(run_program({"golden", "chek"}, {}).stderr_text, HasSubstr(R"(did you mean "check"?)"));
}

TEST(Tutorial, StepsReproduceDocumentedImages) {
  const TemporaryDirectory directory;
  const std::string path_variable = "PATH=" + get_executable_path().parent_path().string() + ":" + std::getenv("PATH");

  const ProcessResult result = run_program({}, {.working_directory = directory.get_path(),
                                                .environment = {path_variable},
                                                .program = get_source_directory() / "scripts/follow-tutorial"});

  ASSERT_EQ(result.exit_status, 0) << result;
  for (const auto& documented_image : fs::directory_iterator(get_source_directory() / "docs/images/tutorial")) {
    const ProcessResult diff_result =
        run_program({"diff", documented_image.path(), directory / "hero" / documented_image.path().filename()});
    EXPECT_EQ(diff_result.exit_status, 0) << diff_result << "scripts/follow-tutorial regenerates the images";
  }
  EXPECT_TRUE(exists(directory / "hero/out/frame_0072.png"));
}

}  // namespace
}  // namespace kadr::app
