#include "assets/asset_cache.h"

#include <algorithm>
#include <vector>

namespace kadr::assets {

AssetCache::Entry AssetCache::get_or_create_entry(const Key& key, const std::function<Entry()>& create) {
  std::unique_lock lock(mutex_);
  auto iterator = entries_.find(key);
  if (iterator == entries_.end()) {
    lock.unlock();
    Entry new_entry = create();
    lock.lock();
    iterator = entries_.try_emplace(key, std::move(new_entry)).first;
  }
  iterator->second.last_access = ++access_count_;
  return iterator->second;
}

void AssetCache::evict_unused() {
  constexpr std::size_t kMaxUnusedPixelCost = std::size_t{8} << 20;
  const std::lock_guard lock(mutex_);
  std::vector<decltype(entries_)::iterator> unused_entries;
  for (auto entry = entries_.begin(); entry != entries_.end(); ++entry) {
    if (entry->second.value.use_count() == 1) unused_entries.push_back(entry);
  }
  std::ranges::sort(unused_entries, std::greater{}, [](auto entry) { return entry->second.last_access; });
  std::size_t total_cost = 0;
  for (const auto entry : unused_entries) {
    total_cost += entry->second.pixel_cost;
    if (total_cost > kMaxUnusedPixelCost) entries_.erase(entry);
  }
}

}  // namespace kadr::assets
