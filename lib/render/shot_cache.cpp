#include "render/shot_cache.h"

#include <tbb/task_arena.h>
#include <tbb/task_group.h>

#include <atomic>
#include <exception>
#include <utility>

#include "core/parallel.h"

namespace kadr::render {

struct UntypedShotCache::Entry {
  // In a separate arena, a waiting thread executes this entry's tasks, and never starts another frame.
  tbb::task_arena arena{get_thread_count()};
  // Isolated, because cancelling the caller's loop would otherwise leave `value` incomplete without an exception.
  tbb::task_group_context task_context{tbb::task_group_context::isolated};
  tbb::task_group tasks{task_context};
  std::atomic<bool> is_finished = false;
  Pointer value;
  std::exception_ptr exception;

  void initialize_value(const std::function<Pointer()>& create_value) {
    try {
      value = create_value();
    } catch (...) {
      exception = std::current_exception();
    }
    is_finished = true;
  }
};

UntypedShotCache::Pointer UntypedShotCache::get_or_create_value(int key, const std::function<Pointer()>& create_value) {
  std::unique_lock lock(mutex_);
  std::shared_ptr<Entry> entry = entries_[key].lock();
  if (entry) {
    lock.unlock();
    while (!entry->is_finished) entry->arena.execute([&] { entry->tasks.wait(); });
  } else {
    entries_[key] = entry = std::make_shared<Entry>();
    std::erase_if(entries_, [](const auto& pair) { return pair.second.expired(); });
    std::shared_ptr<Entry> oldest_entry = std::exchange(newest_entries_[1], std::exchange(newest_entries_[0], entry));
    // The task is registered under the lock, so that `wait` cannot return before it has run.
    tbb::task_handle task = entry->tasks.defer([&] { entry->initialize_value(create_value); });
    lock.unlock();
    oldest_entry.reset();  // Lets the new value reuse its memory.
    entry->arena.execute([&] { entry->tasks.run_and_wait(std::move(task)); });
  }
  if (entry->exception) std::rethrow_exception(entry->exception);
  const void* const value = entry->value.get();
  return {std::move(entry), value};
}

}  // namespace kadr::render
