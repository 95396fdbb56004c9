#include "speech/text/letter_to_sound.h"

#include <algorithm>

namespace kadr::speech {
namespace {

/// Maps `letters` to `phones` if `right_context` follows. In `right_context`, '$' is the end of the word, 'V' a vowel,
/// 'C' a consonant and 'I' one of e, i and y. A '^' in `letters` is the start of the word.
struct LetterToSoundRule {
  std::string_view letters;
  std::string_view right_context;
  std::string_view phones;
};

// The first matching rule applies. Labials determine the viseme, so silent b, p and w have rules; vowels are coarse.
// clang-format off
constexpr LetterToSoundRule kLetterToSoundRules[] = {
    {"^kn", "", "N"}, {"^gn", "", "N"}, {"^pn", "", "N"}, {"^ps", "", "S"}, {"^pt", "", "T"}, {"^wr", "", "R"},
    {"^x", "", "Z"}, {"^y", "V", "Y"}, {"^gh", "", "G"},
    {"tion", "", "SH AH N"}, {"sion", "", "ZH AH N"}, {"ture", "", "CH ER"}, {"ous", "$", "AH S"},
    {"ough", "", "AO"}, {"augh", "", "AO"}, {"eigh", "", "EY"}, {"igh", "", "AY"}, {"eau", "", "OW"},
    {"tch", "", "CH"}, {"sch", "", "SH"}, {"dg", "I", "JH"}, {"mb", "$", "M"}, {"le", "$", "AH L"},
    {"ch", "r", "K"}, {"ch", "", "CH"}, {"sh", "", "SH"}, {"zh", "", "ZH"}, {"th", "", "TH"}, {"ph", "", "F"},
    {"wh", "", "W"}, {"gh", "", ""}, {"kh", "", "K"}, {"ck", "", "K"}, {"ng", "", "NG"}, {"qu", "", "K W"},
    {"ee", "", "IY"}, {"ea", "", "IY"}, {"ie", "", "IY"}, {"ey", "$", "IY"}, {"ei", "", "EY"}, {"ey", "", "EY"},
    {"ai", "", "EY"}, {"ay", "", "EY"}, {"oo", "", "UW"}, {"ew", "", "UW"}, {"eu", "", "UW"}, {"ue", "", "UW"},
    {"ui", "", "UW"}, {"oa", "", "OW"}, {"ow", "", "OW"}, {"ou", "", "AW"}, {"oi", "", "OY"}, {"oy", "", "OY"},
    {"au", "", "AO"}, {"aw", "", "AO"}, {"ar", "", "AA R"}, {"or", "", "AO R"}, {"er", "", "ER"},
    {"ir", "", "ER"}, {"ur", "", "ER"},
    {"a", "Ce$", "EY"}, {"i", "Ce$", "AY"}, {"y", "Ce$", "AY"}, {"e", "$", ""}, {"a", "$", "AH"},
    {"o", "$", "OW"}, {"o", "CV", "OW"}, {"u", "$", "UW"}, {"u", "CV", "UW"}, {"i", "$", "IY"}, {"i", "V", "IY"},
    {"y", "$", "IY"}, {"c", "I", "S"}, {"g", "e", "JH"}, {"h", "$", ""}, {"h", "C", ""},
    {"a", "", "AE"}, {"b", "", "B"}, {"c", "", "K"}, {"d", "", "D"}, {"e", "", "EH"}, {"f", "", "F"},
    {"g", "", "G"}, {"h", "", "HH"}, {"i", "", "IH"}, {"j", "", "JH"}, {"k", "", "K"}, {"l", "", "L"},
    {"m", "", "M"}, {"n", "", "N"}, {"o", "", "AA"}, {"p", "", "P"}, {"q", "", "K"}, {"r", "", "R"},
    {"s", "", "S"}, {"t", "", "T"}, {"u", "", "AH"}, {"v", "", "V"}, {"w", "", "W"}, {"x", "", "K S"},
    {"y", "", "IH"}, {"z", "", "Z"},
};
// clang-format on

bool is_vowel(char letter) { return std::string_view("aeiouy").contains(letter); }

bool matches_letter(char pattern, char letter) {
  if (pattern == 'V') return is_vowel(letter);
  if (pattern == 'C') return letter != '$' && !is_vowel(letter);
  if (pattern == 'I') return letter == 'e' || letter == 'i' || letter == 'y';
  return pattern == letter;
}

bool matches_rule(const LetterToSoundRule& rule, std::string_view suffix) {
  if (!suffix.starts_with(rule.letters)) return false;
  const std::string_view context = suffix.substr(rule.letters.size(), rule.right_context.size());
  return std::ranges::equal(rule.right_context, context, matches_letter);
}

}  // namespace

Pronunciation guess_pronunciation(std::string_view word) {
  const std::string delimited_word = '^' + std::string(word) + '$';
  Pronunciation phones;
  std::string_view previous_phones;
  for (std::string_view suffix = delimited_word; !suffix.empty();) {
    const auto* const rule = std::ranges::find_if(
        kLetterToSoundRules, [&](const LetterToSoundRule& candidate) { return matches_rule(candidate, suffix); });
    const bool has_rule = rule != std::end(kLetterToSoundRules);
    suffix.remove_prefix(has_rule ? rule->letters.size() : 1);
    // Repeated letters, as in "noooo", give one phone.
    if (!has_rule || rule->phones.empty() || rule->phones == previous_phones) continue;
    phones.append(phones.empty() ? "" : " ").append(rule->phones);
    previous_phones = rule->phones;
  }
  return phones;
}

}  // namespace kadr::speech
