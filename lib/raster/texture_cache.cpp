#include "raster/texture_cache.h"

#include <algorithm>
#include <cassert>
#include <utility>

namespace kadr::raster {

TextureCacheEntry::TextureCacheEntry(PixelSize size, Texture::Decoder decode, std::shared_ptr<TextureCache> cache)
    : decode_(std::move(decode)), cache_(std::move(cache)), byte_count_(TextureLevel::estimate_bytes(size)) {}

TextureCacheEntry::~TextureCacheEntry() {
  const std::scoped_lock lock(cache_->mutex_);
  if (!unpinned_position_) return;
  cache_->unpinned_entries_.erase(*unpinned_position_);
  cache_->total_bytes_ -= byte_count_;
}

std::shared_ptr<const Texture> TextureCacheEntry::pin_texture() {
  add_pin();
  const std::shared_ptr<void> pin(nullptr, [entry = shared_from_this()](void*) { entry->remove_pin(); });
  const std::scoped_lock lock(decode_mutex_);
  if (!texture_) {
    texture_ = std::make_unique<const Texture>(decode_());
    coverage_ = Coverage{texture_->get_content_bounds(), texture_->is_opaque()};
  }
  return {pin, texture_.get()};
}

TextureCacheEntry::Coverage TextureCacheEntry::get_coverage() {
  if (const std::scoped_lock lock(decode_mutex_); coverage_) return *coverage_;
  const std::shared_ptr<const Texture> texture = pin_texture();
  return {texture->get_content_bounds(), texture->is_opaque()};
}

void TextureCacheEntry::add_pin() {
  TextureCache& cache = *cache_;
  const std::scoped_lock lock(cache.mutex_);
  if (pin_count_++ > 0) return;
  cache.pinned_bytes_ += byte_count_;
  cache.peak_pinned_bytes_ = std::max(cache.peak_pinned_bytes_, cache.pinned_bytes_);
  if (unpinned_position_) {
    cache.unpinned_entries_.erase(*unpinned_position_);
    unpinned_position_.reset();
    return;
  }
  // A cache miss. Evicting before decoding lets the allocator reuse the memory.
  cache.total_bytes_ += byte_count_;
  while (cache.total_bytes_ > cache.budget_bytes_ + cache.peak_pinned_bytes_) {
    assert(!cache.unpinned_entries_.empty());
    TextureCacheEntry& oldest = *cache.unpinned_entries_.front();
    cache.unpinned_entries_.pop_front();
    cache.total_bytes_ -= oldest.byte_count_;
    oldest.unpinned_position_.reset();
    oldest.texture_.reset();
  }
}

void TextureCacheEntry::remove_pin() {
  TextureCache& cache = *cache_;
  const std::scoped_lock lock(cache.mutex_);
  if (--pin_count_ > 0) return;
  cache.pinned_bytes_ -= byte_count_;
  cache.total_bytes_ -= byte_count_;
  if (!texture_) return;  // The decoder threw.
  // Drawing may have added mip levels.
  byte_count_ = texture_->count_bytes();
  cache.total_bytes_ += byte_count_;
  unpinned_position_ = cache.unpinned_entries_.insert(cache.unpinned_entries_.end(), this);
}

}  // namespace kadr::raster
