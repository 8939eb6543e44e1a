#pragma once

#include <cstdint>
#include <memory>
#include <set>

#include "read/answer.hpp"
#include "store/leases.hpp"
#include "workspace/served.hpp"

namespace headrace::workspace {

/// Gives a snapshot the newest landing of some sources, as far as their checks pass it on. What it gives can be read
/// for as long as this lives.
class FreshSources {
 public:
  /// `reached` has positions in the snapshot's manifest. It tells `origin` what will be read.
  FreshSources(Workspace& workspace, Served& served, const std::set<std::uint32_t>& reached, read::Origin& origin);
  FreshSources(const FreshSources&) = delete;
  FreshSources& operator=(const FreshSources&) = delete;
  ~FreshSources();

 private:
  class Gate;

  store::Lease parts_;
  std::unique_ptr<Gate> gate_;
};

}  // namespace headrace::workspace
