#include "remote/cursor.hpp"

#include "base/record.hpp"

namespace headrace::remote {

std::optional<Cursor> cursor_of(const store::Landing* landing) {
  if (landing == nullptr || landing->cursor.empty()) return std::nullopt;
  return unpack<Cursor>(landing->cursor);
}

std::string packed(const Cursor& cursor) {
  return pack(cursor);
}

}  // namespace headrace::remote
