#include "core/xml_escape.h"

#include <utility>

#include "core/error.h"
#include "core/text.h"

namespace kadr {

// XML cannot represent control characters, U+FFFE or U+FFFF.
std::string escape_xml(std::string_view text) {
  static constexpr std::pair<std::string_view, std::string_view> kReplacements[] = {
      {"&", "&amp;"}, {"<", "&lt;"}, {">", "&gt;"}, {"\"", "&quot;"}, {"\ufffe", "\ufffd"}, {"\uffff", "\ufffd"}};
  std::string escaped_text = escape_control_characters(text);
  for (const auto& [pattern, replacement] : kReplacements)
    escaped_text = replace_all(std::move(escaped_text), pattern, replacement);
  return escaped_text;
}

}  // namespace kadr
