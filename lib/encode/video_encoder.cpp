#include <format>
#include <optional>
#include <utility>

#include "core/error.h"
#include "core/parallel.h"
#include "encode/animation_format.h"
#include "encode/ffmpeg_process.h"
#include "encode/raw_encoder.h"
#include "encode/video_fingerprint.h"

namespace kadr::encode {
namespace {

/// Runs one ffmpeg process per pass, with the raw frames as its input 0.
class FfmpegEncoder : public RawEncoder {
 public:
  FfmpegEncoder(const EncoderSettings& settings, io::AtomicFileWriter& file, VideoContainer container)
      : RawEncoder(settings, [this](ByteSpan frame) { process_->write_input(frame); }),
        file_(file),
        container_(container) {}

  /// ffmpeg may read any of `shared_files`, and writes the last.
  void start_process(const FfmpegArguments& output_arguments, const SharedFiles& shared_files) {
    const auto [width, height] = get_settings().limits.compute_encoded_size(get_settings().size);
    FfmpegArguments arguments{"-f", "rawvideo", "-pixel_format", "rgba"};
    arguments.insert(arguments.end(), {"-video_size", std::format("{}x{}", width, height)});
    arguments.insert(arguments.end(), {"-framerate", get_settings().fps.format_rate(), "-i", "pipe:0"});
    arguments.append_range(output_arguments);
    arguments.insert(arguments.end(),
                     {"-threads", std::to_string(get_thread_count()), format_ffmpeg_url(*shared_files.back())});
    process_.emplace(arguments, shared_files, file_.get_final_path());
  }

  void finish_pass() override {
    process_->finish_input();
    if (is_empty(file_.get_temporary_path()))
      throw Error({.file = file_.get_final_path(), .message = "ffmpeg wrote an empty file"});
    append_video_fingerprint(file_, container_, get_settings().fingerprint);
  }

 protected:
  io::AtomicFileWriter& file_;
  VideoContainer container_;
  std::optional<FfmpegProcess> process_;
};

/// Generates the palette in a first pass: in a single pass, ffmpeg would buffer every frame.
class GifEncoder final : public FfmpegEncoder {
 public:
  GifEncoder(const EncoderSettings& settings, io::AtomicFileWriter& file)
      : FfmpegEncoder(settings, file, VideoContainer::gif), palette_file_(file.get_final_path().string() + ".palette") {
    start_process({"-vf", "palettegen", "-f", "rawvideo", "-pix_fmt", "rgba"}, {&palette_file_});
  }

  int get_pass_count() const override { return 2; }

  void finish_pass() override {
    if (std::exchange(has_palette_, true)) return FfmpegEncoder::finish_pass();
    process_->finish_input();
    const FormatLimits& limits = get_settings().limits;
    // Ordered dither is constant where the image is, so only the changed rectangle needs quantizing.
    const std::string filter_graph =
        std::format("[0:v]{}[frames];[frames][1:v]paletteuse=dither=bayer:bayer_scale=5:diff_mode=rectangle",
                    limits.exceeds_max_fps(get_settings().fps) ? std::format("fps={}", limits.max_fps) : "null");
    start_process({"-f", "rawvideo", "-pixel_format", "rgba", "-video_size", "16x16", "-i",
                   format_ffmpeg_url(palette_file_), "-filter_complex", filter_graph, "-f", "gif"},
                  {&palette_file_, &file_});
  }

 private:
  io::AtomicFileWriter palette_file_;
  bool has_palette_ = false;
};

std::unique_ptr<AnimationEncoder> create_video_encoder(const EncoderSettings& settings, io::AtomicFileWriter& file,
                                                       VideoContainer container, std::string_view pixel_format,
                                                       const FfmpegArguments& video_arguments,
                                                       const FfmpegArguments& audio_arguments) {
  FfmpegArguments arguments = settings.audio.input_arguments;
  if (!settings.audio.filter_graph.empty()) {
    arguments.insert(arguments.end(),
                     {"-filter_complex", settings.audio.filter_graph, "-map", "0:v", "-map", "[audio]"});
    arguments.append_range(audio_arguments);
  }
  // By default ffmpeg converts with BT.601 and writes no colour tags, whereas players assume BT.709.
  const std::string filters = std::format(
      "scale=out_color_matrix=bt709:out_range=tv:flags=bicubic+accurate_rnd,format={},"
      "setparams=colorspace=bt709:range=tv:color_primaries=bt709:color_trc=iec61966-2-1",
      pixel_format);
  arguments.insert(arguments.end(), {"-vf", filters, "-map_metadata", "-1", "-map_chapters", "-1"});
  arguments.append_range(video_arguments);

  auto encoder = std::make_unique<FfmpegEncoder>(settings, file, container);
  encoder->start_process(arguments, {&file});
  return encoder;
}

}  // namespace

std::unique_ptr<AnimationEncoder> create_mp4_encoder(const EncoderSettings& settings, io::AtomicFileWriter& file) {
  return create_video_encoder(
      settings, file, VideoContainer::iso_media, "yuv420p",
      {"-f", "mp4", "-movflags", "+faststart+write_colr", "-c:v", "libx264", "-preset", "fast", "-crf", "18"},
      {"-c:a", "aac", "-b:a", "192k"});
}

std::unique_ptr<AnimationEncoder> create_webm_encoder(const EncoderSettings& settings, io::AtomicFileWriter& file) {
  return create_video_encoder(
      settings, file, VideoContainer::matroska, settings.is_opaque ? "yuv420p" : "yuva420p",
      {"-f", "webm", "-c:v", "libvpx-vp9", "-crf", "24", "-b:v", "0", "-cpu-used", "4", "-row-mt", "1"},
      {"-c:a", "libopus", "-b:a", "160k"});
}

std::unique_ptr<AnimationEncoder> create_mov_encoder(const EncoderSettings& settings, io::AtomicFileWriter& file) {
  return create_video_encoder(
      settings, file, VideoContainer::iso_media, settings.is_opaque ? "yuv444p10le" : "yuva444p10le",
      {"-f", "mov", "-movflags", "+write_colr", "-c:v", "prores_ks", "-profile:v", "4444", "-qscale:v", "4"},
      {"-c:a", "pcm_s16le"});
}

std::unique_ptr<AnimationEncoder> create_gif_encoder(const EncoderSettings& settings, io::AtomicFileWriter& file) {
  return std::make_unique<GifEncoder>(settings, file);
}

}  // namespace kadr::encode
