#pragma once

#include <string>
#include <vector>

#include "core/limits.h"
#include "load/load_scene.h"
#include "load/timebase.h"
#include "load/values.h"

namespace kadr::load {

struct LoadCaches;

/// The state that the readers of one scene share.
struct LoadContext {
  const LoadOptions& options;
  AssetLoader& assets;
  LoadCaches& caches;
  Timebase timebase;  ///< The scene's. Each clip has a separate one.
  std::vector<scene::AudioClip> audio_clips;
  std::vector<scene::SpeechLineInfo> speech_lines;
  std::vector<std::string> notes;  ///< For `Scene::notes`.
  std::size_t generated_item_count = 0;
  std::size_t posed_item_count = 0;  ///< The bones and parts of all skeleton layers.

  /// Counts the vertices or cels that `field` expands to, and throws if the scene's total exceeds the limit.
  void count_generated_items(const JsonField& field, std::size_t count) {
    check_limit(field, generated_item_count += count, limits::kMaxGeneratedItemCount,
                "generated vertices and cels in the scene");
  }
};

}  // namespace kadr::load
