#include "core/fingerprint.h"

#include <xxhash.h>

#include <bit>

namespace kadr {
namespace {

Fingerprint hash_bytes(ByteSpan content) {
  XXH128_canonical_t digest;
  XXH128_canonicalFromHash(&digest, XXH3_128bits(content.data(), content.size()));
  return std::bit_cast<Fingerprint>(digest);
}

}  // namespace

Fingerprint Fingerprint::combine_with(ByteSpan content) const {
  return hash_bytes(std::bit_cast<std::array<std::uint8_t, 32>>(std::array{*this, hash_bytes(content)}));
}

}  // namespace kadr
