#pragma once

#include <filesystem>
#include <string>
#include <variant>
#include <vector>

namespace kadr::io {

/// The value that a `JsonField` refers to. Members are in file order, which sprite sheets and rigs depend on.
struct JsonNode {
  struct Array {
    std::vector<JsonNode> items;
  };
  struct Object {
    std::vector<JsonNode> members;
  };

  std::variant<std::nullptr_t, bool, double, std::string, Array, Object> value;
  std::string key;
  const JsonNode* parent = nullptr;
};

/// The only node without a parent.
struct JsonRoot : JsonNode {
  std::filesystem::path file;
};

}  // namespace kadr::io
