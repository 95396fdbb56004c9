#pragma once

#include <span>
#include <string>
#include <string_view>

namespace kadr {

/// Returns a fix hint for the unknown JSON key `name`: its synonym in `valid_names`, or else `suggest_name`'s hint.
std::string suggest_key(std::string_view name, std::span<const std::string> valid_names);

}  // namespace kadr
