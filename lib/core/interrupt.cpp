#include "core/interrupt.h"

#include <poll.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <cerrno>
#include <csignal>

namespace kadr {
namespace {

std::atomic<int> received_signal = 0;
std::atomic<int> deferral_count = 0;

// Stores the signal, then loads the count. InterruptDeferralGuard uses the reverse order, so one observes the other.
void handle_interrupt(int signal_number) {
  received_signal = signal_number;
  if (deferral_count == 0) exit_if_interrupted();
}

/// A closed pipe to a subprocess remains a write error, so that the subprocess's error can be reported.
void handle_broken_pipe(int signal_number) {
  const int saved_errno = errno;
  std::array<pollfd, 2> streams{{{.fd = STDOUT_FILENO}, {.fd = STDERR_FILENO}}};
  ::poll(streams.data(), streams.size(), 0);
  if (((streams[0].revents | streams[1].revents) & (POLLERR | POLLHUP)) != 0) handle_interrupt(signal_number);
  errno = saved_errno;
}

}  // namespace

void install_signal_handlers() {
  for (const int signal_number : {SIGINT, SIGTERM, SIGHUP}) {
    // A signal that the parent process ignores, as nohup does, remains ignored.
    if (std::signal(signal_number, handle_interrupt) == SIG_IGN) std::signal(signal_number, SIG_IGN);
  }
  std::signal(SIGPIPE, handle_broken_pipe);
  std::signal(SIGXFSZ, SIG_IGN);
}

void throw_if_interrupted() {
  if (received_signal != 0) throw InterruptedException();
}

bool is_output_pipe_closed() { return received_signal == SIGPIPE; }

void exit_if_interrupted() {
  if (const int signal_number = received_signal; signal_number != 0) {
    std::signal(signal_number, SIG_DFL);
    std::raise(signal_number);
  }
}

InterruptDeferralGuard::InterruptDeferralGuard() {
  ++deferral_count;
  if (received_signal != 0) {
    --deferral_count;
    throw InterruptedException();
  }
}

InterruptDeferralGuard::InterruptDeferralGuard(InterruptDeferralGuard&&) noexcept { ++deferral_count; }

InterruptDeferralGuard::~InterruptDeferralGuard() { --deferral_count; }

}  // namespace kadr
