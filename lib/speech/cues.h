#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

namespace kadr::speech {

/// The visemes of Rhubarb Lip Sync, in the order of their letters.
enum class Viseme : std::uint8_t {
  closed,       ///< A: P, B, M.
  teeth,        ///< B: most consonants, "ee".
  open,         ///< C: "eh".
  wide,         ///< D: "ah".
  rounded,      ///< E: "aw", "er".
  puckered,     ///< F: "oo", W.
  labiodental,  ///< G: F, V.
  lateral,      ///< H: L.
  rest,         ///< X.
};

inline constexpr std::string_view kVisemeLetters = "ABCDEFGHX";
inline constexpr std::size_t kVisemeCount = kVisemeLetters.size();

inline char get_viseme_letter(Viseme viseme) { return kVisemeLetters[std::to_underlying(viseme)]; }

/// Parses a letter of `kVisemeLetters`, ignoring case.
std::optional<Viseme> parse_viseme_letter(std::string_view name);

/// Parses a Preston Blair name (MBP, etc, E, AI, O, U, WQ, FV, L) if `is_blair_set`, and otherwise a letter, ignoring
/// case. "E" denotes a different viseme in each set; "rest" is valid in both.
std::optional<Viseme> parse_viseme_name(std::string_view name, bool is_blair_set);

/// Whether `names` are Preston Blair's and not letters.
bool uses_blair_names(std::span<const std::string_view> names);

/// Returns all viseme letters by descending similarity to `viseme`, starting with its letter.
std::string_view get_fallback_letters(Viseme viseme);

/// A viseme that is held until the next cue.
struct Cue {
  double start = 0;  ///< Seconds.
  Viseme viseme = Viseme::rest;

  friend bool operator==(const Cue&, const Cue&) = default;
};

/// The visemes of one recording. `Viseme::rest` applies before the first cue and from `duration` on.
struct CueSheet {
  std::vector<Cue> cues;  ///< Sorted by `start`; adjacent cues differ in `viseme`.
  double duration = 0;

  /// Appends `cue`, which must not start before the last cue, and replaces it if the starts are equal.
  void add_cue(Cue cue);
  /// Also removes the cues that start at or after `seconds`.
  void set_duration(double seconds);
  double get_cue_end(std::size_t index) const { return index + 1 < cues.size() ? cues[index + 1].start : duration; }

  friend bool operator==(const CueSheet&, const CueSheet&) = default;
};

}  // namespace kadr::speech
