#pragma once

#include <string>

#include "compile/scope.hpp"

namespace headrace::compile {

/// While it lives, the names in one entry's SQL mean other rows on one connection. They are defined in a catalog of
/// their own, so that the SQL, its views and its macros run as written, and no other connection sees them.
class SideScope {
 public:
  SideScope(engine::Connection& connection, const store::Manifest& manifest, std::uint32_t entry, Timestamp as_of,
            const Scope::ScanOf& scan_of);
  SideScope(const SideScope&) = delete;
  SideScope& operator=(const SideScope&) = delete;
  ~SideScope() { leave(); }

 private:
  void leave() noexcept;

  engine::Connection& connection_;
  std::string leaving_;
};

}  // namespace headrace::compile
