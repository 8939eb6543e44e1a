#include "store/leases.hpp"

#include <fcntl.h>

#include <cerrno>

namespace headrace::store {
namespace {

/// Runs are numbered from 1.
constexpr std::int64_t kTurnByte = 0;

/// Locks of this kind belong to the open file, not to the process, so two in one process see each other.
struct flock request(const File& file, const fs::path& path, int command, short type, std::int64_t byte) {
  struct flock lock{.l_type = type, .l_whence = SEEK_SET, .l_start = byte, .l_len = 1};
  if (::fcntl(file.descriptor(), command, &lock) == 0) return lock;
  if (errno != EAGAIN && errno != EACCES) fail_on_file("lock", path);
  return {.l_type = F_UNLCK};
}

}  // namespace

std::optional<Lease> Leases::try_turn() const {
  File file(file_, O_RDWR);
  if (request(file, file_, F_OFD_SETLK, F_WRLCK, kTurnByte).l_type == F_UNLCK) return std::nullopt;
  return Lease(std::move(file));
}

Lease Leases::hold_run(std::int64_t number) const {
  File file(file_, O_RDONLY);
  request(file, file_, F_OFD_SETLK, F_RDLCK, number);
  return Lease(std::move(file));
}

bool Leases::is_held(std::int64_t number) const {
  return request(File(file_, O_RDONLY), file_, F_OFD_GETLK, F_WRLCK, number).l_type != F_UNLCK;
}

}  // namespace headrace::store
