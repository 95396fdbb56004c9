#pragma once

#include <memory>

namespace kadr {

template <auto kFree>
struct FunctionDeleter {
  void operator()(auto* object) const { kFree(object); }
};

/// Owns an object of a C library, which `kFree` releases.
template <typename Object, auto kFree>
using CHandle = std::unique_ptr<Object, FunctionDeleter<kFree>>;

}  // namespace kadr
