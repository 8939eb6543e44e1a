#include "base/shared_library.hpp"

#include <dlfcn.h>

#include "base/error.hpp"
#include "base/fmt.hpp"

namespace headrace {
namespace {

void* required(void* found) {
  if (found == nullptr) throw Error(Code::Internal, fmt("{}; install Headrace again", ::dlerror()));
  return found;
}

}  // namespace

SharedLibrary::SharedLibrary(const char* name) : handle_(required(::dlopen(name, RTLD_LAZY))) {}

void* SharedLibrary::find(const char* symbol) const {
  return required(::dlsym(handle_, symbol));
}

}  // namespace headrace
