#pragma once

#include <string>
#include <string_view>

#include "core/progress.h"

namespace kadr::app {

/// The observer that draws a bar on standard error and erases it when a task ends. Null unless that is a terminal.
ProgressObserver* get_progress_bar();

/// "lift-hall [#####-----] 120/240  310 frames/s  0:01 left", shorter than `column_count`.
std::string format_progress_line(std::string_view label, int completed_count, int frame_count, double elapsed_seconds,
                                 int column_count);

}  // namespace kadr::app
