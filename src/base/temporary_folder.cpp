#include "base/temporary_folder.hpp"

#include <cstdlib>

namespace headrace {

TemporaryFolder::TemporaryFolder(const fs::path& prefix) {
  std::string name = prefix.native() + "XXXXXX";
  if (::mkdtemp(name.data()) == nullptr) fail_on_file("create", name);
  path_ = name;
}

TemporaryFolder::~TemporaryFolder() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

}  // namespace headrace
