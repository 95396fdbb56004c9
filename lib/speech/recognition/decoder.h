#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "speech/phones.h"
#include "speech/recognition/cepstral_features.h"

struct ps_decoder_s;

namespace kadr::speech {

inline constexpr const char* kSilenceWord = "<sil>";

/// A finite-state grammar, which accepts the paths from state 0 to the last state.
struct Grammar {
  struct Arc {
    int from_state = 0;
    int to_state = 0;
    std::string word;  ///< Empty for an epsilon transition; two of these must not be consecutive.
    double probability = 1;
  };

  int state_count = 1;
  std::vector<Arc> arcs;

  /// Adds a new last state, which `word` reaches from the previous one.
  void append_word(const std::string& word) {
    arcs.push_back({state_count - 1, state_count, word});
    ++state_count;
  }
};

struct DecodedWord {
  std::string word;
  TickRange ticks;
  int score = 0;  ///< The acoustic log likelihood, relative to the best active senone.
};

enum class SearchMode {
  words,            ///< Uses the dictionary and the word language model.
  phones,           ///< Uses the phone language model.
  grammar,          ///< Loads no dictionary or language model, and decodes only with a `Grammar`.
  grammar_scoring,  ///< Like `grammar`, but evaluates every senone, so that scores are comparable between grammars.
};

/// A PocketSphinx decoder, for one thread at a time.
class Decoder {
 public:
  Decoder(const SpeechModel& model, SearchMode mode);

  /// Adds `word` unless the dictionary contains it. Returns false if the acoustic model lacks one of its phones.
  bool add_word(const std::string& word, const Pronunciation& pronunciation);
  /// Empty for silence and filler words.
  Pronunciation get_pronunciation(const std::string& word) const;
  /// Omits silence and filler words.
  std::vector<Pronunciation> get_pronunciations(std::span<const DecodedWord> words) const;

  /// Returns the most likely words under the language model.
  std::vector<DecodedWord> decode_words(const Utterance& utterance);
  /// Returns the most likely path through `grammar`, or no words if none reaches the last state.
  std::vector<DecodedWord> decode_words(const Utterance& utterance, const Grammar& grammar);
  /// Requires `SearchMode::phones`. Omits silence and noise.
  PhoneTrack decode_phones(const Utterance& utterance);
  /// Force-aligns the phones of `words`, which `word_decoder` decoded from `utterance`. Requires `SearchMode::grammar`.
  PhoneTrack align_phones(const Utterance& utterance, std::span<const DecodedWord> words, const Decoder& word_decoder);

 private:
  void refine_boundaries(const Utterance& utterance, std::span<TimedPhone> run);

  std::unique_ptr<ps_decoder_s, int (*)(ps_decoder_s*)> decoder_;
};

}  // namespace kadr::speech
