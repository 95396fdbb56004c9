#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "io/json.h"

namespace kadr::assets {

/// Maps names to indices, which are assigned in insertion order.
class NameTable {
 public:
  /// `item_noun` describes an item in error messages, as in "bone".
  explicit NameTable(std::string item_noun, const std::vector<std::string>& names = {})
      : item_noun_(std::move(item_noun)) {
    for (const std::string& name : names) append_name(name);
  }

  /// Each of `items` has a `name` member.
  static NameTable from_named_items(std::string item_noun, const auto& items) {
    NameTable table(std::move(item_noun));
    for (const auto& item : items) table.append_name(item.name);
    return table;
  }

  /// Returns the new index. Throws at `error_field` if `name` is a duplicate.
  std::uint32_t add_name(const std::string& name, const io::JsonField& error_field);

  /// Without an exact match, ignores Unicode normalization: names derived from file names may be in NFD.
  std::optional<std::uint32_t> find_index(std::string_view name) const;
  /// Throws at `error_field`, and suggests the nearest name, if `name` is unknown.
  std::uint32_t get_index(std::string_view name, const io::JsonField& error_field) const;
  std::uint32_t resolve_value(const io::JsonField& field) const { return get_index(field.get_string(), field); }
  std::uint32_t resolve_key(const io::JsonField& field) const { return get_index(field.get_key(), field); }

  const std::vector<std::string>& get_names() const { return names_; }
  std::size_t get_count() const { return names_.size(); }

 private:
  std::uint32_t append_name(const std::string& name);

  std::string item_noun_;
  std::vector<std::string> names_;
  std::map<std::string, std::uint32_t, std::less<>> indices_;
  std::map<std::string, std::uint32_t> nfc_indices_;  ///< Non-ASCII names, normalized.
};

}  // namespace kadr::assets
