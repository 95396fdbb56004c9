#include "assets/name_table.h"

#include <format>

#include "core/unicode.h"

namespace kadr::assets {

std::uint32_t NameTable::append_name(const std::string& name) {
  const auto index = static_cast<std::uint32_t>(names_.size());
  indices_.try_emplace(name, index);
  if (!is_ascii(name)) nfc_indices_.try_emplace(normalize_nfc(name), index);
  names_.push_back(name);
  return index;
}

std::uint32_t NameTable::add_name(const std::string& name, const io::JsonField& error_field) {
  if (!indices_.contains(name)) return append_name(name);
  throw error_field.make_error(std::format("another {} is named {}", item_noun_, quote_text(name)),
                               "rename one of them");
}

std::optional<std::uint32_t> NameTable::find_index(std::string_view name) const {
  if (const auto entry = indices_.find(name); entry != indices_.end()) return entry->second;
  const auto entry = nfc_indices_.find(normalize_nfc(name));
  return entry != nfc_indices_.end() ? std::optional(entry->second) : std::nullopt;
}

std::uint32_t NameTable::get_index(std::string_view name, const io::JsonField& error_field) const {
  if (const auto index = find_index(name)) return *index;
  throw error_field.make_error(std::format("no {} is named {}", item_noun_, quote_text(name)),
                               suggest_name(name, names_));
}

}  // namespace kadr::assets
