#include "core/suggestions.h"

#include <algorithm>
#include <array>
#include <format>
#include <numeric>
#include <utility>
#include <vector>

#include "core/error.h"
#include "core/text.h"
#include "core/unicode.h"

namespace kadr {
namespace {

struct KeySynonyms {
  std::string_view synonyms;  ///< In lower case, without "_" and "-".
  std::string_view keys;      ///< The first one that the object allows is suggested.
};

constexpr std::array kKeySynonyms = std::to_array<KeySynonyms>({
    {"rotation rotate rot rotationz degrees", "angle"},
    {"alpha transparency", "opacity"},
    {"x y left top pos position translate translation location offset", "position offset origin at"},
    {"pivot origin anchor anchorpoint anchorx anchory center centre transformorigin", "anchor origin"},
    {"width height w h dimensions resolution canvas", "size cell scale"},
    {"scalex scaley scaling scale zoom size", "scale zoom"},
    {"image img texture src source file path url sprite", "sprite image file audio sheet rig"},
    {"children child items objects nodes elements sprites", "layers parts"},
    {"easing curve interpolation tween timingfunction", "ease"},
    {"time t at frame", "frame start length last_frame"},
    {"delay begin starttime startframe", "start frame"},
    {"duration length frames framecount endframe", "last_frame length count end"},
    {"stop until endtime", "end"},
    {"framerate rate", "fps"},
    {"keyframes", "keys"},
    {"loop loops iterations repeat", "repeat loop"},
    {"color colour", "color tint background"},
    {"bg backgroundcolor backgroundcolour bgcolor", "background"},
    {"blendmode blending", "blend"},
    {"zindex zorder depth order", "z"},
    {"visibility hidden show enabled", "visible"},
    {"id label", "name"},
    {"animation anim action", "play clip animations"},
    {"clips", "animations"},
    {"rig armature spine", "skeleton"},
    {"joints", "bones"},
    {"slots", "parts"},
    {"sound music", "audio"},
    {"gain", "volume"},
    {"timescale playbackrate", "speed"},
    {"mix crossfade mixduration transition", "fade"},
    {"val v", "value"},
});

/// Optimal string alignment distance: insertions, deletions, substitutions and adjacent transpositions.
std::size_t compute_edit_distance(std::u32string_view a, std::u32string_view b) {
  std::vector<std::size_t> row(b.size() + 1);
  std::ranges::iota(row, 0UZ);
  std::vector<std::size_t> previous_row;
  for (std::size_t i = 1; i <= a.size(); ++i) {
    const std::vector<std::size_t> second_previous_row = std::exchange(previous_row, row);
    row[0] = i;
    for (std::size_t j = 1; j <= b.size(); ++j) {
      row[j] = std::min({previous_row[j - 1] + (a[i - 1] == b[j - 1] ? 0 : 1), previous_row[j] + 1, row[j - 1] + 1});
      if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1]) {
        row[j] = std::min(row[j], second_previous_row[j - 2] + 1);
      }
    }
  }
  return row.back();
}

std::string format_choices(std::span<const std::string> valid_names) {
  constexpr std::size_t kMaxListedNames = 30;
  if (valid_names.empty()) return "remove it; no names are defined";
  std::string choices;
  for (const std::string& name : valid_names.first(std::min(valid_names.size(), kMaxListedNames))) {
    choices += (choices.empty() ? "use one of: " : ", ") + escape_control_characters(name);
  }
  return valid_names.size() > kMaxListedNames ? choices + ", ..." : choices;
}

std::string format_suggestion(std::string_view name) { return std::format("did you mean {}?", quote_text(name)); }

}  // namespace

std::string suggest_name(std::string_view name, std::span<const std::string> valid_names) {
  constexpr std::size_t kMaxComparedBytes = 64;
  const auto get_folded_prefix = [](std::string_view text) {
    return decode_utf8(fold_case(text.substr(0, kMaxComparedBytes)));
  };
  const std::u32string folded_name = get_folded_prefix(name);
  const std::string* nearest_name = nullptr;
  std::size_t min_distance = folded_name.size() / 3 + 1;  // At most one edit per three characters.
  for (const std::string& candidate : valid_names) {
    const std::size_t distance = compute_edit_distance(folded_name, get_folded_prefix(candidate));
    if (distance < min_distance) {
      min_distance = distance;
      nearest_name = &candidate;
    }
  }
  if (nearest_name == nullptr) return format_choices(valid_names);
  if (min_distance <= 1 || valid_names.size() == 1) return format_suggestion(*nearest_name);
  return std::format("{} If not, {}", format_suggestion(*nearest_name), format_choices(valid_names));
}

std::string suggest_key(std::string_view name, std::span<const std::string> valid_names) {
  const auto is_same_key = [&](std::string_view key) {
    const auto normalize_key = [](std::string_view text) {
      return replace_all(replace_all(convert_to_lowercase(text), "_", ""), "-", "");
    };
    return normalize_key(key) == normalize_key(name);
  };
  if (const auto key = std::ranges::find_if(valid_names, is_same_key); key != valid_names.end())
    return format_suggestion(*key);
  for (const auto& [synonyms, keys] : kKeySynonyms) {
    if (std::ranges::none_of(split_words(synonyms), is_same_key)) continue;
    for (const std::string_view key : split_words(keys)) {
      if (std::ranges::contains(valid_names, key)) return format_suggestion(key);
    }
    // A recognized synonym is not a misspelling of an unrelated key, but may be the singular or plural of a key.
    const auto inflected_key = std::ranges::find_if(valid_names, [&](const std::string& key) {
      return is_same_key(key + 's') || (key.ends_with('s') && is_same_key(key.substr(0, key.size() - 1)));
    });
    return inflected_key != valid_names.end() ? format_suggestion(*inflected_key) : format_choices(valid_names);
  }
  return suggest_name(name, valid_names);
}

}  // namespace kadr
