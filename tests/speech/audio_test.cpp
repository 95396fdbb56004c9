#include <gmock/gmock.h>
#include <sndfile.h>

#include <format>

#include "io/files.h"
#include "speech/loudness.h"
#include "support/test_audio.h"

namespace kadr::speech {
namespace {

using namespace std::string_literals;
using namespace testing;

/// A tone of `amplitude` from 0.5 to 1 s, and of half that from 1.5 to 2 s.
TestAudio make_two_syllables(double amplitude, int sample_rate = 16'000) {
  return TestAudio{sample_rate}
      .append_silence(0.5)
      .append_tone(0.5, amplitude)
      .append_silence(0.5)
      .append_tone(0.5, amplitude / 2)
      .append_silence(0.5);
}

/// Returns a file with one channel per element of `gains`. `format` is a libsndfile format code.
std::string encode_audio(const TestAudio& audio, int format, const std::vector<float>& gains = {1}) {
  const TemporaryDirectory directory;
  const std::filesystem::path file = directory / "audio";
  SF_INFO info{.samplerate = audio.sample_rate, .channels = static_cast<int>(gains.size()), .format = format};
  SNDFILE* const output = sf_open(file.c_str(), SFM_WRITE, &info);
  EXPECT_NE(output, nullptr) << sf_strerror(nullptr);
  std::vector<float> frames;
  for (const float sample : audio.samples) {
    for (const float gain : gains) frames.push_back(sample * gain);
  }
  sf_write_float(output, frames.data(), std::ssize(frames));
  sf_close(output);
  return std::string(view_as_text(io::read_file(file)));
}

Loudness measure_bytes(std::string_view bytes) {
  return measure_loudness(TemporaryDirectory().write_file("audio", bytes));
}

std::string capture_decoding_error(std::string_view bytes) {
  return capture_error_message([&] { measure_bytes(bytes); });
}

std::vector<double> measure_opening(const TestAudio& audio) {
  return compute_mouth_opening(measure_bytes(audio.encode_wav()));
}

void expect_two_syllables(const std::vector<double>& opening) {
  ASSERT_EQ(opening.size(), 250U);
  for (const int pause_tick : {0, 105, 205})
    EXPECT_THAT(std::span(opening).subspan(pause_tick, 40), Each(0.0)) << pause_tick;
  EXPECT_THAT(std::span(opening).subspan(55, 40), Each(DoubleNear(1, 0.1)));
  EXPECT_THAT(std::span(opening).subspan(155, 40), Each(DoubleNear(0.45, 0.1)));
}

constexpr int kWav = SF_FORMAT_WAV | SF_FORMAT_PCM_16;
constexpr int kFloatWav = SF_FORMAT_WAV | SF_FORMAT_FLOAT;
constexpr int kFlac = SF_FORMAT_FLAC | SF_FORMAT_PCM_16;
constexpr int kVorbis = SF_FORMAT_OGG | SF_FORMAT_VORBIS;
constexpr int kOpus = SF_FORMAT_OGG | SF_FORMAT_OPUS;
constexpr int kMp3 = SF_FORMAT_MPEG | SF_FORMAT_MPEG_LAYER_III;

TEST(Loudness, OpeningIsIndependentOfAmplitudeAndSampleRate) {
  for (const double amplitude : {0.9, 0.003}) {
    for (const int sample_rate : {8000, 22'050, 96'000})
      expect_two_syllables(measure_opening(make_two_syllables(amplitude, sample_rate)));
  }
}

TEST(Loudness, OpeningIsZeroInStationaryNoise) {
  expect_two_syllables(measure_opening(make_two_syllables(0.5).add_noise(0.06F)));
  EXPECT_THAT(measure_opening(TestAudio().append_silence(20).add_noise(0.5F)), Each(0.0));
  EXPECT_THAT(measure_opening(TestAudio().append_silence(1)), Each(0.0));
}

TEST(Loudness, TrailingDigitalSilenceDoesNotLowerTheNoiseFloor) {
  std::vector<double> opening = measure_opening(make_two_syllables(0.5).add_noise(0.06F).append_silence(1));
  opening.resize(250);
  expect_two_syllables(opening);
}

TEST(VoiceActivityDetection, SegmentsEndAtPausesAndLastAtMost20Seconds) {
  const auto find_segments = [](const TestAudio& audio) {
    return find_speech_segments(measure_bytes(audio.encode_wav()));
  };
  EXPECT_THAT(find_segments(make_two_syllables(0.5)),
              ElementsAre(FieldsAre(Lt(50), Gt(100)), FieldsAre(Lt(150), Gt(200))));

  TestAudio continuous_speech{8000};
  for (int i = 0; i < 200; ++i) continuous_speech.append_tone(0.2, 0.5).append_silence(0.1);
  int previous_end = 0;
  for (const TickRange segment : find_segments(continuous_speech)) {
    EXPECT_EQ(segment.begin, previous_end);
    EXPECT_LE(segment.get_tick_count(), 2000);
    previous_end = segment.end;
  }
  EXPECT_EQ(previous_end, 6000);
}

TEST(AudioReader, EveryFormatAndChannelLayoutGivesTheSameOpening) {
  for (const int format : {kWav, kFlac, kVorbis, kOpus, kMp3}) {
    SCOPED_TRACE(format);
    expect_two_syllables(
        compute_mouth_opening(measure_bytes(encode_audio(make_two_syllables(0.5, 48'000), format, {0, 1}))));
  }
  expect_two_syllables(
      compute_mouth_opening(measure_bytes(encode_audio(make_two_syllables(0.5), kWav, {0, 0, 0, 0, 0, 1}))));
}

TEST(AudioReader, ChannelsInOppositePhaseDoNotCancel) {
  const auto measure_peaks = [](const std::vector<float>& gains) {
    return measure_bytes(encode_audio(make_two_syllables(0.5), kFloatWav, gains)).peaks;
  };
  EXPECT_EQ(measure_peaks({1, -1}), measure_peaks({1}));
  EXPECT_EQ(measure_peaks({1, -0.5}), measure_peaks({1, 0.5}));
  EXPECT_EQ(measure_peaks({0, 1, -1, -1}), measure_peaks({0, 1, 1, 1}));
}

TEST(AudioReader, TruncatedFileIsRejected) {
  for (const int format : {kWav, kFlac, kVorbis, kOpus, kMp3, SF_FORMAT_AIFF | SF_FORMAT_PCM_16}) {
    const std::string bytes = encode_audio(make_two_syllables(0.5).add_noise(0.1F), format);
    EXPECT_THAT(capture_decoding_error(bytes.substr(0, bytes.size() * 3 / 4)), HasSubstr("truncated"))
        << std::hex << format;
  }
}

/// An ID3v2.3 tag with 20,000 bytes of padding. The size has 7 bits per byte.
std::string make_id3v2_tag() { return "ID3\3\0\0\0\1\x1c\x20"s + std::string(20'000, '\0'); }

TEST(AudioReader, WavWithUnsetSizesIsReadToItsEnd) {
  for (const std::string& size : {"\0\0\0\0"s, "\xff\xff\xff\xff"s, "\xff\xff\xff\x7f"s}) {
    EXPECT_EQ(measure_bytes(make_two_syllables(0.5).encode_wav().replace(4, 4, size).replace(40, 4, size)).duration,
              2.5);
  }
}

TEST(AudioReader, ChunkAfterEmptyWavDataIsNotAudio) {
  EXPECT_EQ(measure_bytes(TestAudio().encode_wav() + "LIST\4\0\0\0INFO"s).duration, 0);
}

TEST(AudioReader, VariableBitRateMp3WithoutXingHeaderIsReadToItsEnd) {
  // The first frames are the largest, so a length estimated from them is too short.
  std::string mp3 = encode_audio(TestAudio{48'000}.append_silence(0.5).add_noise(0.5F).append_silence(4), kMp3);
  ASSERT_LT(mp3.find("Xing"), 64U);
  mp3.erase(0, mp3.find("\xff\xfb", mp3.find("LAME") + 36));
  EXPECT_NEAR(measure_bytes(mp3).duration, 4.5, 0.1);
}

TEST(AudioReader, ConcatenatedStreamsAreAllDecoded) {
  for (const int format : {kFlac, kVorbis, kOpus, kMp3}) {
    const std::string first_stream = encode_audio(make_two_syllables(0.5, 48'000), format);
    for (const auto& [sample_rate, gains] : {std::pair{48'000, std::vector<float>{1}}, {16'000, {1, 1}}}) {
      SCOPED_TRACE(std::format("format {:x}, second stream at {} Hz", format, sample_rate));
      const Loudness loudness =
          measure_bytes(first_stream + encode_audio(make_two_syllables(0.5, sample_rate), format, gains));
      // An MP3 after the first retains its header frame and its encoder's padding.
      EXPECT_NEAR(loudness.duration, 5, format == kMp3 ? 0.2 : 0.001);
      EXPECT_NEAR(compute_mouth_opening(loudness).at(335), 1, 0.1);
    }
  }
}

TEST(AudioReader, TruncatedStreamInAConcatenationIsRejected) {
  for (const int format : {kFlac, kVorbis, kOpus, kMp3}) {
    const std::string complete_bytes = encode_audio(make_two_syllables(0.5).add_noise(0.1F), format);
    const std::string truncated_bytes = complete_bytes.substr(0, complete_bytes.size() * 3 / 4);
    EXPECT_THAT(capture_decoding_error(complete_bytes + truncated_bytes), HasSubstr("corrupt")) << std::hex << format;
    if (format == kMp3) continue;  // A partial frame would absorb the header of the next stream.
    EXPECT_THAT(capture_decoding_error(truncated_bytes + complete_bytes), HasSubstr("corrupt")) << std::hex << format;
  }
}

TEST(AudioReader, TagsDoNotChangeTheSamples) {
  const std::string id3v1 = "TAG" + std::string(125, 'a');
  const std::string ape = "\1\0\0\0\0\0\0\0Title\0aAPETAGEX\xd0\7\0\0\x2f\0\0\0\1\0\0\0"s + std::string(12, '\0');
  const std::string lyrics = "LYRICSBEGININD0000210000021LYRICS200";
  for (const int format : {kWav, kFlac, kVorbis, kOpus, kMp3}) {
    const std::string audio = encode_audio(make_two_syllables(0.5), format);
    const std::vector<float> expected_peaks = measure_bytes(audio).peaks;
    for (const std::string& tagged_bytes : {make_id3v2_tag() + audio, audio + id3v1, audio + ape,
                                            audio + ape + lyrics + id3v1, audio + make_id3v2_tag()}) {
      EXPECT_EQ(measure_bytes(tagged_bytes).peaks, expected_peaks) << std::hex << format;
    }
  }
}

TEST(AudioReader, ErrorsNameTheCause) {
  EXPECT_THAT(capture_decoding_error("\0\0\0\x18"s + "ftypM4A isommp42"), HasSubstr("M4A"));
  EXPECT_THAT(capture_decoding_error(""), HasSubstr("empty"));
  EXPECT_THAT(capture_decoding_error("this is a text file"), HasSubstr("unrecognized audio format"));
  EXPECT_THAT(capture_decoding_error(TestAudio{1}.append_silence(100).encode_wav()), HasSubstr("sample rate 1 Hz"));
  EXPECT_THAT(capture_decoding_error(encode_audio({.samples = {0, NAN}}, kFloatWav)), HasSubstr("NaN"));
}

}  // namespace
}  // namespace kadr::speech
