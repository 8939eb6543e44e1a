#include "sources/slot.hpp"

#include <algorithm>

#include "sources/faults.hpp"
#include "sources/listing.hpp"

namespace headrace::sources {

Error changed_while_read(const project::Source& source, const std::string& path) {
  return file_fault(source, Code::SourceChanged, path, 0,
                    "the file changed while it was being read; refresh again once it is complete");
}

void look_before_reading(const project::Source& source, const Site& site, Slot& slot) {
  const std::string file = absolute_path(site, slot.path);
  slot.look = store::FileDigests::Look::at(file);
  const auto digest = site.parts.digests().digest(file);
  if (!digest) throw changed_while_read(source, slot.path);
  slot.digest = *digest;
}

void check_unchanged(const project::Source& source, const Site& site, const Slot& slot) {
  const std::string file = absolute_path(site, slot.path);
  const bool same_stamp = stamp_of(file) == slot.look->stamp;
  // A file that was written a moment before may have been written again with no trace in its stamp.
  if (!same_stamp || (!slot.look->settled && site.parts.digests().digest(file) != slot.digest))
    throw changed_while_read(source, slot.path);
}

std::vector<Spelling> spellings_of(const Input& input) {
  std::vector<Spelling> spellings(input.fields.size());
  // Where every cell fitted and none has a second reading, the spelling made no difference.
  std::ranges::transform(input.fields, spellings.begin(), [](const Field& field) {
    return field.profile.two_readings ? field.spelling : kPointOrDayFirst;
  });
  return spellings;
}

}  // namespace headrace::sources
