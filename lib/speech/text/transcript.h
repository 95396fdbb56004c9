#pragma once

#include <filesystem>

#include "speech/phones.h"

namespace kadr::speech {

/// Returns the pronunciations of each word of `file`. Out-of-vocabulary words use suffix and letter-to-sound rules.
std::vector<WordPronunciations> read_transcript(const std::filesystem::path& file,
                                                const std::filesystem::path& dictionary_path);

}  // namespace kadr::speech
