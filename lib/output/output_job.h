#pragma once

#include <vector>

#include "image/png_chunks.h"
#include "output/png_frame_source.h"
#include "output/render_scene.h"

namespace kadr::output {

/// The arguments of one `render_scene` call, and the objects that produce its frames.
struct OutputJob {
  const scene::Scene& scene;
  const Destination& destination;
  const RenderOptions& options;
  const io::OverwritePolicy& policy;
  DirectoryCache& directory_cache;
  FrameRange frames = options.shard.select_range(render::select_frames(scene, options.frames));
  render::Renderer renderer{scene};
  PngFrameSource png_source{renderer, options.compression};

  /// In a sequence, only the run that completes it handles stale files: never a partial render or an earlier shard.
  bool handles_stale_files() const {
    return destination.kind != OutputKind::image_sequence || (!options.frames && options.shard.is_last());
  }
  image::PngMetadata make_frame_metadata(int frame) const {
    return {png_source.get_fingerprint(), image::PngKind::frame, frame, scene.is_baked()};
  }
  ProgressScope begin_progress() const { return {options.progress, scene.name, frames.get_frame_count()}; }
};

/// Writes numbered PNG files, concurrently with any processes that write the same scene. The caller holds the
/// `SequenceLock`. If the policy protects a file, throws before changing any.
FrameCounts write_image_sequence(const OutputJob& job);
/// The missing, corrupt, out-of-date and stale frames, in ascending order.
std::vector<int> find_invalid_sequence_frames(const OutputJob& job);

/// Throws if the policy protects an existing file at the path of the job's still image or animation.
void require_writable_file(const OutputJob& job);

/// Replaces the animation file atomically.
void write_animation(const OutputJob& job);
/// Whether the destination is an intact result of `write_animation` for this job.
bool is_animation_up_to_date(const OutputJob& job);

/// Writes the frames to `options.stream_descriptor` as straight RGBA, without a header.
void write_raw_frames(const OutputJob& job);

}  // namespace kadr::output
