#include <cstddef>
#include <map>
#include <set>
#include <string_view>

#include "core/text.h"
#include "load/bake/bake.h"

namespace kadr::load {
namespace {

std::string sanitize_name(std::string name) {
  constexpr std::size_t kMaxByteCount = 120;
  if (name.size() > kMaxByteCount) {
    std::size_t end = kMaxByteCount;
    while (end > 0 && (static_cast<unsigned char>(name[end]) & 0xC0) == 0x80) --end;  // UTF-8 continuation byte.
    name.resize(end);
  }
  for (char& character : name) {
    const bool is_control = static_cast<unsigned char>(character) < ' ' || character == '\x7f';
    if (is_control || std::string_view(R"(/\:*?"<>|)").contains(character)) character = '_';
  }
  for (std::size_t i = 0; i < name.size() && name[i] == '.'; ++i) name[i] = '_';
  return name.empty() ? "_" : name;
}

}  // namespace

std::vector<std::string> make_directory_names(const std::vector<std::string>& names) {
  std::vector<std::string> directory_names(names.size());
  std::set<std::string> used_names;
  for (std::size_t i = 0; i < names.size(); ++i) {
    if (sanitize_name(names[i]) == names[i] && used_names.insert(convert_to_lowercase(names[i])).second) {
      directory_names[i] = names[i];
    }
  }
  std::map<std::string, int> collision_counts;
  for (std::size_t i = 0; i < names.size(); ++i) {
    if (!directory_names[i].empty()) continue;
    const std::string base_name = directory_names[i] = sanitize_name(names[i]);
    while (!used_names.insert(convert_to_lowercase(directory_names[i])).second) {
      directory_names[i] = base_name + '-' + std::to_string(++collision_counts[convert_to_lowercase(base_name)] + 1);
    }
  }
  return directory_names;
}

}  // namespace kadr::load
