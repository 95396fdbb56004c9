#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <string_view>
#include <vector>

#include "core/parallel.h"
#include "scene/scene.h"

namespace kadr::render {

/// One of `count` consecutive subranges whose lengths differ by at most one frame. `index` is one-based.
struct Shard {
  int index = 1;
  int count = 1;

  /// Parses "INDEX/COUNT".
  static std::optional<Shard> parse_shard(std::string_view text);

  bool is_last() const { return index == count; }

  /// May be empty if `frames` has fewer than `count` frames.
  FrameRange select_range(FrameRange frames) const;
};

/// `requested_frames`, or all frames by default. Throws if the range exceeds the scene.
FrameRange select_frames(const scene::Scene& scene, const std::optional<FrameRange>& requested_frames);

/// A thread claims up to this many consecutive frames, so that it sees the repeats of animation on twos or threes.
inline constexpr int kFramesPerChunk = 6;

/// In a callback of the functions below: the calling thread's index, less than `get_thread_count()`.
int get_worker_index();

/// One default-constructed `Context` per worker thread.
template <typename Context>
class WorkerContexts {
 public:
  /// The calling thread's context. Valid only in a callback of the functions below.
  Context& get_context() { return slots_.at(get_worker_index()).context; }

 private:
  struct alignas(128) Slot {  // The alignment prevents false sharing.
    Context context;
  };

  std::vector<Slot> slots_ = std::vector<Slot>(get_thread_count());
};

/// Calls `process` with every frame, on all threads and in approximately ascending order. An exception cancels the
/// remaining frames.
void for_each_frame(FrameRange frames, const std::function<void(int frame)>& process);

/// Likewise, with `process(frame, context)` and one `Context` per thread.
template <typename Context, typename Process>
void for_each_frame(FrameRange frames, const Process& process) {
  WorkerContexts<Context> contexts;
  for_each_frame(frames, [&](int frame) { process(frame, contexts.get_context()); });
}

/// How many results of about `result_size` bytes `process_frames_in_order` may hold at once.
std::size_t compute_slot_count(std::size_t result_size);

/// The untyped core of `process_frames_in_order`. A frame owns its slot from `produce` until `consume` returns.
void run_ordered_pipeline(FrameRange frames, std::size_t slot_count,
                          const std::function<void(int frame, std::size_t slot)>& produce,
                          const std::function<void(std::size_t slot)>& consume);

/// Calls `produce(frame)` on all threads, and `consume(result)` serially in frame order. A slow `consume` blocks
/// `produce`, so memory does not grow with the frame count. `result_size` estimates a result's size in bytes.
template <typename Produce, typename Consume>
void process_frames_in_order(FrameRange frames, std::size_t result_size, const Produce& produce,
                             const Consume& consume) {
  std::vector<std::optional<decltype(produce(0))>> results(compute_slot_count(result_size));
  run_ordered_pipeline(
      frames, results.size(), [&](int frame, std::size_t slot) { results[slot].emplace(produce(frame)); },
      [&](std::size_t slot) { consume(*results[slot]); });
}

/// Likewise, with `produce(frame, context)` and one `Context` per thread. A result must not refer to the context.
template <typename Context, typename Produce, typename Consume>
void process_frames_in_order(FrameRange frames, std::size_t result_size, const Produce& produce,
                             const Consume& consume) {
  WorkerContexts<Context> contexts;
  process_frames_in_order(
      frames, result_size, [&](int frame) { return produce(frame, contexts.get_context()); }, consume);
}

}  // namespace kadr::render
