#include "output/audio_mix.h"

#include <cmath>
#include <cstdint>
#include <format>
#include <utility>
#include <vector>

#include "encode/ffmpeg_process.h"
#include "speech/decoding/decoders.h"

namespace kadr::output {
namespace {

constexpr int kMixSampleRate = 48'000;

/// Excludes playlists, which could reference other files or URLs.
constexpr const char* kAllowedDemuxers = "aac,aiff,au,caf,flac,matroska,mov,mp3,ogg,w64,wav";

/// ffmpeg's default upmix attenuates a mono source by 3 dB.
constexpr std::string_view kStereoFilter = "pan=stereo|FL<FL+FC+BL+SL|FR<FR+FC+BR+SR";

std::int64_t convert_to_samples(double seconds) { return std::llround(seconds * kMixSampleRate); }

/// Delays a clip to `start_sample`, which is relative to the first frame, or trims it if that is negative.
std::string format_offset_filter(std::int64_t start_sample) {
  if (start_sample >= 0) return std::format("adelay={}S:all=1", start_sample);
  return std::format("atrim=start_sample={}", -start_sample);
}

/// One input of ffmpeg.
struct AudioInput {
  double start_seconds = 0;  ///< Relative to the start of the clip.
  encode::FfmpegArguments arguments;
};

/// Decodes the interval of `file` from `min_seconds` to `max_seconds` into `sample_file`, because ffmpeg mishandles
/// concatenated streams, trailing tags and truncation. Returns one input for each run of samples with one format.
std::vector<AudioInput> decode_clip(const std::filesystem::path& file, double min_seconds, double max_seconds,
                                    io::AtomicFileWriter& sample_file) {
  const AudioInput original_file{0, {"-format_whitelist", kAllowedDemuxers, "-i", encode::format_ffmpeg_url(file)}};
  const std::filesystem::path& sample_path = sample_file.get_temporary_path();
  std::vector<AudioInput> inputs;
  std::uintmax_t run_begin = 0;
  std::uintmax_t run_end = file_size(sample_path);
  std::pair<int, int> run_format;
  double seconds = 0;
  bool is_surround = false;  // Only ffmpeg knows the channel layout.
  try {
    for (const auto [samples, sample_rate, channel_count] : speech::decode_audio_file(file)) {
      throw_if_interrupted();
      if (seconds > max_seconds) break;
      is_surround = is_surround || channel_count > 2;
      if (is_surround && samples.empty() && seconds > 0) {
        throw Error({.file = file,
                     .message = "concatenated streams with more than 2 channels are not supported",
                     .fix = R"(list each stream as a clip in "audio")"});
      }
      if (samples.empty()) continue;
      const double start_seconds = seconds;
      seconds += static_cast<double>(samples.size()) / channel_count / sample_rate;
      if (is_surround || seconds < min_seconds) continue;
      if (std::exchange(run_format, {sample_rate, channel_count}) != std::pair(sample_rate, channel_count)) {
        run_begin = run_end;
        inputs.push_back(
            {start_seconds,
             {"-f", "f32le", "-ar", std::to_string(sample_rate), "-ac", std::to_string(channel_count), "-i", ""}});
      }
      sample_file.write_bytes({reinterpret_cast<const std::uint8_t*>(samples.data()), samples.size_bytes()});
      run_end += samples.size_bytes();
      inputs.back().arguments.back() =
          std::format("subfile,,start,{},end,{},,:{}", run_begin, run_end, encode::format_ffmpeg_url(sample_path));
    }
  } catch (const speech::AudioFormatError&) {
    if (seconds > 0) throw;
    return {original_file};
  }
  return is_surround ? std::vector{original_file} : inputs;
}

}  // namespace

encode::AudioMix build_audio_mix(const scene::Scene& scene, FrameRange frames, io::AtomicFileWriter& sample_file) {
  constexpr double kMarginSeconds = 0.1;  // Exceeds the length of the resampling filter.
  const double duration_seconds = scene.fps.convert_to_seconds(frames.get_frame_count());
  const std::int64_t sample_count = convert_to_samples(duration_seconds);

  encode::AudioMix mix;
  int clip_count = 0;
  std::string clip_labels;
  for (const scene::AudioClip& clip : scene.audio) {
    const double skipped_seconds = scene.fps.convert_to_seconds(frames.first) - clip.start_seconds;
    for (const AudioInput& input : decode_clip(clip.file, skipped_seconds - kMarginSeconds,
                                               skipped_seconds + duration_seconds + kMarginSeconds, sample_file)) {
      const std::int64_t start_sample = convert_to_samples(input.start_seconds - skipped_seconds);
      if (start_sample >= sample_count) continue;
      ++clip_count;
      mix.input_arguments.append_range(input.arguments);
      mix.filter_graph += std::format("[{0}:a:0]aresample={1},{2},volume={3},{4},asetpts=N/SR/TB[clip{0}];", clip_count,
                                      kMixSampleRate, kStereoFilter, clip.volume, format_offset_filter(start_sample));
      clip_labels += std::format("[clip{}]", clip_count);
    }
  }
  // A silent first input fixes the duration, whether the clips are shorter or longer.
  mix.filter_graph += std::format(
      "anullsrc=r={}:cl=stereo,atrim=end_sample={}[silence];"
      "[silence]{}amix=inputs={}:duration=first:normalize=0[audio]",
      kMixSampleRate, sample_count, clip_labels, clip_count + 1);
  return mix;
}

}  // namespace kadr::output
