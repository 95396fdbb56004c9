#pragma once

#include <map>
#include <mutex>

#include "core/time.h"
#include "scene/scene.h"

namespace kadr::render {

/// Partitions a scene's frames into shots. A cut is a frame at which static draws that cover at least a quarter of the
/// canvas appear or disappear. A missed cut costs time, but changes no pixel.
///
/// The partition is a binary tree that depends only on the scene. Its nodes are split on demand, so one query
/// evaluates a polylogarithmic number of frames. Thread-safe.
class ShotDetector {
 public:
  /// `scene` must outlive the detector.
  explicit ShotDetector(const scene::Scene& scene)
      : scene_(scene), nodes_{{0, Node{.last_frame = scene.get_frame_count() - 1}}} {}

  /// The frames of the shot that contains `frame`.
  FrameRange find_shot_range(int frame);

 private:
  struct Node {
    int last_frame = 0;
    bool is_shot = false;  ///< The node has been searched, and no cut was found.
  };

  const scene::Scene& scene_;
  std::mutex mutex_;
  std::map<int, Node> nodes_;  ///< The current leaves, by first frame.
};

}  // namespace kadr::render
