#include <algorithm>
#include <cmath>
#include <cstring>
#include <format>
#include <span>

#include "render_fixture.h"

namespace kadr::app {
namespace {

using testing::HasSubstr;

class VideoAudio : public RenderFixture {
 protected:
  VideoAudio() { write_scene("scene.json", 35, R"("size": [16, 16], "audio": "clip",)"); }

  std::string run_ffmpeg(Arguments arguments) const {
    arguments.insert(arguments.begin(), {"-y", "-loglevel", "error"});
    const ProcessResult result =
        run_program(arguments, {.working_directory = directory.get_path(), .program = "ffmpeg"});
    EXPECT_EQ(result.exit_status, 0) << result;
    return result.stdout_text;
  }

  /// Returns a file with 0.5 s of a tone of amplitude 1/8. `layout` is an argument of ffmpeg's pan filter.
  std::string encode_tone(const std::string& extension, int sample_rate = 48'000,
                          const char* layout = "mono|c0=c0") const {
    run_ffmpeg(
        {"-f", "lavfi", "-i", std::format("sine=440:r={}:d=0.5,pan={}", sample_rate, layout), "tone." + extension});
    return read_text("tone." + extension);
  }

  /// Renders the scene with `bytes` as its audio, and returns the left channel.
  std::vector<float> render_audio(const std::string& bytes, const std::string& frames = "0-35") const {
    directory.write_file("clip", bytes);
    expect_render_success({"scene.json", "-o", "a.mov", "--frames", frames});
    const std::string output = run_ffmpeg({"-i", "a.mov", "-af", "pan=mono|c0=c0", "-f", "f32le", "-"});
    std::vector<float> samples(output.size() / sizeof(float));
    std::memcpy(samples.data(), output.data(), output.size());
    return samples;
  }

  /// Returns the time of the last sample whose magnitude exceeds 0.02, or 0.
  static double find_end_seconds(std::span<const float> samples) {
    while (!samples.empty() && std::abs(samples.back()) <= 0.02) samples = samples.first(samples.size() - 1);
    return static_cast<double>(samples.size()) / 48'000;
  }
};

TEST_F(VideoAudio, ConcatenatedStreamsPlayInSequence) {
  const std::string flac = encode_tone("flac");
  const std::string mixed_flacs = flac + encode_tone("flac", 22'050, "stereo|c0=c0|c1=c0");
  for (const std::string& bytes : {flac + flac, mixed_flacs, encode_tone("ogg") + encode_tone("opus")})
    EXPECT_NEAR(find_end_seconds(render_audio(bytes)), 1, 0.005);
  EXPECT_NEAR(find_end_seconds(render_audio(mixed_flacs, "18-35")), 0.25, 0.005);
  EXPECT_THAT(render_audio(flac, "24-35"), testing::AllOf(testing::SizeIs(24'000), testing::Each(0)));
  // An MP3 after the first retains its header frame and its encoder's delay.
  const std::string mp3 = encode_tone("mp3");
  EXPECT_NEAR(find_end_seconds(render_audio(mp3 + mp3)), 1.05, 0.05);
}

TEST_F(VideoAudio, TrailingBytesOfAnMp3AreIgnored) {
  const std::string mp3 = encode_tone("mp3");
  for (const std::string& suffix : {std::string("LYRICSBEGININD0000210000021LYRICS200"), std::string(4096, '\0')})
    EXPECT_NEAR(find_end_seconds(render_audio(mp3 + suffix)), 0.5, 0.005);
}

TEST_F(VideoAudio, ChannelsKeepTheirPosition) {
  EXPECT_EQ(find_end_seconds(render_audio(encode_tone("flac", 48'000, "stereo|FR=c0"))), 0);
  const std::string surround = encode_tone("ogg", 48'000, "5.1|FC=c0");
  EXPECT_NEAR(find_end_seconds(render_audio(surround)), 0.5, 0.03);
  directory.write_file("clip", surround + surround);
  EXPECT_THAT(expect_render_failure({"scene.json", "-o", "b.mov"}), HasSubstr("clip: concatenated streams"));
}

TEST_F(VideoAudio, FormatsThatOnlyFfmpegDecodesAreMixed) {
  for (const char* extension : {"m4a", "oga"})
    EXPECT_NEAR(find_end_seconds(render_audio(encode_tone(extension))), 0.5, 0.03) << extension;
}

}  // namespace
}  // namespace kadr::app
