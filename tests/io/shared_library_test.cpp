#include "io/shared_library.h"

#include <gmock/gmock.h>

#include "core/error.h"

namespace kadr::io {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::ThrowsMessage;

TEST(SharedLibrary, ReturnsFunctionThatOutlivesTheObject) {
  auto* const compute_square_root = SharedLibrary("libm.so.6", "libc6").get_function<double(double)>("sqrt");

  EXPECT_EQ(compute_square_root(9), 3);
}

TEST(SharedLibrary, MissingLibraryErrorNamesSonameAndPackage) {
  EXPECT_THAT([] { SharedLibrary("libmissing.so.1", "libmissing1"); },
              ThrowsMessage<Error>(AllOf(HasSubstr("libmissing.so.1"), HasSubstr("package libmissing1"))));
}

TEST(SharedLibrary, MissingFunctionErrorNamesSymbolAndPackage) {
  EXPECT_THAT([] { SharedLibrary("libm.so.6", "libc6").get_function<void()>("missing_function"); },
              ThrowsMessage<Error>(AllOf(HasSubstr("missing_function"), HasSubstr("package libc6"))));
}

}  // namespace
}  // namespace kadr::io
