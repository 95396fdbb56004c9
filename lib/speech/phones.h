#pragma once

#include <string>
#include <vector>

#include "speech/loudness.h"

namespace kadr::speech {

/// Space-separated ARPAbet phones, as in "HH AH L OW".
using Pronunciation = std::string;

/// The alternative pronunciations of one transcript word, the most likely first.
using WordPronunciations = std::vector<Pronunciation>;

struct TimedPhone {
  std::string name;
  TickRange ticks;
};

/// Phones sorted by time. Gaps between them are silence.
using PhoneTrack = std::vector<TimedPhone>;

}  // namespace kadr::speech
