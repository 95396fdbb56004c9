#pragma once

#include <array>
#include <compare>

#include "core/bytes.h"

namespace kadr {

/// A platform-independent 128-bit content hash.
struct Fingerprint {
  std::array<std::uint8_t, 16> bytes{};

  /// Returns the hash of this fingerprint followed by the hash of `content`.
  [[nodiscard]] Fingerprint combine_with(ByteSpan content) const;
  [[nodiscard]] Fingerprint combine_with(std::string_view content) const {
    return combine_with(view_as_bytes(content));
  }
  [[nodiscard]] Fingerprint combine_with(const Fingerprint& content) const { return combine_with(content.bytes); }

  friend auto operator<=>(const Fingerprint&, const Fingerprint&) = default;
};

}  // namespace kadr
