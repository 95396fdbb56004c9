#include "command_fixture.h"
#include "core/text.h"
#include "speech/cue_files.h"
#include "speech/cue_output.h"
#include "support/test_audio.h"

namespace kadr::app {
namespace {

using testing::HasSubstr;

using LipsyncCommand = CommandFixture;

TEST_F(LipsyncCommand, WritesTheSameCuesAsTsvAsJsonAndToStandardOutput) {
  synthesize_speech(directory, "line.wav", "a happy day");
  directory.write_file("line.txt", "A happy day.");
  const auto run_with_output = [&](const std::string& output) {
    return run_kadr({"lipsync", "line.wav", "--transcript", "line.txt", "-o", output});
  };
  const ProcessResult stdout_result = run_with_output("-");
  EXPECT_THAT(stdout_result.stdout_text,
              testing::MatchesRegex("0.00\t.\n([0-9]+\\.[0-9][0-9]\t[A-HX]\n)+[0-9]+\\.[0-9]{2}0000[0-9]{10}\tX\n"));
  EXPECT_EQ(stdout_result.stderr_text, "");
  ASSERT_EQ(run_with_output("cues/line.tsv").exit_status + run_with_output("cues/line.json").exit_status, 0);
  EXPECT_EQ(read_text("cues/line.tsv"), stdout_result.stdout_text);
  EXPECT_THAT(read_text("cues/line.json"), HasSubstr("mouthCues"));
  EXPECT_EQ(speech::format_cues_tsv(speech::read_cues(directory / "cues/line.json", {})), stdout_result.stdout_text);

  for (const char* output : {"line.txt", "line.wav", "line.dat"})
    EXPECT_EQ(run_with_output(output).exit_status, 2) << output;
  EXPECT_EQ(read_text("line.txt"), "A happy day.");
}

class LipsyncOverwrite : public CommandFixture {
 protected:
  /// Writes the cues of `seconds` of silence to `output`.
  ProcessResult write_cues(double seconds, const std::string& output, std::vector<std::string> arguments = {}) {
    const auto audio_path = directory.write_file("line.wav", TestAudio().append_silence(seconds).encode_wav());
    arguments.insert(arguments.begin(), {"lipsync", audio_path.string(), "-o", output});
    return run_kadr(arguments);
  }

  double read_duration(const std::string& name) const { return speech::read_cues(directory / name, {}).duration; }
};

TEST_F(LipsyncOverwrite, OtherFilesAreReplacedOnlyWithForce) {
  const speech::CueSheet sheet{{{0, speech::Viseme::wide}}, 1};
  for (const auto& [name, content] : std::vector<std::pair<std::string, std::string>>{
           {"rig.json", R"({"bones": []})"},
           {"words.txt", "A happy day.\n"},
           {"manual.tsv", "0.00\tD\n1.00\tX\n"},
           {"edited.tsv", replace_all(speech::format_cues_tsv(sheet), "D", "C")},
           {"edited.json", replace_all(speech::format_cues_json(sheet, "line.wav"), "\"D\"", "\"C\"")}}) {
    directory.write_file(name, content);
    const ProcessResult result = write_cues(1, name);
    EXPECT_EQ(result.exit_status, 2) << name;
    EXPECT_THAT(result.stderr_text, testing::AllOf(HasSubstr(name), HasSubstr("--force")));
    EXPECT_EQ(read_text(name), content);
    EXPECT_EQ(write_cues(2, name, {"--force"}).exit_status, 0) << name;
    EXPECT_EQ(read_duration(name), 2);
  }
}

TEST_F(LipsyncOverwrite, UneditedCuesAreRegeneratedAfterTheAudioChanges) {
  for (const char* name : {"line.tsv", "line.json"}) {
    ASSERT_EQ(write_cues(1, name).exit_status, 0);
    EXPECT_THAT(read_text(name), testing::Not(HasSubstr("/")));
    EXPECT_EQ(write_cues(2, name).exit_status, 0);
    EXPECT_EQ(read_duration(name), 2);
  }
}

TEST_F(LipsyncOverwrite, CuesWithoutChecksumAreReplacedOnlyIfTheyEqualTheOutput) {
  directory.write_file("line.tsv", "0.00\tX\r\n1.00\tX\r\n");
  directory.write_file("line.json", R"({"metadata": {"soundFile": "/takes/line.wav", "duration": 1.0},
                                  "mouthCues": [{"start": 0.0, "end": 1.0, "value": "X"}]})");
  for (const char* name : {"line.tsv", "line.json"}) {
    EXPECT_EQ(write_cues(2, name).exit_status, 2) << name;
    EXPECT_EQ(write_cues(1, name).exit_status, 0) << name;
  }
}

}  // namespace
}  // namespace kadr::app
