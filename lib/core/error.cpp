#include "core/error.h"

#include <cerrno>
#include <cstdint>
#include <format>
#include <system_error>
#include <utility>

#include "core/unicode.h"

namespace kadr {
namespace {

std::string format_diagnostic(const Diagnostic& diagnostic) {
  std::string text;
  if (!diagnostic.file.empty()) text += escape_control_characters(diagnostic.file.string()) + ": ";
  if (!diagnostic.location.empty()) text += escape_control_characters(diagnostic.location) + ": ";
  text += diagnostic.message;
  if (!diagnostic.fix.empty()) text += "\n  fix: " + diagnostic.fix;
  return text;
}

}  // namespace

Error::Error(Diagnostic diagnostic)
    : std::runtime_error(format_diagnostic(diagnostic)), diagnostic_(std::move(diagnostic)) {}

Error make_system_error(const std::filesystem::path& file, std::string_view action) {
  const std::string reason = std::generic_category().message(errno);
  return Error({.file = file, .message = std::format("cannot {}: {}", action, reason)});
}

std::string escape_control_characters(std::string_view text) {
  std::string escaped_text;
  for (const std::uint32_t code_point : decode_utf8(text)) {
    if (code_point < 0x20 || code_point == 0x7f) {
      escaped_text += std::format("\\x{:02x}", code_point);
    } else if (code_point >= 0x80 && code_point < 0xa0) {  // The C1 control characters.
      escaped_text += std::format("\\u{:04x}", code_point);
    } else {
      escaped_text += encode_utf8(code_point);
    }
  }
  return escaped_text;
}

std::string quote_text(std::string_view text) { return '"' + escape_control_characters(text) + '"'; }

}  // namespace kadr
