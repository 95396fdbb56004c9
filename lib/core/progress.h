#pragma once

#include <string_view>

namespace kadr {

/// Receives the progress of one task at a time. Libraries report to it through a `ProgressScope`.
class ProgressObserver {
 public:
  virtual ~ProgressObserver() = default;

  virtual void begin_task(std::string_view label, int frame_count) = 0;
  /// Called once per completed frame, concurrently from any thread.
  virtual void count_frame() = 0;
  /// Also called when the task fails.
  virtual void end_task() = 0;
};

/// Begins a task on construction and ends it on destruction. With a null `observer`, it does nothing.
class ProgressScope {
 public:
  ProgressScope(ProgressObserver* observer, std::string_view label, int frame_count) : observer_(observer) {
    if (observer_ != nullptr) observer_->begin_task(label, frame_count);
  }
  ProgressScope(const ProgressScope&) = delete;
  ProgressScope& operator=(const ProgressScope&) = delete;
  ~ProgressScope() {
    if (observer_ != nullptr) observer_->end_task();
  }

  void count_frame() const {
    if (observer_ != nullptr) observer_->count_frame();
  }

 private:
  ProgressObserver* observer_;
};

}  // namespace kadr
