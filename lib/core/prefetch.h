#pragma once

// GCC eliminates a call to a function that only prefetches, so these and any such caller must be inlined.

namespace kadr {

/// Prefetches into the L1 cache, for random accesses that follow immediately.
[[gnu::always_inline]] inline void prefetch_address(const void* address) { __builtin_prefetch(address, 0, 3); }

/// Prefetches into the L2 cache, which supports many more outstanding misses than L1, for sequential accesses.
[[gnu::always_inline]] inline void prefetch_stream(const void* address) { __builtin_prefetch(address, 0, 2); }

}  // namespace kadr
