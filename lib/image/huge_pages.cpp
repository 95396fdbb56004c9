#include "image/huge_pages.h"

#include <sys/mman.h>

#include <memory>

namespace kadr::image {

void prefer_huge_pages(std::span<const std::byte> memory) {
  constexpr std::size_t kHugePageSize = 2 << 20;
  void* start = const_cast<std::byte*>(memory.data());
  std::size_t size = memory.size();
  // The call is advisory, so its result is ignored.
  if (std::align(kHugePageSize, kHugePageSize, start, size) != nullptr)
    ::madvise(start, size / kHugePageSize * kHugePageSize, MADV_HUGEPAGE);
}

}  // namespace kadr::image
