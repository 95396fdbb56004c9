#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <typeindex>
#include <utility>

#include "core/fingerprint.h"
#include "raster/texture_cache.h"

namespace kadr::assets {

/// A thread-safe LRU cache of decoded assets, shared by the scenes of a batch. Each `cache_key` is a fingerprint of
/// the asset's inputs, so a modified file never hits a stale entry.
class AssetCache {
 public:
  /// On a miss, constructs the value from the result of `compute`. No lock is held meanwhile, so it may use other
  /// threads.
  template <typename Value>
  std::shared_ptr<const Value> get_or_create(const Fingerprint& cache_key, const auto& compute) {
    const auto create_entry = [&] {
      const auto value = std::make_shared<const Value>(compute());
      Entry entry{value};
      if constexpr (requires { value->get_size(); }) entry.pixel_cost = value->get_size().get_area();
      return entry;
    };
    return std::static_pointer_cast<const Value>(get_or_create_entry({cache_key, typeid(Value)}, create_entry).value);
  }

  /// For an expensive result without pixels, such as speech recognition. Concurrent callers wait for one `compute`.
  template <typename Compute, typename Result = std::invoke_result_t<Compute>>
  std::shared_ptr<const Result> get_or_compute_result(const Fingerprint& cache_key, const Compute& compute) {
    struct Slot {
      mutable std::shared_ptr<const Result> result;
      mutable std::mutex mutex;
    };
    const auto slot = get_or_create<Slot>(cache_key, [] { return nullptr; });
    const std::lock_guard lock(slot->mutex);
    if (!slot->result) slot->result = std::make_shared<const Result>(compute());
    return slot->result;
  }

  /// The cache of all deferred textures, whose budget the scenes of a batch share.
  const std::shared_ptr<raster::TextureCache>& get_texture_cache() const { return texture_cache_; }

  /// Evicts unreferenced entries, least recently used first, until they total at most 8 megapixels.
  void evict_unused();

 private:
  using Key = std::pair<Fingerprint, std::type_index>;

  struct Entry {
    std::shared_ptr<const void> value;  ///< Has the type in its `Key`.
    std::size_t pixel_cost = 10'000;    ///< The default is for a value without pixels.
    std::uint64_t last_access = 0;
  };

  Entry get_or_create_entry(const Key& key, const std::function<Entry()>& create);

  std::mutex mutex_;
  std::map<Key, Entry> entries_;
  std::uint64_t access_count_ = 0;
  std::shared_ptr<raster::TextureCache> texture_cache_ = std::make_shared<raster::TextureCache>();
};

}  // namespace kadr::assets
