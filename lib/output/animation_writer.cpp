#include <cassert>
#include <optional>
#include <string>
#include <utility>

#include "core/error.h"
#include "encode/raw_encoder.h"
#include "image/png_chunks.h"
#include "io/files.h"
#include "output/audio_mix.h"
#include "output/output_job.h"
#include "render/schedule.h"

// Connects the renderer to an `AnimationEncoder`: frames are encoded on all threads and written in order.

namespace kadr::output {
namespace {

class SceneFrameReader final : public encode::FrameReader {
 public:
  SceneFrameReader(const OutputJob& job, PngFrameSource::Context& context) : job_(job), context_(context) {}

  image::Region compute_damage(int index) override {
    if (index == 0) return {job_.scene.size, PixelRect::from_size(job_.scene.size)};
    return job_.renderer.compute_damage(get_frame(index - 1), get_frame(index), context_.render);
  }

  void read_region(int index, const image::Region& region, image::ImageView output) override {
    job_.renderer.render_region(get_frame(index), region, context_.render, output);
  }

  ByteSpan read_png_data(int index) override {
    return image::find_first_image_data(job_.png_source.encode_png(get_frame(index), context_));
  }

 private:
  int get_frame(int index) const {
    assert(index >= 0 && index < job_.frames.get_frame_count());
    return job_.frames.first + index;
  }

  const OutputJob& job_;
  PngFrameSource::Context& context_;
};

void run_encoder(encode::AnimationEncoder& encoder, const OutputJob& job) {
  for (int pass = 0; pass < encoder.get_pass_count(); ++pass) {
    const ProgressScope progress = job.begin_progress();
    render::process_frames_in_order<PngFrameSource::Context>(
        job.frames, job.scene.size.get_area() * sizeof(Rgba),
        [&](int frame, PngFrameSource::Context& context) {
          SceneFrameReader reader(job, context);
          return encoder.encode_frame(frame - job.frames.first, reader);
        },
        [&](encode::Packet& packet) {
          encoder.write_packet(std::move(packet));
          progress.count_frame();
        });
    encoder.finish_pass();
  }
}

encode::EncoderSettings make_encoder_settings(const OutputJob& job) {
  return {.size = job.scene.size,
          .fps = job.scene.fps,
          .frame_count = job.frames.get_frame_count(),
          .is_opaque = job.scene.is_opaque,
          .minimize_size = job.options.compression == Compression::small};
}

/// Unlike a frame's fingerprint, it includes the frame range.
Fingerprint compute_animation_fingerprint(const OutputJob& job) {
  Fingerprint fingerprint = job.png_source.get_fingerprint()
                                .combine_with(std::to_string(job.frames.first))
                                .combine_with(std::to_string(job.frames.last));
  if (!job.destination.animation_format->hashes_audio) return fingerprint;
  for (const scene::AudioClip& clip : job.scene.audio) fingerprint = fingerprint.combine_with(io::read_file(clip.file));
  return fingerprint;
}

}  // namespace

void write_animation(const OutputJob& job) {
  const encode::AnimationFormat& format = *job.destination.animation_format;
  encode::EncoderSettings settings = make_encoder_settings(job);
  settings.limits = format.limits;
  settings.fingerprint = compute_animation_fingerprint(job);
  io::AtomicFileWriter writer(job.destination.get_path());
  std::optional<io::AtomicFileWriter> sample_file;
  if (format.supports_audio && !job.scene.audio.empty())
    settings.audio =
        build_audio_mix(job.scene, job.frames, sample_file.emplace(writer.get_final_path().string() + ".audio"));
  run_encoder(*format.create_encoder(settings, writer), job);
  require_writable_file(job);  // The file may have been created or edited during the render.
  writer.commit_file();
}

bool is_animation_up_to_date(const OutputJob& job) {
  const std::filesystem::path file = job.destination.get_path();
  return io::is_regular_file_nofollow(file) &&
         job.destination.animation_format->is_up_to_date(file, compute_animation_fingerprint(job));
}

void write_raw_frames(const OutputJob& job) {
  const int descriptor = job.options.stream_descriptor;
  assert(descriptor >= 0);
  encode::RawEncoder encoder(make_encoder_settings(job), [&](ByteSpan frame) {
    if (!io::write_all_bytes(descriptor, frame)) throw make_system_error("standard output", "write");
  });
  run_encoder(encoder, job);
}

}  // namespace kadr::output
