#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>
#include <format>

#include "image/read_image.h"
#include "render_fixture.h"

namespace kadr::app {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;

/// Decodes each output with ffmpeg, independently of kadr.
class RenderAnimation : public RenderFixture {
 protected:
  std::string run_tool(const std::string& program, Arguments arguments) const {
    arguments.insert(arguments.begin(), {"-loglevel", "warning"});
    const ProcessResult result =
        run_program(arguments, {.working_directory = directory.get_path(), .program = program});
    EXPECT_EQ(result.exit_status, 0) << result;
    return result.stdout_text;
  }

  std::string probe_streams(const std::string& file) const {
    return run_tool("ffprobe", {"-count_frames", "-show_streams", "file:" + file});
  }

  std::string decode_pixels(const std::string& file) const {
    Arguments arguments{"-i", "file:" + file, "-fps_mode", "passthrough", "-f", "rawvideo", "-pix_fmt", "rgba", "-"};
    // ffmpeg's native VP9 decoder discards alpha.
    if (file.ends_with(".webm")) arguments.insert(arguments.begin(), {"-c:v", "libvpx-vp9"});
    return run_tool("ffmpeg", arguments);
  }

  /// The left channel at 48 kHz.
  std::vector<float> decode_audio(const std::string& file) const {
    const std::string bytes =
        run_tool("ffmpeg", {"-i", "file:" + file, "-af", "pan=mono|c0=c0", "-ar", "48000", "-f", "f32le", "-"});
    std::vector<float> samples(bytes.size() / sizeof(float));
    std::memcpy(samples.data(), bytes.data(), bytes.size());
    return samples;
  }

  /// A mono tone with a peak amplitude of 1/8.
  void write_tone(const std::string& file, double seconds) const {
    run_tool("ffmpeg", {"-f", "lavfi", "-i", std::format("sine=440:r=22050:d={}", seconds), "file:" + file});
  }

