#include "io/shared_library.h"

#include <dlfcn.h>

#include <format>
#include <string>
#include <utility>

#include "core/error.h"

namespace kadr::io {

SharedLibrary::SharedLibrary(const std::string& soname, std::string package_name)
    : package_name_(std::move(package_name)), handle_(dlopen(soname.c_str(), RTLD_LAZY | RTLD_LOCAL)) {
  if (handle_ == nullptr) throw_loader_error();
}

void* SharedLibrary::get_symbol(const char* symbol_name) const {
  void* const symbol = dlsym(handle_, symbol_name);
  if (symbol == nullptr) throw_loader_error();
  return symbol;
}

void SharedLibrary::throw_loader_error() const {
  throw Error({.message = std::format("cannot load a shared library: {}", dlerror()),
               .fix = std::format("install or upgrade the package {}", package_name_)});
}

}  // namespace kadr::io
