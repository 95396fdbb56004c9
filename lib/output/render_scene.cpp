#include "output/render_scene.h"

#include <chrono>
#include <format>
#include <ranges>

#include "core/error.h"
#include "encode/video_fingerprint.h"
#include "output/origin_file.h"
#include "output/output_job.h"
#include "output/png_output.h"
#include "output/sequence_lock.h"

namespace kadr::output {
namespace {

void require_storable_frame_count(const OutputJob& job) {
  if (job.destination.animation_format != nullptr || job.frames.get_frame_count() <= 1) return;
  throw Error({.file = job.destination.get_path(),
               .message = std::format("a still image cannot store {} frames", job.frames.get_frame_count()),
               .fix = "select one with --frames, or write a directory, a pattern such as name_####.png, or an .apng"});
}

bool is_single_file_up_to_date(const OutputJob& job) {
  if (job.destination.animation_format != nullptr) return is_animation_up_to_date(job);
  return is_frame_up_to_date(job.destination.get_path(), job.make_frame_metadata(job.frames.first));
}

/// Whether `file`, which embeds `metadata`, is named after its frame number and is part of a sequence.
bool is_sequence_frame(const std::filesystem::path& file, const image::PngMetadata& metadata) {
  const std::string name = file.filename();
  const std::string number = std::to_string(metadata.frame);
  std::size_t start = name.rfind(number);
  if (metadata.kind != image::PngKind::frame || start == std::string::npos) return false;
  const std::size_t end = start + number.size();
  start = name.substr(0, start).find_last_not_of('0') + 1;
  return has_adjacent_frame(file.parent_path(),
                            {name.substr(0, start), static_cast<int>(end - start), name.substr(end)}, metadata);
}

/// Writes a still image or an animation file.
FrameCounts write_single_file(const OutputJob& job) {
  require_storable_frame_count(job);
  const std::filesystem::path file = job.destination.get_path();
  require_writable_file(job);
  io::ensure_directory(file.parent_path());
  if (job.options.resume && is_single_file_up_to_date(job)) return {.kept_count = job.frames.get_frame_count()};
  if (job.destination.animation_format != nullptr) {
    write_animation(job);
  } else {
    const auto locks = SequenceLock::join_existing_locks(job.destination.directory, job.destination.file_name,
                                                         job.png_source.get_fingerprint(), job.directory_cache);
    PngFrameSource::Context context;
    write_frame(file, job.png_source.encode_png(job.frames.first, context), job.make_frame_metadata(job.frames.first),
                io::ReplaceMode::rename);
  }
  return {.written_count = job.frames.get_frame_count()};
}

std::vector<int> find_invalid_frames(const OutputJob& job) {
  if (job.destination.kind == OutputKind::image_sequence) return find_invalid_sequence_frames(job);
  require_storable_frame_count(job);
  if (is_single_file_up_to_date(job)) return {};
  return {std::from_range, std::views::iota(job.frames.first, job.frames.last + 1)};
}

}  // namespace

void require_writable_file(const OutputJob& job) {
  job.policy.require_writable(job.destination.get_path(), [&](const std::filesystem::path& file) {
    const auto metadata = image::read_png_metadata(file);
    if (!metadata) return encode::has_video_fingerprint(file);
    if (metadata->frame != job.frames.first && is_sequence_frame(file, *metadata)) {
      throw Error({.file = job.destination.get_path(),
                   .message = std::format("this is frame {} of a sequence, and frame {} would overwrite it",
                                          metadata->frame, job.frames.first),
                   .fix = "choose another output path, or pass --force to overwrite it"});
    }
    return make_png_recognizer(image::PngKind::frame)(file);
  });
}

SceneResult render_scene(const scene::Scene& scene, const Destination& destination, const RenderOptions& options,
                         const io::OverwritePolicy& policy, DirectoryCache& directory_cache) {
  const auto start_time = std::chrono::steady_clock::now();
  const OutputJob job{scene, destination, options, policy, directory_cache};
  SceneResult result{.output_path = destination.get_path(), .frames = job.frames, .notes = scene.notes};
  if (options.verify) {
    result.invalid_frames = find_invalid_frames(job);
    if (const auto file = find_invalid_origin_file(job)) result.invalid_files = {*file};
  } else if (destination.kind == OutputKind::raw_stream) {
    write_raw_frames(job);
    result.frame_counts.written_count = job.frames.get_frame_count();
  } else {
    require_writable_origin_file(job);
    std::optional<SequenceLock> lock;  // Also guards the origin file.
    if (destination.kind == OutputKind::image_sequence) {
      io::ensure_directory(destination.directory);
      lock.emplace(destination.directory, destination.pattern, job.png_source.get_fingerprint());
    }
    result.frame_counts = lock ? write_image_sequence(job) : write_single_file(job);
    if (auto note = update_origin_file(job)) result.notes.push_back(std::move(*note));
    if (destination.animation_format != nullptr)
      result.notes.append_range(destination.animation_format->get_warnings(scene.size, scene.fps, scene.is_opaque));
  }
  result.elapsed_seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - start_time).count();
  return result;
}

}  // namespace kadr::output
