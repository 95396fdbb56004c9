#include "speech/lipsync.h"

#include <algorithm>
#include <array>

#include <gmock/gmock.h>

#include "core/parallel.h"
#include "speech/recognition/speech_model.h"
#include "speech/text/letter_to_sound.h"
#include "speech/text/normalization.h"
#include "speech/text/transcript.h"
#include "support/sanitizer.h"
#include "support/test_audio.h"

namespace kadr::speech {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

TEST(TextNormalization, VerbalizesNumbersAndSymbolsAndRemovesDiacritics) {
  const auto join_first_readings = [](std::wstring_view text) {
    std::string joined_readings;
    for (const Readings& readings : normalize_text(text)) joined_readings += readings.front() + '|';
    return joined_readings;
  };
  EXPECT_EQ(join_first_readings(L"1,204 21st 3.14 50%"),
            "one thousand two hundred four|twenty first|three|point one four|fifty|percent|");
  EXPECT_EQ(join_first_readings(L"$12, R2-D2"), "twelve|dollars|r|two|d|two|");
  EXPECT_EQ(join_first_readings(L"\u201cDon\u2019t\u201d\u2014'Caf\u00e9' nai\u0308ve \u0141\u00f3d\u017a"),
            "don't|cafe|naive|lodz|");
  EXPECT_EQ(join_first_readings(L"Nguy\u1ec5n Stra\u00dfe C\u00c6SAR o\ufb03ce co\u00adop Acme\u2122 it\u00b4s"),
            "nguyen|strasse|caesar|office|coop|acme|it's|");
  EXPECT_THAT(normalize_text(L"1905").at(0), Contains("nineteen oh five"));
}

TEST(LetterToSound, EmitsOnlyPronouncedLabials) {
  EXPECT_EQ(guess_pronunciation("blimph"), "B L IH M F");
  EXPECT_EQ(guess_pronunciation("psumb"), "S AH M");
  EXPECT_EQ(guess_pronunciation("wroooo"), "R UW");
}

TEST(Transcript, PronunciationsComeFromDictionaryStemsOrInitials) {
  const TemporaryDirectory directory;
  const auto dictionary = directory.write_file("d.dict", "read R EH D\nread(2) R IY D\nb B IY\nc S IY\n");
  const auto read_pronunciations = [&](std::string_view text) {
    return read_transcript(directory.write_file("t.txt", text), dictionary);
  };
  EXPECT_THAT(read_pronunciations("READ\r\nreading, BBC"),
              ElementsAre(ElementsAre("R EH D", "R IY D"), Contains("R IY D IH NG"), Contains("B IY B IY S IY")));
  EXPECT_THAT(capture_error_message([&] { read_pronunciations("fine\ncaf\xe9 au lait"); }),
              HasSubstr("line 2: the transcript is not UTF-8"));
  EXPECT_THAT(capture_error_message([&] { read_pronunciations("\u043a\u0430\u0434\u0440"); }), HasSubstr("phonetic"));
}

class Lipsync : public testing::Test {
 protected:
  LipsyncResult recognize_cues(const std::filesystem::path& audio_path, const std::string& transcript,
                               LipsyncOptions options = {}) {
    if (!transcript.empty()) options.transcript_path = directory_.write_file("words.txt", transcript);
    return recognize_visemes(audio_path, measure_loudness(audio_path), options);
  }

  std::filesystem::path synthesize_line(const std::string& text) const {
    return synthesize_speech(directory_, "line.wav", text);
  }

  /// Returns the letters of the closed, labiodental and rest cues, in order.
  static std::string get_landmark_letters(const LipsyncResult& result) {
    std::string letters;
    for (const Cue& cue : result.cues.cues) letters += get_viseme_letter(cue.viseme);
    std::erase_if(letters, [](char letter) { return letter != 'A' && letter != 'G' && letter != 'X'; });
    return letters;
  }

