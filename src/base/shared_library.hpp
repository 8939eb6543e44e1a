#pragma once

namespace headrace {

/// A C library that few commands need, and so is loaded on first use instead of at each start. It stays loaded.
class SharedLibrary {
 public:
  /// `name` is as in "libcurl.so.4". Both throw `Internal` for what is not there.
  explicit SharedLibrary(const char* name);
  [[nodiscard]] void* find(const char* symbol) const;

 private:
  void* handle_;
};

}  // namespace headrace

/// The library's function of that name, with the type that its header declares.
#define HEADRACE_FUNCTION(library, name) reinterpret_cast<decltype(&::name)>((library).find(#name))
