#include "speech/recognition/decoder.h"

#include <pocketsphinx.h>
#include <sphinxbase/ckd_alloc.h>

#include <algorithm>
#include <cassert>
#include <ranges>

#include "core/c_handle.h"
#include "core/error.h"
#include "core/text.h"

namespace kadr::speech {
namespace {

/// Returns alternating PocketSphinx option names and values.
std::vector<std::string> make_search_options(const SpeechModel& model, SearchMode mode) {
  // clang-format off
  if (mode == SearchMode::phones) {
    return {"-allphone", model.find_phone_language_model().string(), "-allphone_ci", "yes", "-ds", "2",
            "-beam", "1e-10", "-pbeam", "1e-10", "-lw", "1.5", "-pl_window", "0"};
  }
  if (mode == SearchMode::words) {
    // One narrow-beam pass with a 100 ms phone lookahead: a misrecognized word often has the correct visemes.
    return {"-lm", model.find_word_language_model().string(), "-dict", model.find_dictionary().string(),
            "-fwdflat", "no", "-maxwpf", "10", "-pl_window", "10", "-pl_weight", "5",
            "-maxhmmpf", "1200", "-topn", "3"};
  }
  return {"-fsgusefiller", "no", "-fsgusealtpron", "no", "-bestpath", "no", "-pl_window", "0",
          "-beam", "1e-80", "-pbeam", "1e-80", "-wbeam", "1e-60", "-topn", "2",
          "-compallsen", mode == SearchMode::grammar_scoring ? "yes" : "no"};
  // clang-format on
}

/// Without a dictionary, the decoder also reports phones in breath and reverberation.
bool is_near_speech(const Utterance& utterance, TickRange phone_ticks) {
  constexpr int kMaxUnvoicedTicks = 5;
  const TickRange neighborhood{std::max(phone_ticks.begin - kMaxUnvoicedTicks, utterance.ticks.begin),
                               std::min(phone_ticks.end + kMaxUnvoicedTicks, utterance.ticks.end)};
  return std::ranges::max(utterance.slice_ticks(neighborhood).opening) > 0;
}

/// Divides each word's ticks equally among its phones.
PhoneTrack distribute_phones(std::span<const DecodedWord> words, const Decoder& word_decoder) {
  PhoneTrack phones;
  for (const DecodedWord& word : words) {
    const Pronunciation pronunciation = word_decoder.get_pronunciation(word.word);
    const std::vector<std::string_view> names = split_words(pronunciation);
    const int phone_count = static_cast<int>(names.size());
    const auto get_phone_start = [&](int index) {
      return word.ticks.begin + word.ticks.get_tick_count() * index / phone_count;
    };
    for (int i = 0; i < phone_count; ++i)
      phones.push_back({std::string(names[i]), {get_phone_start(i), get_phone_start(i + 1)}});
  }
  return phones;
}

}  // namespace

Decoder::Decoder(const SpeechModel& model, SearchMode mode)
    : decoder_(ps_init(model.make_config(make_search_options(model, mode)).get()), ps_free) {
  if (!decoder_) {
    throw Error({.file = model.get_directory(),
                 .message = "PocketSphinx cannot load this speech model",
                 .fix = "install the model again"});
  }
  // `CepstralFeatures` has subtracted the mean. The model's feat.params would override a "-cmn" option.
  ps_get_feat(decoder_.get())->cmn = CMN_NONE;
}

bool Decoder::add_word(const std::string& word, const Pronunciation& pronunciation) {
  return !get_pronunciation(word).empty() ||
         ps_add_word(decoder_.get(), word.c_str(), pronunciation.c_str(), FALSE) >= 0;
}

Pronunciation Decoder::get_pronunciation(const std::string& word) const {
  const CHandle<char, ckd_free> phones(ps_lookup_word(decoder_.get(), word.c_str()));
  if (!phones || *phones == '+' || std::string_view(phones.get()) == "SIL") return {};
  return phones.get();
}

std::vector<Pronunciation> Decoder::get_pronunciations(std::span<const DecodedWord> words) const {
  std::vector<Pronunciation> pronunciations;
  for (const DecodedWord& word : words) pronunciations.push_back(get_pronunciation(word.word));
  std::erase(pronunciations, "");
  return pronunciations;
}

std::vector<DecodedWord> Decoder::decode_words(const Utterance& utterance) {
  std::vector<Cepstrum> cepstra(utterance.cepstra.begin(), utterance.cepstra.end());
  std::vector rows(std::from_range, std::views::transform(cepstra, [](Cepstrum& row) { return row.data(); }));
  ps_start_stream(decoder_.get());  // Resets the frame counter of the previous utterance.
  ps_start_utt(decoder_.get());
  ps_process_cep(decoder_.get(), rows.data(), static_cast<int>(rows.size()), FALSE, TRUE);
  ps_end_utt(decoder_.get());

  std::vector<DecodedWord> words;
  int previous_end = utterance.ticks.begin;
  for (ps_seg_t* segment = ps_seg_iter(decoder_.get()); segment != nullptr; segment = ps_seg_next(segment)) {
    int first_frame = 0;
    int last_frame = 0;
    int32 score = 0;
    ps_seg_frames(segment, &first_frame, &last_frame);
    ps_seg_prob(segment, &score, nullptr, nullptr);
    const int end = std::min(utterance.ticks.begin + last_frame + 1, utterance.ticks.end);
    if (end <= previous_end) continue;  // An epsilon transition.
    words.push_back({ps_seg_word(segment), {previous_end, end}, score});
    previous_end = end;
  }
  return words;
}

std::vector<DecodedWord> Decoder::decode_words(const Utterance& utterance, const Grammar& grammar) {
  constexpr const char* kSearchName = "grammar";
  logmath_t* const log_math = ps_get_logmath(decoder_.get());
  const CHandle<fsg_model_t, fsg_model_free> model(fsg_model_init(kSearchName, log_math, 1, grammar.state_count));
  model->start_state = 0;
  model->final_state = grammar.state_count - 1;
  for (const auto& [from_state, to_state, word, probability] : grammar.arcs) {
    assert(from_state < grammar.state_count && to_state < grammar.state_count);
    const int log_probability = logmath_log(log_math, probability);
    if (word.empty()) {
      fsg_model_null_trans_add(model.get(), from_state, to_state, log_probability);
    } else if (word == kSilenceWord && from_state == to_state) {
      fsg_model_add_silence(model.get(), kSilenceWord, from_state, static_cast<float>(probability));
    } else {
      fsg_model_trans_add(model.get(), from_state, to_state, log_probability,
                          fsg_model_word_add(model.get(), word.c_str()));
    }
  }
  if (ps_set_fsg(decoder_.get(), kSearchName, model.get()) < 0 || ps_set_search(decoder_.get(), kSearchName) < 0)
    return {};
  return decode_words(utterance);
}

PhoneTrack Decoder::decode_phones(const Utterance& utterance) {
  PhoneTrack phones;
  for (const auto& [name, ticks, score] : decode_words(utterance)) {
    if (name != "SIL" && !name.starts_with('+') && is_near_speech(utterance, ticks)) phones.push_back({name, ticks});
  }
  return phones;
}

PhoneTrack Decoder::align_phones(const Utterance& utterance, std::span<const DecodedWord> words,
                                 const Decoder& word_decoder) {
  PhoneTrack phones = distribute_phones(words, word_decoder);
  // The word alignment locates silence better than single phones do, so each contiguous run is aligned separately.
  const auto is_contiguous = [](const TimedPhone& a, const TimedPhone& b) { return a.ticks.end == b.ticks.begin; };
  // `refine_boundaries` modifies the ticks that `is_contiguous` reads, so the runs are determined first.
  const std::vector runs(std::from_range, std::views::chunk_by(phones, is_contiguous));
  for (const std::span<TimedPhone> run : runs) refine_boundaries(utterance, run);
  return phones;
}

/// The decoder reports only word boundaries, so each phone is added as a word. `run` is unchanged if decoding fails.
void Decoder::refine_boundaries(const Utterance& utterance, std::span<TimedPhone> run) {
  assert(!run.empty());
  Grammar grammar;
  for (const TimedPhone& phone : run) {
    add_word(phone.name, phone.name);
    grammar.append_word(phone.name);
  }
  const TickRange run_ticks{run.front().ticks.begin, run.back().ticks.end};
  const std::vector<DecodedWord> decoded_phones = decode_words(utterance.slice_ticks(run_ticks), grammar);
  if (decoded_phones.size() != run.size()) return;
  for (std::size_t i = 0; i < run.size(); ++i) run[i].ticks = decoded_phones[i].ticks;
  run.back().ticks.end = run_ticks.end;
}

}  // namespace kadr::speech
