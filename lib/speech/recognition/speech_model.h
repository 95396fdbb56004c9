#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <vector>

struct cmd_ln_s;

namespace kadr::speech {

using SphinxConfig = std::unique_ptr<cmd_ln_s, int (*)(cmd_ln_s*)>;

/// A PocketSphinx model directory. Each `find_` function searches it when called, and throws if the entry is missing.
class SpeechModel {
 public:
  /// An empty `directory` selects the installed US English model.
  explicit SpeechModel(const std::filesystem::path& directory);

  const std::filesystem::path& get_directory() const { return directory_; }
  std::filesystem::path find_acoustic_model() const;
  std::filesystem::path find_dictionary() const;
  std::filesystem::path find_word_language_model() const;
  std::filesystem::path find_phone_language_model() const;

  /// Adds the options common to all passes to `options`, which alternates names and values.
  SphinxConfig make_config(std::vector<std::string> options) const;

 private:
  std::filesystem::path directory_;
};

}  // namespace kadr::speech
