#include "speech/text/transcript.h"

#include <utf8proc.h>

#include <algorithm>
#include <format>
#include <unordered_map>

#include "core/bytes.h"
#include "core/error.h"
#include "core/text.h"
#include "io/files.h"
#include "speech/text/letter_to_sound.h"
#include "speech/text/normalization.h"

namespace kadr::speech {
namespace {

constexpr std::pair<std::string_view, std::string_view> kSuffixPronunciations[] = {
    {"'s", " Z"},    {"s", " Z"},         {"'d", " D"},        {"ed", " D"},     {"d", " D"},   {"ing", " IH NG"},
    {"ly", " L IY"}, {"ness", " N AH S"}, {"less", " L AH S"}, {"'ll", " AH L"}, {"er", " ER"}, {"ish", " IH SH"}};

/// The entries of a pronunciation dictionary that one text needs, which load much faster than all entries.
class Lexicon {
 public:
  /// `words` must outlive the lexicon.
  Lexicon(const std::filesystem::path& dictionary_path, const std::vector<Readings>& words) {
    for (const Readings& readings : words) {
      for (const std::string& reading : readings) {
        for (const std::string_view word : split_words(reading)) reserve_entries(word);
      }
    }
    const std::string text = io::read_text_file(dictionary_path);
    for (std::size_t start = 0, end = 0; start < text.size(); start = end + 1) {
      end = std::min(text.find('\n', start), text.size());
      add_entry(std::string_view(text).substr(start, end - start));
    }
  }

  /// Returns all pronunciations of a one-word `reading`, or the most likely one of several words.
  WordPronunciations pronounce_reading(std::string_view reading) const {
    const std::vector<std::string_view> words = split_words(reading);
    if (words.size() == 1) return pronounce_word(words[0]);
    Pronunciation phones;
    for (const std::string_view word : words) phones += (phones.empty() ? "" : " ") + pronounce_word(word).front();
    return {phones};
  }

 private:
  /// Selects `word`, its letters and its prefixes for loading.
  void reserve_entries(std::string_view word) {
    if (!entries_.try_emplace(word).second) return;
    for (std::size_t i = 0; i < word.size(); ++i) {
      entries_.try_emplace(word.substr(i, 1));
      entries_.try_emplace(word.substr(0, i));
    }
  }

  /// Parses a line such as "read R EH D" or "read(2) R IY D".
  void add_entry(std::string_view line) {
    const auto* const word_end = std::ranges::find_if(line, [](char c) { return c == ' ' || c == '\t' || c == '('; });
    const auto entry = entries_.find(line.substr(0, word_end - line.begin()));
    if (entry == entries_.end()) return;
    const std::string_view phones = trim_whitespace(line.substr(std::min(line.find_first_of(" \t"), line.size())));
    if (!phones.empty()) entry->second.emplace_back(phones);
  }

  WordPronunciations pronounce_word(std::string_view word) const {
    if (const WordPronunciations& entry = entries_.at(word); !entry.empty()) return entry;
    for (const auto& [suffix, phones] : kSuffixPronunciations) {
      if (word.size() < suffix.size() + 3 || !word.ends_with(suffix)) continue;
      WordPronunciations pronunciations = entries_.at(word.substr(0, word.size() - suffix.size()));
      for (Pronunciation& pronunciation : pronunciations) pronunciation += phones;
      if (!pronunciations.empty()) return pronunciations;
    }
    const Pronunciation guess = guess_pronunciation(word);
    WordPronunciations pronunciations{guess.empty() ? "AH" : guess};
    constexpr std::size_t kMaxInitialismLength = 5;
    if (word.size() <= kMaxInitialismLength) pronunciations.push_back(pronounce_initialism(word));
    std::erase(pronunciations, "");
    return pronunciations;
  }

  Pronunciation pronounce_initialism(std::string_view word) const {
    Pronunciation phones;
    for (std::size_t i = 0; i < word.size(); ++i) {
      const WordPronunciations& letter = entries_.at(word.substr(i, 1));
      // The first entry of "a" is the article.
      if (!letter.empty()) phones += (phones.empty() ? "" : " ") + letter.back();
    }
    return phones;
  }

  std::unordered_map<std::string_view, WordPronunciations> entries_;
};

std::wstring read_code_points(const std::filesystem::path& file) {
  const std::string text = io::read_text_file(file);
  std::wstring code_points;
  for (ByteSpan bytes = view_as_bytes(text); !bytes.empty();) {
    utf8proc_int32_t code_point = 0;
    const auto byte_count = utf8proc_iterate(bytes.data(), std::ssize(bytes), &code_point);
    if (byte_count < 0) {
      const std::string location = std::format("line {}", 1 + std::ranges::count(code_points, L'\n'));
      throw Error({file, location, "the transcript is not UTF-8 text", "save it as plain text in UTF-8"});
    }
    code_points += static_cast<wchar_t>(code_point);
    bytes = bytes.subspan(byte_count);
  }
  return code_points;
}

}  // namespace

std::vector<WordPronunciations> read_transcript(const std::filesystem::path& file,
                                                const std::filesystem::path& dictionary_path) {
  const std::wstring text = read_code_points(file);
  const std::vector<Readings> words = normalize_text(text);
  if (words.empty()) {
    throw Error(
        {.file = file,
         .message = text.empty() ? "the transcript is empty" : "the transcript has no words in the Latin alphabet",
         .fix = "write the English words in it, or omit it; other languages need the phonetic mode"});
  }
  const Lexicon lexicon(dictionary_path, words);
  std::vector<WordPronunciations> transcript;
  for (const Readings& readings : words) {
    WordPronunciations& pronunciations = transcript.emplace_back();
    for (const std::string& reading : readings) pronunciations.append_range(lexicon.pronounce_reading(reading));
  }
  return transcript;
}

}  // namespace kadr::speech
