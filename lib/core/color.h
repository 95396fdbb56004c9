#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace kadr {

/// An sRGB colour with straight alpha and channels in [0, 1]: the type of scene values and tracks.
struct Color {
  double r = 1;
  double g = 1;
  double b = 1;
  double a = 1;

  friend bool operator==(const Color&, const Color&) = default;
  friend Color operator+(Color p, Color q) { return {p.r + q.r, p.g + q.g, p.b + q.b, p.a + q.a}; }
  friend Color operator-(Color p, Color q) { return {p.r - q.r, p.g - q.g, p.b - q.b, p.a - q.a}; }
  friend Color operator*(Color p, Color q) { return {p.r * q.r, p.g * q.g, p.b * q.b, p.a * q.a}; }
  friend Color operator*(Color p, double scale) { return p * Color{scale, scale, scale, scale}; }
};

inline constexpr Color kWhite{1, 1, 1, 1};
inline constexpr Color kBlack{0, 0, 0, 1};
inline constexpr Color kTransparent{0, 0, 0, 0};

enum class BlendMode : std::uint8_t { normal, add, multiply, screen };

/// An 8-bit pixel with straight (not premultiplied) alpha, as stored in image files.
struct Rgba {
  std::uint8_t r, g, b, a;
  friend bool operator==(Rgba, Rgba) = default;
};

/// The compositor's pixel format. No colour channel exceeds `a`.
struct PremultipliedRgba {
  std::uint8_t r, g, b, a;
  friend bool operator==(PremultipliedRgba, PremultipliedRgba) = default;
};

/// Returns a * b / 255, rounded to the nearest integer. Both arguments are in [0, 255].
constexpr std::uint8_t multiply_unorm8(unsigned a, unsigned b) {
  return static_cast<std::uint8_t>(((a * b + 128) * 257) >> 16);
}

constexpr PremultipliedRgba premultiply_alpha(Rgba pixel) {
  const auto [r, g, b, a] = pixel;
  return {multiply_unorm8(r, a), multiply_unorm8(g, a), multiply_unorm8(b, a), a};
}

/// Clamps each channel to [0, 1] and rounds it to 8 bits. NaN becomes 0.
Rgba convert_to_rgba(const Color& color);

/// Parses "rrggbb" or "rrggbbaa", case-insensitively and without a leading "#".
std::optional<Color> parse_hex_color(std::string_view digits);

}  // namespace kadr
