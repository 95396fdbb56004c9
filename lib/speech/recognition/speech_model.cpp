#include "speech/recognition/speech_model.h"

#include <pocketsphinx.h>
#include <sphinxbase/err.h>

#include <array>
#include <cstdarg>
#include <cstdio>
#include <mutex>
#include <ranges>
#include <set>

#include "core/error.h"
#include "core/text.h"

namespace kadr::speech {
namespace {

namespace fs = std::filesystem;

Error make_model_error(const fs::path& directory, std::string message) {
  return Error({.file = directory,
                .message = std::move(message),
                .fix = "install pocketsphinx-en-us, or specify a directory with the layout of its en-us"});
}

/// Returns the first entry of `directory`, in name order, that satisfies `is_match`.
fs::path find_model_entry(const fs::path& directory, const std::string& description,
                          bool (*is_match)(const fs::path&)) {
  std::error_code ignored_error;
  const fs::directory_iterator entries(directory, ignored_error);
  for (const fs::path& entry : std::set<fs::path>(begin(entries), end(entries))) {
    if (is_match(entry)) return entry;
  }
  throw make_model_error(directory, "the speech model has no " + description);
}

bool is_phone_model(const fs::path& file) { return file.string().ends_with("phone.lm.bin"); }

/// Discards log messages. A fatal message is thrown as an `Error`, since PocketSphinx would call exit after it.
void handle_sphinx_message(void*, err_lvl_t level, const char* format, ...) {
  if (level != ERR_FATAL) return;
  std::array<char, 1024> message{};
  va_list arguments;
  va_start(arguments, format);
  std::vsnprintf(message.data(), message.size(), format, arguments);
  va_end(arguments);
  throw Error({.message = "the speech model is corrupt: " + escape_control_characters(trim_whitespace(message.data())),
               .fix = "install the model again"});
}

}  // namespace

SpeechModel::SpeechModel(const fs::path& directory) : directory_(directory.empty() ? KADR_SPEECH_MODEL : directory) {
  if (!is_directory(directory_)) throw make_model_error(directory_, "the speech model directory does not exist");
}

fs::path SpeechModel::find_acoustic_model() const {
  return find_model_entry(directory_, "acoustic model (a subdirectory that contains \"mdef\")",
                          [](const fs::path& entry) { return exists(entry / "mdef"); });
}

fs::path SpeechModel::find_dictionary() const {
  return find_model_entry(directory_, "dictionary (*.dict)", [](const fs::path& entry) {
    return entry.extension() == ".dict" || entry.extension() == ".dic";
  });
}

fs::path SpeechModel::find_word_language_model() const {
  return find_model_entry(directory_, "language model (*.lm.bin)", [](const fs::path& entry) {
    return entry.string().ends_with(".lm.bin") && !is_phone_model(entry);
  });
}

fs::path SpeechModel::find_phone_language_model() const {
  return find_model_entry(directory_, "phone model (*phone.lm.bin)", is_phone_model);
}

SphinxConfig SpeechModel::make_config(std::vector<std::string> options) const {
  static std::once_flag logging_flag;
  std::call_once(logging_flag, [] {
    err_set_logfp(nullptr);
    err_set_callback(handle_sphinx_message, nullptr);
  });
  // Removing silence would shift all later times.
  options.insert(options.end(), {"-hmm", find_acoustic_model().string(), "-remove_silence", "no"});
  std::vector arguments(std::from_range, std::views::transform(options, [](std::string& text) { return text.data(); }));
  return {cmd_ln_parse_r(nullptr, ps_args(), static_cast<int32>(arguments.size()), arguments.data(), TRUE),
          cmd_ln_free_r};
}

}  // namespace kadr::speech
