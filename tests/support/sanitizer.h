#pragma once

#if __has_feature(address_sanitizer)
#define KADR_ADDRESS_SANITIZER
#include <sanitizer/lsan_interface.h>
#endif

#include "support/child_process.h"

namespace kadr {

#ifdef KADR_ADDRESS_SANITIZER
/// While an instance exists, LeakSanitizer ignores allocations on this thread.
using IgnoreLeaks = __lsan::ScopedDisabler;
#else
struct IgnoreLeaks {};
#endif

inline ProcessOptions add_memory_limit(ProcessOptions options, int megabytes) {
#ifdef KADR_ADDRESS_SANITIZER
  // AddressSanitizer reserves terabytes of address space, so it enforces the limit instead of setrlimit.
  options.environment.push_back("ASAN_OPTIONS=max_allocation_size_mb=" + std::to_string(megabytes));
#else
  options.limits.emplace_back(RLIMIT_DATA, static_cast<rlim_t>(megabytes) << 20);
#endif
  return options;
}

}  // namespace kadr
