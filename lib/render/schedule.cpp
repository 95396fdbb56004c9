#include "render/schedule.h"

#include <tbb/parallel_pipeline.h>
#include <tbb/task_arena.h>

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <format>

#include "core/error.h"
#include "core/interrupt.h"
#include "core/text.h"

namespace kadr::render {

std::optional<Shard> Shard::parse_shard(std::string_view text) {
  const std::size_t slash = text.find('/');
  if (slash == std::string_view::npos) return std::nullopt;
  const Shard shard{parse_number<int>(text.substr(0, slash)).value_or(0),
                    parse_number<int>(text.substr(slash + 1)).value_or(0)};
  if (shard.index < 1 || shard.index > shard.count) return std::nullopt;
  return shard;
}

FrameRange Shard::select_range(FrameRange frames) const {
  const auto compute_end_frame = [&](int shard_index) {
    return frames.first + static_cast<int>(std::int64_t{frames.get_frame_count()} * shard_index / count);
  };
  return {compute_end_frame(index - 1), compute_end_frame(index) - 1};
}

FrameRange select_frames(const scene::Scene& scene, const std::optional<FrameRange>& requested_frames) {
  const int last_frame = scene.get_frame_count() - 1;
  const FrameRange frames = requested_frames.value_or(FrameRange{0, last_frame});
  if (frames.last <= last_frame) return frames;
  throw Error({.message = std::format("{} has no frame {}", quote_text(scene.name), frames.last),
               .fix = std::format("keep --frames within 0-{}", last_frame)});
}

int get_worker_index() { return tbb::this_task_arena::current_thread_index(); }

void for_each_frame(FrameRange frames, const std::function<void(int)>& process) {
  // One task per thread and a shared counter: claiming a chunk costs one atomic addition.
  const int thread_count = std::min(get_thread_count(), frames.get_frame_count());
  std::atomic<int> next_frame = frames.first;
  std::atomic<bool> has_failed = false;
  const auto claim_chunk = [&] {
    // Single frames near the end let all threads finish together.
    const int frame_count = frames.last - next_frame >= 2 * thread_count * kFramesPerChunk ? kFramesPerChunk : 1;
    const int first = next_frame.fetch_add(frame_count);
    return FrameRange{first, std::min(first + frame_count - 1, frames.last)};
  };
  parallel_for(thread_count, [&](std::size_t) {
    try {
      for (FrameRange chunk = claim_chunk(); !has_failed && chunk.get_frame_count() > 0; chunk = claim_chunk()) {
        for (int frame = chunk.first; !has_failed && frame <= chunk.last; ++frame) {
          throw_if_interrupted();
          process(frame);
        }
      }
    } catch (...) {
      has_failed = true;
      throw;
    }
  });
}

std::size_t compute_slot_count(std::size_t result_size) {
  constexpr std::size_t kBudgetBytes = std::size_t{256} << 20;
  return std::clamp<std::size_t>(kBudgetBytes / (result_size + 1), 2, 2 * get_thread_count());
}

void run_ordered_pipeline(FrameRange frames, std::size_t slot_count,
                          const std::function<void(int, std::size_t)>& produce,
                          const std::function<void(std::size_t)>& consume) {
  int next_frame = frames.first;
  const auto claim_frame = [&](tbb::flow_control& control) {
    throw_if_interrupted();
    if (next_frame > frames.last) control.stop();
    return next_frame++;
  };
  // At most `slot_count` consecutive frames are in flight, so their remainders are distinct.
  const auto fill_slot = [&](int frame) {
    produce(frame, frame % slot_count);
    return frame % slot_count;
  };
  const auto drain_slot = [&](std::size_t slot) { consume(slot); };
  tbb::parallel_pipeline(slot_count,
                         tbb::make_filter<void, int>(tbb::filter_mode::serial_in_order, claim_frame) &
                             tbb::make_filter<int, std::size_t>(tbb::filter_mode::parallel, fill_slot) &
                             tbb::make_filter<std::size_t, void>(tbb::filter_mode::serial_in_order, drain_slot));
}

}  // namespace kadr::render
