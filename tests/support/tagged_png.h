#pragma once

#include <initializer_list>
#include <string_view>

#include "image/png_chunks.h"

namespace kadr {

/// Returns `png` with a chunk inserted after IHDR.
inline Bytes insert_png_chunk(Bytes png, std::string_view type, const Bytes& data) {
  constexpr std::size_t kHeaderEnd = 33;
  Bytes chunk;
  image::append_png_chunk(chunk, type, data);
  png.insert_range(png.begin() + kHeaderEnd, chunk);
  return png;
}

inline Bytes encode_big_endian(std::initializer_list<std::uint32_t> values) {
  Bytes bytes(4 * values.size());
  for (std::size_t i = 0; i < values.size(); ++i) store_big_endian_32(values.begin()[i], &bytes[4 * i]);
  return bytes;
}

/// The data of a cICP chunk that declares Display P3.
inline const Bytes kDisplayP3Cicp{12, 13, 0, 1};

}  // namespace kadr
