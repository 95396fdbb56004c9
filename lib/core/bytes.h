#pragma once

#include <bit>
#include <cstdint>
#include <cstring>
#include <span>
#include <string_view>
#include <vector>

namespace kadr {

using Bytes = std::vector<std::uint8_t>;
using ByteSpan = std::span<const std::uint8_t>;

inline ByteSpan view_as_bytes(std::string_view text) {
  return {reinterpret_cast<const std::uint8_t*>(text.data()), text.size()};
}

inline std::string_view view_as_text(ByteSpan bytes) {
  return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

static_assert(std::endian::native == std::endian::little);

inline std::uint32_t load_big_endian_32(const std::uint8_t* source) {
  std::uint32_t value = 0;
  std::memcpy(&value, source, sizeof value);
  return std::byteswap(value);
}

inline void store_big_endian_32(std::uint32_t value, std::uint8_t* destination) {
  value = std::byteswap(value);
  std::memcpy(destination, &value, sizeof value);
}

}  // namespace kadr
