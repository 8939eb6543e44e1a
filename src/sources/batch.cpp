#include "sources/batch.hpp"

#include <algorithm>
#include <set>

#include "base/fmt.hpp"
#include "base/parallel.hpp"
#include "base/text.hpp"
#include "engine/part_writer.hpp"
#include "sources/faults.hpp"
#include "sources/listing.hpp"
#include "sources/misfits.hpp"
#include "sources/parquet.hpp"
#include "sources/widening.hpp"

namespace headrace::sources {
namespace {

using Look = store::FileDigests::Look;

Error changed_under_us(const project::Source& source, const std::string& path) {
  return file_fault(source, Code::SourceChanged, path, 0,
                    "the file changed while it was being read; refresh again once it is complete");
}

Format format_for(const project::Source& source, const std::string& path) {
  const auto format = source.format.empty() ? format_of(path) : format_named(source.format);
  if (!format && !source.format.empty()) {
    throw declaration_fault(source, Code::InvalidValue,
                            fmt("unknown format '{}'; use csv, tsv, json, jsonl or parquet", source.format));
  }
  const std::string extension = lower(extension_of(path));
  if (!format && extension != "txt" && extension != "dat") {
    throw file_fault(source, Code::SourceMalformed, path, 0,
                     fmt("its name does not say that it is CSV, TSV, JSON or Parquet; save it as one of those, or {}",
                         advice(source, "format: csv")));
  }
  if (source.in_place && format != Format::Parquet) {
    throw declaration_fault(source, Code::InvalidValue,
                            fmt("`in_place` is for Parquet files, and {} is not one; remove that key", path));
  }
  return format.value_or(Format::Csv);
}

/// A column that the file has itself says more than a folder's name does.
void add_path_fields(std::vector<Field> fields, Input& input) {
  for (Field& field : fields) {
    if (!input.fields.empty() && input.find(field.name) == nullptr) input.fields.push_back(std::move(field));
  }
}

std::vector<Spelling> spellings_of(const Input& input) {
  std::vector<Spelling> spellings(input.fields.size());
  // Where every cell fitted and none has a second reading, the spelling made no difference.
  std::ranges::transform(input.fields, spellings.begin(), [](const Field& field) {
    return field.profile.two_readings ? field.spelling : kPointOrDayFirst;
  });
  return spellings;
}

store::PartColumn held_as(const Intake& intake, const Field* field, const engine::Column& column) {
  if (field == nullptr || !field->is_column()) return {.column = column, .empty = field == nullptr, .own = false};
  const bool declared = engine::find_column(intake.declared, column.name) != nullptr;
  const bool unfilled = field->form != Field::Form::Nested && !declared && !field->profile.filled &&
                        !has(field->profile.as[0], trait::kValue);
  return {column, field->judged && !declared, field->form == Field::Form::Typed ? field->empty : unfilled};
}

/// Whether DuckDB, matching parts by name and casting them to the schema, gives the column's values exactly.
bool reads_as(const store::PartColumn& held, const std::string& type, bool judged, bool some_part_has_type) {
  const std::string& own = held.column.type;
  if (own == type || held.partition) return true;
  const bool nested = type.ends_with(']') || type.starts_with("STRUCT(") || type == "JSON";
  if (held.empty && own == "VARCHAR") return judged && !nested;
  if (held.judged && judged && own == "BIGINT" && type == "DOUBLE") return true;
  // DuckDB would unite FLOAT with an integer as FLOAT, and only reading every value shows if it has nanoseconds' range.
  if (type == "TIMESTAMP_NS" || ((own == "FLOAT" || nested) && !some_part_has_type)) return false;
  return common_type(own, type) == type;
}

}  // namespace

void look_before_reading(const project::Source& source, const Site& site, Slot& slot) {
  const std::string file = absolute_path(site, slot.path);
  slot.look = Look::at(file);
  const auto digest = site.parts.digests().digest(file);
  if (!digest) throw changed_under_us(source, slot.path);
  slot.digest = *digest;
}

void check_unchanged(const project::Source& source, const Site& site, const Slot& slot) {
  const std::string file = absolute_path(site, slot.path);
  const bool same_stamp = stamp_of(file) == slot.look->stamp;
  // A file that was written a moment before may have been written again with no trace in its stamp.
  if (!same_stamp || (!slot.look->settled && site.parts.digests().digest(file) != slot.digest))
    throw changed_under_us(source, slot.path);
}

Batch::Batch(const Intake& intake, const store::Landing& before, bool writes)
    : intake_(intake), before_(before), writes_(writes), forecast_(intake, before) {}

Batch::~Batch() {
  std::error_code ignored;
  for (const fs::path& file : written_) fs::remove(file, ignored);
}

void Batch::release() {
  std::set<fs::path> unused(written_.begin(), written_.end());
  for (const Slot& slot : slots_) {
    if (slot.part && unused.erase(intake_.site.parts.path(*slot.part)) > 0) intake_.site.parts.adopt(*slot.part);
  }
  written_.assign(unused.begin(), unused.end());
}

fs::path Batch::new_part_path() {
  const std::scoped_lock lock(mutex_);
  return written_.emplace_back(intake_.new_path());
}

void Batch::each_slot(const std::vector<std::size_t>& indices,
                      const std::function<void(Slot&, engine::Connection&)>& work) {
  const auto run = [&](Slot& slot) {
    intake_.site.cancellation.check();
    engine::Connection connection(intake_.site.engine);
    try {
      work(slot, connection);
    } catch (const Error& error) {
      // A file that is half written is not at fault.
      if (slot.look && error.code() != Code::Cancelled &&
          stamp_of(absolute_path(intake_.site, slot.path)) != slot.look->stamp) {
        throw changed_under_us(intake_.source, slot.path);
      }
      throw;
    }
    if (slot.input) slot.input->release();
  };
  // Files that did not fit in memory side by side get another try, one at a time.
  std::vector<char> postponed(indices.size());
  std::atomic<bool> crowded = false;
  parallel_for(indices.size(), intake_.site.engine.threads(), [&](std::size_t i) {
    try {
      if (!crowded) return run(slots_[indices[i]]);
    } catch (const Error& error) {
      if (error.code() != Code::OutOfMemory) throw;
      crowded = true;
    }
    postponed[i] = 1;
  });
  for (std::size_t i = 0; i < indices.size(); ++i) {
    if (postponed[i] != 0) run(slots_[indices[i]]);
  }
}

Judgement Batch::read(const Survey& found, const store::Landing* last) {
  std::vector<std::size_t> pending;
  slots_.reserve(found.files.size());
  for (const SurveyedFile& file : found.files) {
    if (!file.kept || found.redeclared) pending.push_back(slots_.size());
    Slot& slot = slots_.emplace_back(file.path);
    if (!file.kept) continue;
    slot.digest = file.landed->digest;
    if (!file.landed->part) continue;
    slot.part = last->version.parts.at(*file.landed->part);
    slot.shape = last->shapes.at(file.landed->shape);
  }
  const auto converts = [&](std::size_t i) {
    return !intake_.declared.empty() || slots_[i].path.contains('=') || !intake_.options.filename.empty() ||
           format_for(intake_.source, slots_[i].path) != Format::Parquet;
  };
  if (std::ranges::any_of(pending, converts)) {
    engine::Connection connection(intake_.site.engine);
    define_cell_functions(connection);
  }
  const auto is_kept = [&](const Slot& slot) { return found.files[&slot - slots_.data()].kept; };
  each_slot(pending, [&](Slot& slot, engine::Connection& connection) {
    if (is_kept(slot)) return reopen_if_declared_otherwise(slot, connection);
    const Format format = format_for(intake_.source, slot.path);
    format == Format::Parquet ? read_parquet(slot, connection) : read_text(slot, connection, format);
  });
  engine::Connection connection(intake_.site.engine);
  return judge_source(intake_, connection, slots_, before_);
}

void Batch::reopen_if_declared_otherwise(Slot& slot, engine::Connection& connection) {
  const bool differs = std::ranges::any_of(slot.shape, [&](const store::PartColumn& held) {
    const engine::Column* declared = engine::find_column(intake_.declared, held.column.name);
    return held.own && declared != nullptr && declared->type != held.column.type && held.column.type == "VARCHAR";
  });
  if (!differs || !slot.part) return;
  slot.input = open_parquet(intake_, slot.path, intake_.site.parts.path(*slot.part), slot.shape);
  judge_rows(intake_, connection, *slot.input, false);
}

void Batch::read_parquet(Slot& slot, engine::Connection& connection) {
  const Site& site = intake_.site;
  const std::string original = absolute_path(site, slot.path);
  std::vector<Field> from_path = path_fields(intake_, slot.path);
  const bool copies = writes_ && !intake_.source.in_place && from_path.empty() && intake_.options.parquet.empty();
  const fs::path file = copies ? new_part_path() : fs::path(original);
  if (copies) {
    slot.look = Look::at(original);
    slot.digest = copy_and_digest(original, file, site.cancellation);
    check_unchanged(intake_.source, site, slot);
    site.parts.digests().learn(original, *slot.look, slot.digest);
  } else if (writes_) {
    look_before_reading(intake_.source, site, slot);
  }
  ParquetFacts facts = describe_parquet(intake_, connection, slot.path, file);
  slot.shape = std::move(facts.shape);
  if (copies || (writes_ && intake_.source.in_place)) {
    slot.part = {copies ? file.filename() : file, slot.look->stamp->bytes, facts.rows, slot.digest};
  }
  if (copies) {
    slot.look.reset();
    return reopen_if_declared_otherwise(slot, connection);
  }
  slot.input = open_parquet(intake_, slot.path, file, slot.shape, intake_.options.parquet);
  add_path_fields(std::move(from_path), *slot.input);
  judge_rows(intake_, connection, *slot.input, false);
}

void Batch::read_text(Slot& slot, engine::Connection& connection, Format format) {
  if (writes_) look_before_reading(intake_.source, intake_.site, slot);
  slot.input =
      format == Format::Json ? open_json(intake_, slot.path, connection) : open_csv(intake_, slot.path, format);
  Input& input = *slot.input;
  if (input.fields.empty()) return slot.input.reset();
  add_path_fields(path_fields(intake_, slot.path), input);
  if (!writes_) return judge_rows(intake_, connection, input, false);

  if (!forecast_.knows(input)) judge_rows(intake_, connection, input, true);
  try {
    const Table table = forecast_.learn(input);
    if (write(slot, connection, table)) slot.written_as = spellings_of(input);
  } catch (const Error& error) {
    if (error.code() != Code::SqlError && error.code() != Code::SqlSyntax) throw;
    // This tells a fault in the file from a wrong forecast.
    judge_rows(intake_, connection, input, false);
  }
  forecast_.learn(input);
}

bool Batch::write(Slot& slot, engine::Connection& connection, const Table& table) {
  Selection selection(intake_, *slot.input, table);
  const engine::Query query{.sql = selection.sql(), .ordered = true, .small = slot.input->small};
  const engine::Version version = engine::write_part(connection, query, new_part_path()).version;
  const bool fitted = selection.conclude();
  slot.part = version.parts.at(0);
  slot.shape.clear();
  for (const engine::Column& column : version.schema)
    slot.shape.push_back(held_as(intake_, slot.input->find(column.name), column));
  return fitted;
}

void Batch::write_or_explain(Slot& slot, engine::Connection& connection, const Table& table) {
  Input& input = *slot.input;
  read_or_explain(intake_, connection, input, [&] {
    try {
      if (!write(slot, connection, table)) throw Error(Code::SqlError, "a value does not fit its column");
    } catch (const Error& error) {
      if (error.code() == Code::SqlError) check_fit(intake_, connection, input, table);
      throw;
    }
  });
}

void Batch::leave_in_place(Slot& slot, engine::Connection& connection, const Table& table) {
  const auto refuse = [&](std::string_view reason) {
    throw file_fault(intake_.source, Code::InvalidValue, slot.path, 0,
                     fmt("the file cannot be left in place, because {}; remove `in_place`", reason));
  };
  if (!intake_.options.parquet.empty() || !intake_.options.filename.empty())
    refuse("the source's options change its columns");
  std::size_t partitions = 0;
  for (const Field& field : slot.input->fields) {
    if (field.form != Field::Form::Constant) {
      const auto held =
          std::ranges::find(slot.shape, field.name, [](const store::PartColumn& column) { return column.column.name; });
      held->empty = field.empty;
      continue;
    }
    const engine::Column& column = *engine::find_column(table.schema, field.name);
    slot.shape.push_back(held_as(intake_, &field, column));
    slot.shape.back().partition = true;
    ++partitions;
    if (engine::find_column(intake_.declared, field.name) != nullptr)
      check_fit(intake_, connection, *slot.input, {{column}, {false}});
  }
  if (partitions > 0 && partitions != path_fields(intake_, slot.path).size())
    refuse("it has some of its folders' columns itself, and not others");
}

void Batch::conform(const Table& table) {
  const bool in_place = intake_.source.in_place;
  const auto matches = [&](const Slot& slot) {
    return slot.written_as == spellings_of(*slot.input) &&
           std::ranges::equal(slot.shape, table.schema, {}, &store::PartColumn::column);
  };
  std::set<std::pair<std::string, std::string>> held_types;
  std::vector<std::size_t> pending;
  for (std::size_t i = 0; i < slots_.size(); ++i) {
    if (slots_[i].input && (in_place || !matches(slots_[i]))) pending.push_back(i);
  }
  each_slot(pending, [&](Slot& slot, engine::Connection& connection) {
    in_place ? leave_in_place(slot, connection, table) : write_or_explain(slot, connection, table);
  });

  for (Slot& slot : slots_) {
    slot.input.reset();
    for (const store::PartColumn& held : slot.shape) held_types.emplace(lower(held.column.name), held.column.type);
  }
  pending.clear();
  for (std::size_t i = 0; i < slots_.size(); ++i) {
    for (const store::PartColumn& held : slots_[i].shape) {
      const engine::Column* column = engine::find_column(table.schema, held.column.name);
      if (column == nullptr || column->type == held.column.type) continue;
      if (reads_as(held, column->type, table.judged[column - table.schema.data()],
                   held_types.contains({lower(column->name), column->type})))
        continue;
      if (in_place) {
        throw file_fault(intake_.source, Code::InvalidValue, slots_[i].path, 0,
                         fmt("the file cannot be left in place, because column '{}' must be converted from {} to {}; "
                             "remove `in_place`",
                             column->name, held.column.type, column->type));
      }
      pending.push_back(i);
      break;
    }
  }
  each_slot(pending, [&](Slot& slot, engine::Connection& connection) {
    slot.input = open_parquet(intake_, slot.path, intake_.site.parts.path(*slot.part), slot.shape);
    write_or_explain(slot, connection, table);
    slot.input.reset();
  });
  for (const Slot& slot : slots_) {
    if (slot.look) check_unchanged(intake_.source, intake_.site, slot);
  }
}

}  // namespace headrace::sources
