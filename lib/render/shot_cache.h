#pragma once

#include <array>
#include <functional>
#include <map>
#include <memory>
#include <mutex>

#include "core/time.h"

namespace kadr::render {

/// The untyped core of `ShotCache`.
class UntypedShotCache {
 public:
  using Pointer = std::shared_ptr<const void>;

  Pointer get_or_create_value(int key, const std::function<Pointer()>& create_value);

 private:
  struct Entry;

  std::mutex mutex_;
  std::map<int, std::weak_ptr<Entry>> entries_;
  std::array<std::shared_ptr<Entry>, 2> newest_entries_;  ///< Threads cross a cut at different times.
};

/// One `Value` per shot, created on first use. A value stays cached while a caller holds it or it is one of the two
/// newest, so memory depends on the thread count and not on the number of shots. Thread-safe.
template <typename Value>
class ShotCache {
 public:
  /// The value of the shot `frames`. If it is not cached, one caller constructs it from `arguments`, and concurrent
  /// callers execute the constructor's parallel tasks. All of them receive its exception.
  template <typename... Arguments>
  std::shared_ptr<const Value> get_or_create_value(FrameRange frames, const Arguments&... arguments) {
    const auto create_value = [&] { return std::make_shared<const Value>(arguments...); };
    return std::static_pointer_cast<const Value>(cache_.get_or_create_value(frames.first, std::cref(create_value)));
  }

 private:
  UntypedShotCache cache_;
};

}  // namespace kadr::render
