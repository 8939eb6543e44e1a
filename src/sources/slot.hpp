#pragma once

#include <memory>
#include <optional>
#include <string>

#include "sources/input.hpp"

namespace headrace::sources {

/// One of a source's files, on its way into the next landing.
struct Slot {
  std::string path;
  Digest digest;
  std::optional<engine::Part> part;
  store::Shape shape;
  /// Set if the rows must be converted. Its fields then speak for the file, and `part` is at best a first try.
  std::unique_ptr<Input> input;
  /// The spelling of each field in that try, if every cell fitted.
  std::optional<std::vector<Spelling>> written_as;
  /// How the file looked before it was read. Nothing if this landing has not read it.
  std::optional<store::FileDigests::Look> look;
};

/// For `Slot::written_as`.
std::vector<Spelling> spellings_of(const Input& input);

/// Notes how the slot's file looks, and its digest.
void look_before_reading(const project::Source& source, const Site& site, Slot& slot);

/// Throws `SourceChanged` unless the file has been the same since `slot.look`.
void check_unchanged(const project::Source& source, const Site& site, const Slot& slot);

Error changed_while_read(const project::Source& source, const std::string& path);

}  // namespace headrace::sources
