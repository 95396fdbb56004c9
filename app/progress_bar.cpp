#include "progress_bar.h"

#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cassert>
#include <chrono>
#include <cmath>
#include <cstdint>
#include <cstdio>
#include <format>
#include <mutex>

#include "core/error.h"

namespace kadr::app {
namespace {

void replace_terminal_line(std::string_view line) { std::fputs(std::format("\r{}\x1b[K", line).c_str(), stderr); }

int get_terminal_column_count() {
  winsize window{};
  return ::ioctl(STDERR_FILENO, TIOCGWINSZ, &window) == 0 && window.ws_col > 0 ? window.ws_col : 80;
}

std::string format_duration(long long seconds) {
  if (seconds < 3600) return std::format("{}:{:02}", seconds / 60, seconds % 60);
  return std::format("{}:{:02}:{:02}", seconds / 3600, seconds / 60 % 60, seconds % 60);
}

class ProgressBar final : public ProgressObserver {
 public:
  void begin_task(std::string_view label, int frame_count) override {
    label_ = escape_control_characters(label);
    frame_count_ = frame_count;
    start_time_ = next_draw_time_ = Clock::now();
  }

  /// Never blocks: while one thread draws, the others only count.
  void count_frame() override {
    ++completed_count_;
    const std::unique_lock lock(draw_mutex_, std::try_to_lock);
    const Clock::time_point now = Clock::now();
    if (!lock || now < next_draw_time_) return;
    next_draw_time_ = now + std::chrono::milliseconds(100);
    const std::chrono::duration<double> elapsed_time = now - start_time_;
    replace_terminal_line(format_progress_line(label_, completed_count_, frame_count_, elapsed_time.count(),
                                               get_terminal_column_count()));
  }

  void end_task() override {
    if (completed_count_.exchange(0) > 0) replace_terminal_line("");
  }

 private:
  using Clock = std::chrono::steady_clock;

  std::string label_;
  int frame_count_ = 0;
  std::atomic<int> completed_count_ = 0;
  std::mutex draw_mutex_;
  Clock::time_point start_time_;
  Clock::time_point next_draw_time_;
};

}  // namespace

ProgressObserver* get_progress_bar() {
  static ProgressBar progress_bar;
  return ::isatty(STDERR_FILENO) != 0 ? &progress_bar : nullptr;
}

std::string format_progress_line(std::string_view label, int completed_count, int frame_count, double elapsed_seconds,
                                 int column_count) {
  assert(completed_count > 0 && completed_count <= frame_count && column_count > 0);
  constexpr int kMinBarWidth = 10;
  constexpr int kMaxBarWidth = 30;
  const double rate = completed_count / std::max(elapsed_seconds, 1e-6);
  const std::string statistics =
      std::format("{}/{}  {:.{}f} frames/s  {} left", completed_count, frame_count, rate, rate < 10 ? 1 : 0,
                  format_duration(std::llround((frame_count - completed_count) / rate)));
  // A carriage return cannot overwrite a line that has wrapped.
  const int bar_width = std::min(kMaxBarWidth, column_count - 5 - static_cast<int>(label.size() + statistics.size()));
  if (bar_width < kMinBarWidth) return statistics.substr(0, column_count - 1);
  const std::string filled_bar(std::int64_t{bar_width} * completed_count / frame_count, '#');
  return std::format("{} [{:-<{}}] {}", label, filled_bar, bar_width, statistics);
}

}  // namespace kadr::app
