#pragma once

#include <filesystem>
#include <initializer_list>
#include <limits>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "core/error.h"
#include "core/geometry.h"

namespace kadr::io {

struct JsonNode;

/// A pointer-sized handle to a JSON value, with its file and location for error messages. Valid for the lifetime of its
/// `JsonDocument`. Accessors throw `Error` if the value has another type.
class JsonField {
 public:
  explicit JsonField(const JsonNode& node) : node_(&node) {}

  bool is_null() const;
  bool is_bool() const;
  bool is_number() const;
  bool is_string() const;
  bool is_array() const;
  bool is_object() const;

  bool get_bool() const;
  /// Throws if the magnitude exceeds `limits::kMaxNumberMagnitude`.
  double get_number() const;
  double get_number(double min, double max) const;
  /// Accepts an integer in [min, max], even if written as 1.0.
  int get_int(int min, int max) const;
  const std::string& get_string() const;
  /// Reads `[x, y]`.
  Vec2 get_vec2() const;
  /// Resolves a string relative to the directory of `get_file()`.
  std::filesystem::path get_path() const;

  /// Returns the value that `choices` maps this string to.
  template <typename Value>
  Value get_enum(std::initializer_list<std::pair<std::string_view, Value>> choices) const {
    for (const auto& [name, value] : choices) {
      if (name == get_string()) return value;
    }
    std::vector<std::string> names;
    for (const auto& choice : choices) names.emplace_back(choice.first);
    throw make_error("unknown value " + quote_text(get_string()), suggest_name(get_string(), names));
  }

  /// Returns the items of an array.
  std::vector<JsonField> get_items() const;
  /// Returns the members of an object in file order. `get_key()` returns the key of each.
  std::vector<JsonField> get_members() const;
  /// Returns the items or members, or an empty vector for a scalar.
  std::vector<JsonField> get_children() const;

  /// A linear search. Use `get_members()` to read a large object.
  std::optional<JsonField> find_member(std::string_view name) const;
  /// Throws if the member is missing.
  JsonField operator[](std::string_view name) const;
  double get_number_or(std::string_view name, double default_value) const;
  bool get_bool_or(std::string_view name, bool default_value) const;
  std::string get_string_or(std::string_view name, std::string_view default_value) const;

  /// Throws if the object has a key outside `valid_keys`, and suggests the most similar one.
  void require_known_keys(std::span<const std::string_view> valid_keys) const;
  void require_known_keys(std::initializer_list<std::string_view> valid_keys) const {
    require_known_keys(std::span(valid_keys));
  }

  const std::string& get_key() const;
  const std::filesystem::path& get_file() const;
  std::string get_pointer() const;
  /// Identifies the value: equal for two handles exactly if they refer to the same node.
  const void* get_node_id() const { return node_; }

  [[nodiscard]] Error make_error(std::string message, std::string fix = {}) const;

 private:
  const JsonNode* node_;
};

/// Throws an error at `field` if `count` exceeds `limit`.
void check_limit(const JsonField& field, std::size_t count, std::size_t limit, std::string_view plural_noun);

/// Limits the total object count of all arrays named `key`. Parsing stops as soon as it is exceeded.
struct JsonListLimit {
  std::string_view key;  ///< A plural noun, since the error message uses it as one.
  std::size_t max_count = std::numeric_limits<std::size_t>::max();
};

/// A parsed JSON file. Comments are allowed; duplicate keys and nesting beyond `limits::kMaxJsonDepth` are errors.
class JsonDocument {
 public:
  /// `file` is the name of `text` in error messages, and the base of its relative paths.
  JsonDocument(std::string_view text, std::filesystem::path file, const JsonListLimit& limit = {});
  static JsonDocument read_from_file(const std::filesystem::path& file, const JsonListLimit& limit = {});

  JsonField get_root() const { return JsonField(*root_); }

 private:
  std::shared_ptr<const JsonNode> root_;
};

/// These return an empty vector for nullopt.
std::vector<JsonField> get_optional_items(const std::optional<JsonField>& array);
std::vector<JsonField> get_optional_members(const std::optional<JsonField>& object);

}  // namespace kadr::io
