#pragma once

#include <cstddef>
#include <functional>

namespace kadr {

/// Runs `task` with `thread_count` threads for all parallel work inside it. 0 selects one thread per core, limited by
/// the CPU quota.
void run_with_thread_count(int thread_count, const std::function<void()>& task);

/// Returns the thread count of the enclosing `run_with_thread_count`.
int get_thread_count();

/// Calls `body` for each index in [0, count), on any thread and in any order. An exception cancels the remaining calls.
void parallel_for(std::size_t count, const std::function<void(std::size_t)>& body);

}  // namespace kadr
