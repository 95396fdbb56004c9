#pragma once

#include <cstdint>

namespace kadr::output {

/// The value of --compression: whether PNG encoding minimizes time or file size.
enum class Compression : std::uint8_t { fast, small };

}  // namespace kadr::output
