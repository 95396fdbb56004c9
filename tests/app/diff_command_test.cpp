#include <csignal>

#include "command_fixture.h"
#include "image/png_chunks.h"
#include "io/json.h"
#include "support/sanitizer.h"

namespace kadr::app {
namespace {

using testing::HasSubstr;

class DiffCommand : public CommandFixture {
 protected:
  DiffCommand() {
    directory.write_file("old/a.png", image::RgbaImage({64, 64}, {100, 100, 100, 255}));
    directory.write_file("new/a.png", image::RgbaImage({64, 64}, {99, 100, 100, 255}));
  }

  ProcessResult run_diff(Arguments arguments) const {
    arguments.insert(arguments.begin(), "diff");
    return run_kadr(arguments);
  }
};

TEST_F(DiffCommand, ExitStatusDistinguishesDifferenceFromError) {
  EXPECT_EQ(run_diff({"old", "old"}).exit_status, 0);
  EXPECT_EQ(run_diff({"old", "new"}).exit_status, 1);
  EXPECT_EQ(run_diff({"old/a.png", "new/a.png"}).exit_status, 1);
  EXPECT_EQ(run_diff({"old", "new", "--tolerance", "1"}).exit_status, 0);
  EXPECT_EQ(run_diff({"--ignore", "0,0,64,63", "old", "new", "--max-pixels", "64"}).exit_status, 0);
  EXPECT_EQ(run_diff({"old", "new", "--max-pixels", "99%"}).exit_status, 1);
  EXPECT_EQ(run_diff({"old", "new", "--max-pixels", "many"}).exit_status, 2);
  EXPECT_EQ(run_diff({"old", "missing"}).exit_status, 2);
}

TEST_F(DiffCommand, ReportsCorruptFileAndComparesOtherFrames) {
  directory.write_file("new/0.png", image::kPngSignature);
  const ProcessResult result = run_diff({"old", "new", "--json"});

  EXPECT_EQ(result.exit_status, 2);
  EXPECT_THAT(result.stderr_text, HasSubstr("new/0.png: truncated PNG"));
  EXPECT_EQ(io::JsonDocument(result.stdout_text, "output").get_root()["counts"]["changed"].get_number(), 1);
}

TEST_F(DiffCommand, AbortedRunRemovesPreviousJunitFile) {
  ASSERT_EQ(run_diff({"old", "old", "--junit", "junit.xml"}).exit_status, 0);
  EXPECT_EQ(run_diff({"old", "missing", "--junit", "junit.xml"}).exit_status, 2);
  EXPECT_FALSE(exists(directory / "junit.xml"));

  directory.write_file("foreign.xml", R"(<?xml version="1.0" encoding="UTF-8"?><testsuites name="another tool's"/>)");
  EXPECT_EQ(run_diff({"old", "missing", "--junit", "foreign.xml"}).exit_status, 2);
  EXPECT_TRUE(exists(directory / "foreign.xml"));
}

TEST_F(DiffCommand, ForceReplacesAForeignJunitFile) {
  directory.write_file("other.xml", "<testsuites/>");
  const ProcessResult result = run_diff({"old", "old", "--junit", "other.xml"});
  EXPECT_EQ(result.exit_status, 2);
  EXPECT_THAT(result.stderr_text, HasSubstr("other.xml: kadr did not write"));
  EXPECT_EQ(run_diff({"old", "old", "--junit", "other.xml", "--force"}).exit_status, 0);
}

TEST_F(DiffCommand, ReportsFramesInUnsupportedFormats) {
  for (const std::string name : {"b.dpx", "b.hdr", "b.heic", "b.pgm", "b.dds"}) {
    const auto file = directory.write_file("old/" + name, "some pixels");
    EXPECT_THAT(run_diff({"old", "old"}).stderr_text, HasSubstr(name));
    remove(file);
  }
}

TEST_F(DiffCommand, TruncatedImageDoesNotAllocateItsDeclaredSize) {
  using namespace std::string_literals;
  directory.write_file("old/b.tga",
                       "\0\0\x0a\0\0\0\0\0\0\0\0\0\0\x40\0\x40\x20\0"s);  // A 16384x16384 header without pixel data.
  const ProcessResult result = run_kadr({"diff", "old", "new", "--jobs", "1"}, add_memory_limit({}, 500));

  EXPECT_THAT(result.stderr_text, HasSubstr("b.tga: truncated TGA"));
}

TEST_F(DiffCommand, ClosedStdoutEndsBySigpipeWithoutMessage) {
  const ProcessResult result = run_kadr({"diff", "old", "old"}, {.is_stdout_closed = true});
  EXPECT_EQ(result.exit_status, 128 + SIGPIPE);
  EXPECT_EQ(result.stderr_text, "");
}

}  // namespace
}  // namespace kadr::app
