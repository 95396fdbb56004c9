#include "core/parallel.h"

#include <tbb/global_control.h>
#include <tbb/info.h>
#include <tbb/parallel_for.h>
#include <tbb/task_arena.h>

#include <algorithm>

#include "core/cpu_quota.h"
#include "core/interrupt.h"

namespace kadr {

void run_with_thread_count(int thread_count, const std::function<void()>& task) {
  if (thread_count <= 0) {
    thread_count = tbb::info::default_concurrency();
    thread_count = std::min(thread_count, read_cpu_quota().value_or(thread_count));
  }
  const tbb::global_control parallelism_limit(tbb::global_control::max_allowed_parallelism, thread_count);
  tbb::task_arena(thread_count).execute(task);
}

int get_thread_count() { return tbb::this_task_arena::max_concurrency(); }

void parallel_for(std::size_t count, const std::function<void(std::size_t)>& body) {
  // Isolated, so that a waiting thread does not start an outer task in the middle of its current one.
  tbb::this_task_arena::isolate([&] {
    tbb::parallel_for(std::size_t{0}, count, [&](std::size_t index) {
      throw_if_interrupted();
      body(index);
    });
  });
}

}  // namespace kadr
