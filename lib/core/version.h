#pragma once

#include <string_view>

namespace kadr {

std::string_view get_version();

}  // namespace kadr
