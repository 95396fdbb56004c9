#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace kadr {

/// Replaces, copies or removes one or two values of `text`. Empty unless `text` is a JSON object or array.
/// The result is valid JSON, whereas byte-level mutations rarely pass the parser and reach the loaders.
std::optional<std::string> mutate_json(std::string_view text, unsigned seed);

}  // namespace kadr
