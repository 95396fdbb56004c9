#include "output/encoded_frame_cache.h"

#include <cstdlib>

#include "raster/draw_hash.h"
#include "render/schedule.h"

namespace kadr::output {

ByteSpan EncodedFrameCache::get_or_encode_file(int frame, const raster::DrawList& draws,
                                               const std::function<ByteSpan()>& encode_frame) {
  const std::size_t hash = raster::compute_hash(draws);
  std::unique_lock lock(mutex_);
  const auto position = entries_.find(hash);
  const Entry* entry = position != entries_.end() ? &position->second : nullptr;
  lock.unlock();
  if (entry != nullptr && scene::build_draw_list(scene_, entry->frame) == draws) return entry->file;
  const ByteSpan file = encode_frame();

  lock.lock();
  Occurrence& first_occurrence = first_occurrences_[hash % first_occurrences_.size()];
  if (first_occurrence.hash != hash) first_occurrence = {hash, frame};
  // Most frames never recur, so a file is inserted only on recurrence. A hold within one chunk does not count.
  const bool is_recurrence = std::abs(frame - first_occurrence.frame) >= render::kFramesPerChunk;
  if (is_recurrence && file.size() <= free_bytes_ && !entries_.contains(hash)) {
    entries_.emplace(hash, Entry{frame, Bytes(file.begin(), file.end())});
    free_bytes_ -= file.size();
  }
  return file;
}

}  // namespace kadr::output
