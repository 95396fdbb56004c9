#pragma once

#include <cstddef>
#include <functional>
#include <list>
#include <memory>
#include <mutex>
#include <optional>

#include "raster/texture.h"

namespace kadr::raster {

/// An LRU cache of the texels of deferred textures. Thread-safe.
/// Its capacity is `budget_bytes` plus the peak size of the textures that were pinned simultaneously, so a
/// frame's working set is not evicted by that frame, however large it is.
class TextureCache {
 public:
  static constexpr std::size_t kDefaultBudgetBytes = std::size_t{32} << 20;

  explicit TextureCache(std::size_t budget_bytes = kDefaultBudgetBytes) : budget_bytes_(budget_bytes) {}

 private:
  friend class TextureCacheEntry;

  std::mutex mutex_;
  std::list<TextureCacheEntry*> unpinned_entries_;  ///< Least recently used first.
  std::size_t budget_bytes_;
  std::size_t total_bytes_ = 0;
  std::size_t pinned_bytes_ = 0;
  std::size_t peak_pinned_bytes_ = 0;
};

/// The decoder and the cached texels of one deferred texture.
class TextureCacheEntry : public std::enable_shared_from_this<TextureCacheEntry> {
 public:
  TextureCacheEntry(PixelSize size, Texture::Decoder decode, std::shared_ptr<TextureCache> cache);
  TextureCacheEntry(const TextureCacheEntry&) = delete;
  TextureCacheEntry& operator=(const TextureCacheEntry&) = delete;
  ~TextureCacheEntry();

  /// The resident texture, which is not evicted while the pointer exists. Concurrent calls decode it once.
  std::shared_ptr<const Texture> pin_texture();

  /// The properties that remain available after eviction.
  struct Coverage {
    PixelRect content_bounds;
    bool is_opaque = false;
  };
  Coverage get_coverage();

 private:
  void add_pin();
  void remove_pin();

  Texture::Decoder decode_;
  std::shared_ptr<TextureCache> cache_;

  // Guarded by the cache's mutex.
  std::size_t pin_count_ = 0;
  std::size_t byte_count_;
  std::optional<std::list<TextureCacheEntry*>::iterator> unpinned_position_;

  std::mutex decode_mutex_;
  /// Created under `decode_mutex_` while pinned, and evicted under the cache's mutex while unpinned.
  std::unique_ptr<const Texture> texture_;
  std::optional<Coverage> coverage_;  ///< Guarded by `decode_mutex_`.
};

}  // namespace kadr::raster
