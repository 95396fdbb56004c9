#pragma once

#include <optional>
#include <string>
#include <string_view>

#include <CLI/CLI.hpp>

#include "core/error.h"
#include "load/load_scene.h"
#include "output/compression.h"

// Options common to several commands. Each stores its value in a variable that must outlive parsing.

namespace kadr::app {

/// Adds an option that `parse` converts to an optional value. If that is empty, the error quotes `expected_format`.
template <typename Target, typename Parse>
CLI::Option* add_parsed_option(CLI::App& command, const std::string& name, Target& target, Parse parse,
                               const std::string& help, const std::string& expected_format) {
  const auto store_value = [&target, parse, name, expected_format](const std::string& text) {
    const auto value = parse(text);
    if (!value) throw CLI::ValidationError(name, "expected " + expected_format + ", not " + quote_text(text));
    target = *value;
  };
  return command.add_option_function<std::string>(name, store_value, help);
}

/// Adds an integer option in [`min_value`, `max_value`]. The initial value of `target` is the default.
CLI::Option* add_count_option(CLI::App& command, const std::string& name, int& target, int min_value, int max_value,
                              std::string_view help);

/// `--frames A-B`.
void add_frames_option(CLI::App& command, std::optional<FrameRange>& frames);

/// `--compression fast|small`.
void add_compression_option(CLI::App& command, output::Compression& compression);

/// `--speech-model DIR`.
void add_speech_model_option(CLI::App& command, load::LoadOptions& options);

/// `--scale`, `--size`, `--fps`, `--background`, `--speech-model`, and the options for rigs.
void add_load_options(CLI::App& command, load::LoadOptions& options);

}  // namespace kadr::app