  TemporaryDirectory directory_;
};

constexpr const char* kPauseSsml = R"( <break time="700ms"/> )";

TEST_F(Lipsync, AlignsTranscriptForSeveralVoices) {
  const std::string words = "The baker sold 5 apples to Zorbin";
  for (const char* voice : {"en-us", "en-gb", "en-us+f3"}) {
    const LipsyncResult result = recognize_cues(synthesize_speech(directory_, "line.wav", words, voice), words);
    EXPECT_THAT(result.unmatched_segments, IsEmpty()) << voice;
    EXPECT_THAT(get_landmark_letters(result), testing::MatchesRegex("X?AGGAAX")) << voice;
  }
}

TEST_F(Lipsync, OnlyTheMismatchingSegmentIsRecognizedWithoutTranscript) {
  const auto audio_path = synthesize_line(std::string("The baker sold apples") + kPauseSsml +
                                          "nothing else is on the list today" + kPauseSsml + "a fine summer morning");
  const LipsyncResult result =
      recognize_cues(audio_path, "The baker sold apples. Bump, pump, mumble, bob. A fine summer morning.");
  ASSERT_EQ(result.unmatched_segments.size(), 1U);
  EXPECT_EQ(result.unmatched_segments[0], find_speech_segments(measure_loudness(audio_path)).at(1));
  EXPECT_THAT(get_landmark_letters(result), testing::MatchesRegex("X?AAX.*XGAAX"));
}

TEST_F(Lipsync, CorrectTranscriptWithAMispronouncedNameIsUsed) {
  const std::string words = "Save 20% today, Li!";
  const LipsyncResult result = recognize_cues(synthesize_line(words), words);
  EXPECT_THAT(result.unmatched_segments, IsEmpty());
  EXPECT_THAT(get_landmark_letters(result), testing::MatchesRegex("X?GA.*"));
}

TEST_F(Lipsync, OnlyAnUnrelatedTranscriptIsRejected) {
  const auto audio_path = synthesize_line("The baker sold apples in the morning");
  const auto capture_error = [&](const std::string& words) {
    return capture_error_message([&] { recognize_cues(audio_path, words); });
  };
  EXPECT_THAT(capture_error("Which judge chose these huge shoes?"),
              HasSubstr("words.txt: the transcript does not match the speech in \"line.wav\""));
  EXPECT_EQ(capture_error("ANNA (quietly): The baker sold ripe pears in the morning."), "no error");
}

TEST_F(Lipsync, CuesOfLongSpeechAreIndependentOfThreadCount) {
  std::string ssml;
  std::string transcript;
  constexpr int kSentenceCount = 26;
  for (int i = 0; i < kSentenceCount; ++i) {
    transcript += "The baker counted " + std::to_string(20 + i) + " crates. ";
    ssml += "The baker counted " + std::to_string(20 + i) + " crates" + kPauseSsml;
  }
  const auto audio_path = synthesize_line(ssml);
  std::array<LipsyncResult, 2> results;
  for (const int thread_count : {1, 2})
    run_with_thread_count(thread_count, [&] { results[thread_count - 1] = recognize_cues(audio_path, transcript); });
  EXPECT_GT(results[0].cues.duration, 70);
  EXPECT_THAT(results[0].unmatched_segments, IsEmpty());
  EXPECT_EQ(std::ranges::count(get_landmark_letters(results[0]), 'A'), kSentenceCount);
  EXPECT_EQ(results[0].cues, results[1].cues);
}

TEST_F(Lipsync, RecognitionWithoutTranscriptGivesVisemesInSpeechAndRestInPauses) {
  const auto audio_path = synthesize_line(std::string("Good morning to you all") + kPauseSsml + "how are you today");
  const Loudness loudness = measure_loudness(audio_path);
  const double pause_seconds = find_speech_segments(loudness).at(0).end / 100.0;
  for (const Recognizer recognizer : {Recognizer::english, Recognizer::phonetic}) {
    std::vector<Cue> cues;
    run_with_thread_count(1, [&] {
      // PocketSphinx's all-phone search never frees the list of its last result.
      [[maybe_unused]] const IgnoreLeaks ignore_leaks;
      cues = recognize_cues(audio_path, "", {.recognizer = recognizer}).cues.cues;
    });
    const auto next_cue = std::ranges::find_if(cues, [&](const Cue& cue) { return cue.start > pause_seconds; });
    ASSERT_GE(next_cue - cues.begin(), 5);
    EXPECT_GE(cues.end() - next_cue, 4);
    EXPECT_EQ(next_cue[-1].viseme, Viseme::rest);
  }
}

TEST_F(Lipsync, SilenceAndNoiseGiveOnlyTheRestViseme) {
  for (const float amplitude : {0.0F, 0.2F}) {
    const auto audio_path =
        directory_.write_file("quiet.wav", TestAudio().append_silence(2).add_noise(amplitude).encode_wav());
    EXPECT_EQ(recognize_cues(audio_path, "mama").cues, (CueSheet{{{0, Viseme::rest}}, 2}));
  }
  EXPECT_EQ(recognize_cues(directory_.write_file("none.wav", TestAudio().encode_wav()), "").cues, CueSheet{});
}

TEST(TranscriptNote, ReportsATranscriptOfSilence) {
  const LipsyncResult silence{.cues = {{{0, Viseme::rest}}, 2}};
  EXPECT_THAT(format_transcript_note(silence, {.transcript_path = "a.txt"}), testing::Optional(HasSubstr("no speech")));
  EXPECT_EQ(format_transcript_note(silence, {}), std::nullopt);
}

TEST_F(Lipsync, MissingOrCorruptModelIsReported) {
  const auto audio_path = synthesize_line("hello");
  const auto capture_model_error = [&](const std::filesystem::path& model) {
    return capture_error_message([&] { recognize_cues(audio_path, "hello", {.model_directory = model}); });
  };
  EXPECT_THAT(capture_model_error(directory_ / "model"), HasSubstr("model directory does not exist"));
  directory_.write_file("model/words.dict", "hello HH AH L OW\n");
  EXPECT_THAT(capture_model_error(directory_ / "model"), HasSubstr("no acoustic model"));
  copy(SpeechModel({}).find_acoustic_model(), directory_ / "model/voice");
  EXPECT_EQ(capture_model_error(directory_ / "model"), "no error");
  directory_.write_file("model/voice/mdef", "corrupt");
  run_with_thread_count(1, [&] {
    // An exception replaces PocketSphinx's exit call, so its partially initialized decoder cannot be freed.
    [[maybe_unused]] const IgnoreLeaks ignore_leaks;
    EXPECT_THAT(capture_model_error(directory_ / "model"), HasSubstr("install the model again"));
  });
}

}  // namespace
}  // namespace kadr::speech
