#pragma once

#include <string>

#include <nlohmann/json.hpp>

namespace kadr::io {

/// Returns `value` on one line. Replaces invalid UTF-8, which a file name may contain.
inline std::string serialize_json(const nlohmann::ordered_json& value) {
  return value.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

}  // namespace kadr::io
