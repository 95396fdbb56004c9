#pragma once

#include <string>

namespace kadr::io {

/// A shared library loaded at run time, so that commands that do not use it do not pay for it at start-up.
/// It is never unloaded: function pointers stay valid after this object is destroyed.
class SharedLibrary {
 public:
  /// Throws an `Error` that suggests installing the Debian package `package_name` if `soname` cannot be loaded.
  SharedLibrary(const std::string& soname, std::string package_name);

  /// Throws an `Error` if the library does not export `symbol_name`.
  template <class Function>
  Function* get_function(const char* symbol_name) const {
    return reinterpret_cast<Function*>(get_symbol(symbol_name));
  }

 private:
  void* get_symbol(const char* symbol_name) const;
  [[noreturn]] void throw_loader_error() const;

  std::string package_name_;
  void* handle_;
};

}  // namespace kadr::io
