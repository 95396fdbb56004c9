#include "speech/cues.h"

#include <array>
#include <cassert>
#include <string>

#include "core/text.h"

namespace kadr::speech {
namespace {

std::optional<Viseme> parse_blair_name(std::string_view name) {
  using enum Viseme;
  constexpr std::pair<std::string_view, Viseme> kNames[] = {
      {"mbp", closed}, {"etc", teeth},   {"e", open},         {"ai", wide},   {"o", rounded},
      {"u", puckered}, {"wq", puckered}, {"fv", labiodental}, {"l", lateral}, {"rest", rest}};
  const std::string lowercase_name = convert_to_lowercase(name);
  for (const auto& [blair_name, viseme] : kNames) {
    if (blair_name == lowercase_name) return viseme;
  }
  return std::nullopt;
}

}  // namespace

std::optional<Viseme> parse_viseme_letter(std::string_view name) {
  if (name.size() != 1) return std::nullopt;
  const std::size_t index = convert_to_lowercase(kVisemeLetters).find(convert_to_lowercase(name));
  if (index == std::string::npos) return std::nullopt;
  return static_cast<Viseme>(index);
}

std::optional<Viseme> parse_viseme_name(std::string_view name, bool is_blair_set) {
  return is_blair_set || convert_to_lowercase(name) == "rest" ? parse_blair_name(name) : parse_viseme_letter(name);
}

bool uses_blair_names(std::span<const std::string_view> names) {
  bool is_blair_set = false;
  for (const std::string_view name : names) {
    const bool is_blair_name = parse_blair_name(name).has_value();
    if (parse_viseme_letter(name) && !is_blair_name) return false;
    is_blair_set = is_blair_set || (is_blair_name && !parse_viseme_letter(name));
  }
  return is_blair_set;
}

std::string_view get_fallback_letters(Viseme viseme) {
  constexpr std::array<std::string_view, kVisemeCount> kFallbackLetters = {"AXGBFEHCD", "BCHEGFXAD", "CDHEBFGXA",
                                                                           "DCHEBFGXA", "EFCHDBGXA", "FEBCGHDXA",
                                                                           "GBFXACHED", "HCBDEGFXA", "XABGFEHCD"};
  return kFallbackLetters[std::to_underlying(viseme)];
}

void CueSheet::add_cue(Cue cue) {
  assert(cues.empty() || cues.back().start <= cue.start);
  if (!cues.empty() && cues.back().start == cue.start) cues.pop_back();
  if (cues.empty() || cues.back().viseme != cue.viseme) cues.push_back(cue);
}

void CueSheet::set_duration(double seconds) {
  duration = seconds;
  while (!cues.empty() && cues.back().start >= seconds) cues.pop_back();
}

}  // namespace kadr::speech
