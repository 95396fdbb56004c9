#include "io/overwrite_policy.h"

#include <gmock/gmock.h>
#include <sys/stat.h>

#include <array>
#include <vector>

#include "core/text.h"
#include "io/atomic_file_writer.h"
#include "io/text_checksum.h"
#include "support/snapshot.h"
#include "support/temporary_directory.h"

namespace kadr::io {
namespace {

using testing::HasSubstr;

class OverwritePolicyTest : public testing::Test {
 protected:
  std::string get_write_error(const std::string& name, bool force) const {
    const OverwritePolicy policy(force, inputs);
    return capture_error_message([&] { policy.require_writable(directory / name, has_valid_checksum); });
  }

  const TemporaryDirectory directory;
  const std::string output_text = join_with_checksum("{\"checksum\": \"", "\",\n \"value\": 1}\n");
  const std::array<std::filesystem::path, 1> inputs{directory.write_file("input.json", output_text)};
};

TEST_F(OverwritePolicyTest, AcceptsNonexistentFilesAndUneditedOutputs) {
  directory.write_file("output.json", output_text);
  for (const char* name : {"missing.json", "new/missing.json", "output.json", "new/../output.json"})
    EXPECT_EQ(get_write_error(name, false), "no error") << name;
}

TEST_F(OverwritePolicyTest, RequiresForceForOtherFilesAndLinks) {
  directory.write_file("edited.json", replace_all(output_text, ": 1", ": 2"));
  create_symlink(directory.write_file("output.json", output_text), directory / "link.json");
  create_symlink("missing", directory / "dangling.json");
  for (const std::string name : {"edited.json", "new/../edited.json", "link.json", "dangling.json"}) {
    EXPECT_THAT(get_write_error(name, false), HasSubstr(name + ": kadr did not write"));
    EXPECT_EQ(get_write_error(name, true), "no error") << name;
  }
}

TEST_F(OverwritePolicyTest, RejectsInputsUnderAnyPathWithoutSideEffects) {
  create_hard_link(inputs[0], directory / "hard.json");
  create_directories(directory / "a/b");
  create_directory_symlink("a/b", directory / "link");
  const DirectorySnapshot initial_snapshot = take_snapshot(directory.get_path());
  for (const char* name : {"input.json", "hard.json", "new/../input.json", "new/../link/../../input.json"})
    EXPECT_THAT(get_write_error(name, true), HasSubstr("one of the inputs")) << name;
  EXPECT_EQ(take_snapshot(directory.get_path()), initial_snapshot);
}

TEST_F(OverwritePolicyTest, RejectsDirectoriesAndPipesEvenWithForce) {
  create_directory(directory / "directory");
  ASSERT_EQ(::mkfifo((directory / "pipe").c_str(), 0600), 0);
  EXPECT_THAT(get_write_error("directory", true), HasSubstr("this is a directory"));
  EXPECT_THAT(get_write_error("pipe", true), HasSubstr("not a regular file"));
}

TEST_F(OverwritePolicyTest, RemovesOnlyUneditedOutputsEvenWithForce) {
  const OverwritePolicy policy(true, inputs);
  for (const auto& file : {inputs[0], directory.write_file("edited.json", output_text + "x")}) {
    EXPECT_FALSE(policy.remove_output(file, has_valid_checksum));
    EXPECT_TRUE(exists(file));
  }
  EXPECT_TRUE(policy.remove_output(directory.write_file("output.json", output_text), has_valid_checksum));
  EXPECT_FALSE(exists(directory / "output.json"));
}

TEST(TextChecksum, DetectsEverySingleByteEditAndTruncation) {
  const TemporaryDirectory directory;
  const std::string text = join_with_checksum("0.00\tX\n# ", "\n0.25\tA");
  for (std::size_t index = 0; index < text.size(); ++index) {
    std::string edited_text = text;
    edited_text[index] ^= 1;
    EXPECT_FALSE(has_valid_checksum(directory.write_file("edited", edited_text))) << index;
    EXPECT_FALSE(has_valid_checksum(directory.write_file("truncated", text.substr(0, index)))) << index;
  }
}

TEST(TextChecksum, IgnoresLineEndingsByteOrderMarkAndImitatedTokens) {
  const TemporaryDirectory directory;
  const std::string user_text = "\nkadr:0123456789abcdef\n";
  for (const std::string& text : {join_with_checksum(user_text, "\n"), join_with_checksum("# ", user_text)}) {
    for (const std::string& saved_text : {text, replace_all(text, "\n", "\r\n"), "\xef\xbb\xbf" + text, text + "\n"})
      EXPECT_TRUE(has_valid_checksum(directory.write_file("saved", saved_text))) << saved_text;
  }
}

TEST(CommitDurably, CommitsAllFilesOrNoneIfOneCannotBeSynced) {
  const TemporaryDirectory directory;
  const auto stage_files = [&] {
    std::vector<AtomicFileWriter> files;
    for (const char* name : {"a", "b"})
      files.emplace_back(directory.write_file(name, "old")).write_bytes(view_as_bytes("new"));
    return files;
  };
  {
    std::vector<AtomicFileWriter> files = stage_files();
    remove(files[1].get_temporary_path());
    EXPECT_THAT(capture_error_message([&] { commit_durably(files); }), HasSubstr("b: cannot sync"));
    EXPECT_TRUE(has_content(directory / "a", "old"));
  }
  std::vector<AtomicFileWriter> files = stage_files();
  commit_durably(files);
  EXPECT_TRUE(has_content(directory / "a", "new") && has_content(directory / "b", "new"));
}

}  // namespace
}  // namespace kadr::io
