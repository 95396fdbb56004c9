#pragma once

#include <string>
#include <string_view>

namespace kadr {

/// Escapes untrusted `text` for an XML attribute value or element content.
std::string escape_xml(std::string_view text);

}  // namespace kadr
