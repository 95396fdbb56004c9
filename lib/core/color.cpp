#include "core/color.h"

#include <algorithm>
#include <charconv>
#include <cmath>

namespace kadr {

Rgba convert_to_rgba(const Color& color) {
  const auto quantize_channel = [](double channel) {
    return static_cast<std::uint8_t>(channel > 0 ? std::floor(std::min(channel, 1.0) * 255 + 0.5) : 0);
  };
  return {quantize_channel(color.r), quantize_channel(color.g), quantize_channel(color.b), quantize_channel(color.a)};
}

std::optional<Color> parse_hex_color(std::string_view digits) {
  if (digits.size() != 6 && digits.size() != 8) return std::nullopt;
  std::uint32_t bits = 0;
  const char* const end = digits.data() + digits.size();
  if (std::from_chars(digits.data(), end, bits, 16).ptr != end) return std::nullopt;
  if (digits.size() == 6) bits = bits << 8 | 0xff;
  const auto get_channel = [bits](int shift) { return (bits >> shift & 0xff) / 255.0; };
  return Color{get_channel(24), get_channel(16), get_channel(8), get_channel(0)};
}

}  // namespace kadr
