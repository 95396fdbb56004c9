#pragma once

#include <gtest/gtest.h>
#include <hwy/targets.h>

namespace kadr {

/// Calls `run_test`, which must not throw, once for each instruction set that both the build and this CPU support.
void for_each_simd_target(const auto& run_test) {
  const auto select_target = [](std::int64_t target) {
    hwy::SetSupportedTargetsForTest(target);
    hwy::GetChosenTarget().Update(hwy::SupportedTargets());
  };
  for (const std::int64_t target : hwy::SupportedAndGeneratedTargets()) {
    SCOPED_TRACE(hwy::TargetName(target));
    select_target(target);
    run_test();
  }
  select_target(0);
}

}  // namespace kadr
