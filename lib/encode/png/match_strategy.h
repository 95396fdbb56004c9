#pragma once

#include <cstdint>

namespace kadr::encode {

/// Which LZ77 matches to search for, ordered from the fastest encoding to the smallest output.
enum class MatchStrategy : std::uint8_t { none, zero_runs, matches };

}  // namespace kadr::encode
