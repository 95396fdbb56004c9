#pragma once

#include <array>
#include <functional>
#include <mutex>
#include <unordered_map>

#include "core/bytes.h"
#include "scene/scene.h"

namespace kadr::output {

/// Caches the files of recurring frames, such as those of a cycle or of lip sync, by draw list hash. Thread-safe.
class EncodedFrameCache {
 public:
  static constexpr std::size_t kDefaultBudgetBytes = std::size_t{64} << 20;

  /// Nothing is evicted: insertion stops when the files total `budget_bytes`.
  explicit EncodedFrameCache(const scene::Scene& scene, std::size_t budget_bytes = kDefaultBudgetBytes)
      : scene_(scene), free_bytes_(budget_bytes) {}

  /// The cached file for equal draws, or else the result of `encode_frame`. `draws` belong to `frame`.
  ByteSpan get_or_encode_file(int frame, const raster::DrawList& draws, const std::function<ByteSpan()>& encode_frame);

 private:
  struct Occurrence {
    std::size_t hash = 0;
    int frame = 0;
  };
  struct Entry {
    int frame;  ///< Its draws are rebuilt for comparison, because they can be larger than the file.
    Bytes file;
  };

  const scene::Scene& scene_;
  std::mutex mutex_;
  std::array<Occurrence, 4093> first_occurrences_{};  ///< Direct-mapped by hash.
  std::unordered_map<std::size_t, Entry> entries_;
  std::size_t free_bytes_;
};

}  // namespace kadr::output