  static float compute_peak(const std::vector<float>& samples, double start_seconds, double end_seconds) {
    return *std::max_element(&samples.at(std::lround(start_seconds * 48'000)),
                             &samples.at(std::lround(end_seconds * 48'000)));
  }

  static void expect_pixel_near(const std::string& pixels, std::size_t index, Rgba expected) {
    const std::array expected_channels{expected.r, expected.g, expected.b, expected.a};
    for (int channel = 0; channel < 4; ++channel) {
      EXPECT_NEAR(static_cast<std::uint8_t>(pixels.at(4 * index + channel)), expected_channels[channel], 4) << channel;
    }
  }
};

TEST_F(RenderAnimation, RawStreamAndApngEqualPngSequence) {
  // The damage is most of the small canvas, and a few tiles of the large one.
  for (const char* members : {R"("size": [47, 31],)", R"("size": [47, 31], "background": "#336699",)",
                              R"("size": [201, 103],)", R"("size": [201, 103], "background": "#336699",)"}) {
    write_scene("scene.json", 11, members);
    expect_render_success({"scene.json", "-o", "out", "--frames", "2-11"});
    std::string expected;
    for (const std::string& name : list_file_names("out")) {
      const image::RgbaImage frame = image::read_image(directory / "out" / name);
      expected.append(reinterpret_cast<const char*>(frame.get_pixels().data()), frame.get_pixels().size_bytes());
    }

    EXPECT_TRUE(expect_render_success({"scene.json", "-o", "-", "--frames", "2-11", "--jobs", "5"}) == expected);
    for (const std::string compression : {"fast", "small"}) {
      expect_render_success({"scene.json", "-o", "a.apng", "--frames", "2-11", "--compression", compression});
      EXPECT_TRUE(decode_pixels("a.apng") == expected) << members << " " << compression;
    }
  }
}

TEST_F(RenderAnimation, SmallApngStoresIdenticalFrames) {
  directory.write_file("scene.json", R"({"background": "sprite.png", "last_frame": 4})");
  expect_render_success({"scene.json", "-o", "a.apng", "--compression", "small"});
  EXPECT_TRUE(decode_pixels("a.apng") == expect_render_success({"scene.json", "-o", "-"}));
}

TEST_F(RenderAnimation, ApngDurationIsExactIfFrameRateExceeds16Bits) {
  write_scene("scene.json", 1199, R"("size": [8, 8], "fps": "120000/1001",)");
  expect_render_success({"scene.json", "-o", "a.apng"});
  const Bytes file = io::read_file(directory / "a.apng");
  double seconds = 0;
  for (std::size_t offset = 8; offset < file.size(); offset += 12 + load_big_endian_32(&file[offset])) {
    if (view_as_text(ByteSpan(file).subspan(offset + 4, 4)) != "fcTL") continue;
    const std::uint32_t delay = load_big_endian_32(&file[offset + 28]);
    seconds += static_cast<double>(delay >> 16) / (delay & 0xffff);
  }
  EXPECT_NEAR(seconds, 10.01, 1e-4);
}

TEST_F(RenderAnimation, VideoPreservesFrameCountFrameRateAndColor) {
  write_scene("scene.json", 11, R"("size": [64, 48], "fps": 29.97, "background": "#20c040",)");
  for (const std::string file : {"a.mp4", "a.webm", "a.mov"}) {
    SCOPED_TRACE(file);
    expect_render_success({"scene.json", "-o", file});
    EXPECT_THAT(probe_streams(file),
                AllOf(HasSubstr("nb_read_frames=12\n"), HasSubstr("r_frame_rate=30000/1001"),
                      HasSubstr("color_space=bt709"), HasSubstr("color_primaries=bt709"),
                      HasSubstr("color_transfer=iec61966-2-1"), testing::Not(HasSubstr("codec_type=audio"))));
    expect_pixel_near(decode_pixels(file), 44 * 64 + 60, {0x20, 0xc0, 0x40, 255});
  }
}

TEST_F(RenderAnimation, OnlyMp4PadsOddSizeAndDiscardsAlpha) {
  write_scene("scene.json", 2, R"("size": [63, 47], "background": "#ff000080",)");
  for (const std::string file : {"a.webm", "a.mov"}) {
    SCOPED_TRACE(file);
    expect_render_success({"scene.json", "-o", file});
    const std::string pixels = decode_pixels(file);
    EXPECT_EQ(pixels.size(), 3U * 63 * 47 * 4);
    expect_pixel_near(pixels, 44 * 63 + 50, {255, 0, 0, 128});
  }
  EXPECT_THAT(expect_render_success({"scene.json", "-o", "a.mp4"}), AllOf(HasSubstr("64x48"), HasSubstr("over black")));
  expect_pixel_near(decode_pixels("a.mp4"), 64 * 48 - 1, {128, 0, 0, 255});
}

TEST_F(RenderAnimation, EveryFormatSupportsOnePixelCanvas) {
  write_scene("scene.json", 1, R"("size": [1, 1], "background": "#ffffff",)");
  for (const std::string file : {"a.mp4", "a.webm", "a.mov", "a.gif", "a.apng"}) {
    SCOPED_TRACE(file);
    expect_render_success({"scene.json", "-o", file});
    expect_pixel_near(decode_pixels(file), 0, {255, 255, 255, 255});
  }
}

TEST_F(RenderAnimation, TransparentGifDisposesPreviousFrame) {
  directory.write_file("sprite.png", image::RgbaImage({16, 16}, {200, 100, 50, 255}));
  write_scene("scene.json", 1);
  expect_render_success({"scene.json", "-o", "a.gif"});
  const std::string pixels = decode_pixels("a.gif");
  ASSERT_EQ(pixels.size(), 2U * 48 * 32 * 4);
  expect_pixel_near(pixels, 10 * 48 + 8, {200, 100, 50, 255});
  EXPECT_EQ(pixels[4 * ((32 + 10) * 48 + 8) + 3], 0);
  expect_pixel_near(pixels, (32 + 18) * 48 + 38, {200, 100, 50, 255});
}

TEST_F(RenderAnimation, AudioClipsAreMixedAtTheirStartAndVolume) {
  write_tone("tone.wav", 0.5);
  write_scene("scene.json", 47, R"("size": [48, 32], "audio": [{"file": "tone.wav", "start": "0.25s"},
      {"file": "tone.wav", "start": 42, "volume": 0.5}],)");
  for (const std::string file : {"a.mp4", "a.webm", "a.mov"}) {
    SCOPED_TRACE(file);
    expect_render_success({"scene.json", "-o", file});
    const std::vector<float> samples = decode_audio(file);
    EXPECT_NEAR(samples.size(), 96'000, 1024);
    EXPECT_LT(compute_peak(samples, 0, 0.24), 0.01);
    EXPECT_NEAR(compute_peak(samples, 0.255, 0.27), 0.125, 0.02);
    EXPECT_LT(compute_peak(samples, 0.78, 1.74), 0.01);
    EXPECT_NEAR(compute_peak(samples, 1.8, 1.9), 0.0625, 0.01);
  }

  expect_render_success({"scene.json", "-o", "range.mov", "--frames", "12-23"});
  const std::vector<float> range_samples = decode_audio("range.mov");
  EXPECT_EQ(range_samples.size(), 24'000U);
  EXPECT_NEAR(compute_peak(range_samples, 0.24, 0.249), 0.125, 0.01);
  EXPECT_LT(compute_peak(range_samples, 0.252, 0.49), 0.001);
}

TEST_F(RenderAnimation, SharedSpeechIsMixedOnceAtItsStartFrame) {
  // Without a pause, a constant tone is classified as background noise.
  run_tool("ffmpeg", {"-f", "lavfi", "-i", "sine=440:r=22050:d=0.5,apad=pad_dur=0.25", "line.wav"});
  directory.write_file("scene.json", R"({"size": [16, 16], "last_frame": 47, "layers": [
      {"sprite": "sprite.png", "opacity": {"speech": [{"audio": "line.wav", "start": 6},
                                                   {"audio": "line.wav", "start": "1.25s", "volume": 0.5}]}},
      {"sprite": "sprite.png", "opacity": {"speech": {"audio": "line.wav", "start": 6}}}]})");
  expect_render_success({"scene.json", "-o", "a.mov"});

  const std::vector<float> samples = decode_audio("a.mov");
  EXPECT_LT(compute_peak(samples, 0, 0.249), 0.001);
  EXPECT_NEAR(compute_peak(samples, 0.251, 0.26), 0.125, 0.01);
  EXPECT_LT(compute_peak(samples, 0.752, 1.249), 0.001);
  EXPECT_NEAR(compute_peak(samples, 1.251, 1.26), 0.0625, 0.01);

  const std::string pixels = decode_pixels("a.mov");
  const auto get_alpha = [&](int frame) { return static_cast<std::uint8_t>(pixels.at(frame * 16 * 16 * 4 + 3)); };
  EXPECT_EQ(get_alpha(1), 0);
  EXPECT_GT(get_alpha(12), 64);
}

TEST_F(RenderAnimation, WavWithoutLengthIsAcceptedAndTruncatedWavIsRejected) {
  write_scene("scene.json", 11, R"("size": [48, 32], "audio": "tone.wav",)");
  write_tone("complete.wav", 0.25);
  directory.write_file("tone.wav", run_tool("ffmpeg", {"-i", "complete.wav", "-f", "wav", "-"}));
  expect_render_success({"scene.json", "-o", "a.mov"});
  EXPECT_NEAR(compute_peak(decode_audio("a.mov"), 0.24, 0.249), 0.125, 0.01);

  directory.write_file("tone.wav", read_text("complete.wav").substr(0, 5000));
  EXPECT_THAT(expect_render_failure({"scene.json", "-o", "b.mov"}),
              HasSubstr("tone.wav: corrupt audio: the audio data is truncated"));
}

TEST_F(RenderAnimation, ChangedAudioFailsVerify) {
  write_tone("tone.wav", 0.2);
  write_scene("scene.json", 5, R"("size": [48, 32], "audio": "tone.wav",)");
  expect_render_success({"scene.json", "-o", "a.mov"});
  expect_render_success({"scene.json", "-o", "a.mov", "--verify"});
  remove(directory / "tone.wav");
  write_tone("tone.wav", 0.1);
  EXPECT_EQ(run_render({"scene.json", "-o", "a.mov", "--verify"}).exit_status, 1);
}

TEST_F(RenderAnimation, CorruptFileFailsVerifyAndResumeRewritesIt) {
  for (const std::string file : {"a.apng", "a.gif", "a.mp4", "a.webm"}) {
    SCOPED_TRACE(file);
    expect_render_success({"scene.json", "-o", file});
    expect_render_success({"scene.json", "-o", file, "--verify"});
    std::string corrupt_bytes = read_text(file);
    corrupt_bytes[corrupt_bytes.size() / 2] ^= 1;
    directory.write_file(file, corrupt_bytes);

    EXPECT_EQ(run_render({"scene.json", "-o", file, "--verify"}).exit_status, 1);
    expect_render_success({"scene.json", "-o", file, "--resume"});
    EXPECT_TRUE(read_text(file) != corrupt_bytes);
  }
}

TEST_F(RenderAnimation, FileNamesAreNotParsedAsFfmpegOptionsOrProtocols) {
  write_tone("pipe:1 [a];.wav", 0.2);
  write_scene("scene.json", 5, R"("size": [48, 32], "audio": [{"file": "pipe:1 [a];.wav"}],)");
  expect_render_success({"scene.json", "--output=-y %d $HOME 'x'.mov"});
  expect_render_success({"scene.json", "-o", "pipe:2/a.gif"});
  EXPECT_THAT(probe_streams("-y %d $HOME 'x'.mov"), HasSubstr("codec_type=audio"));
  EXPECT_THAT(list_file_names("pipe:2"), ElementsAre("a.gif"));
}

}  // namespace
}  // namespace kadr::app
