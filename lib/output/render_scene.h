#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "core/progress.h"
#include "io/overwrite_policy.h"
#include "output/compression.h"
#include "output/destination.h"
#include "output/directory_cache.h"
#include "render/schedule.h"
#include "scene/scene.h"

namespace kadr::output {

struct RenderOptions {
  std::optional<FrameRange> frames;
  render::Shard shard;
  Compression compression = Compression::fast;
  bool resume = false;         ///< Keep the files that are up to date.
  bool verify = false;         ///< Write nothing; report what is missing, corrupt or out of date.
  int stream_descriptor = -1;  ///< Receives the frames of `OutputKind::raw_stream`.
  ProgressObserver* progress = nullptr;
};

struct FrameCounts {
  int written_count = 0;
  int kept_count = 0;     ///< Frames that were up to date.
  int removed_count = 0;  ///< Stale frames: those of the sequence that are numbered past the scene's end.
};

/// The result of rendering or verifying one scene.
struct SceneResult {
  std::filesystem::path output_path;
  FrameRange frames;
  FrameCounts frame_counts;
  std::vector<int> invalid_frames;                   ///< The frames that failed verification, in ascending order.
  std::vector<std::filesystem::path> invalid_files;  ///< The other files that failed verification.
  std::vector<std::string> notes;
  double elapsed_seconds = 0;

  bool is_valid() const { return invalid_frames.empty() && invalid_files.empty(); }
};

/// Renders or verifies `scene` at `destination`. If `policy` protects an output file, throws before writing any.
SceneResult render_scene(const scene::Scene& scene, const Destination& destination, const RenderOptions& options,
                         const io::OverwritePolicy& policy, DirectoryCache& directory_cache);

}  // namespace kadr::output
