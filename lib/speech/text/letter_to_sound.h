#pragma once

#include <string_view>

#include "speech/phones.h"

namespace kadr::speech {

/// Applies English letter-to-sound rules to a lower-case, out-of-vocabulary `word`. Empty if it has no letter a to z.
Pronunciation guess_pronunciation(std::string_view word);

}  // namespace kadr::speech
