#pragma once

#include <mutex>
#include <vector>

#include "sources/judgement.hpp"
#include "sources/pieces.hpp"
#include "sources/survey.hpp"

namespace headrace::sources {

/// Brings a source's files to one table: reads the new ones, judges the columns, and writes again what does not suit
/// the result. The parts that it wrote are removed with it, unless `release` hands them over.
class Batch {
 public:
  /// `before` is what the source remembers. Without `writes` it finds the columns and leaves no part.
  Batch(const Intake& intake, const store::Landing& before, bool writes);
  Batch(const Batch&) = delete;
  Batch& operator=(const Batch&) = delete;
  ~Batch();

  /// Takes the survey's files, and the parts of `last` for those that are kept.
  Judgement read(const Survey& found, const store::Landing* last);

  /// Leaves every file with a part that reads as `table`, and with no input.
  void conform(const Table& table);

  [[nodiscard]] Pieces pieces() const;

  /// Adopts the new parts that the slots hold.
  void release();

 private:
  void each_slot(const std::vector<std::size_t>& indices, const std::function<void(Slot&, engine::Connection&)>& work);
  void read_parquet(Slot& slot, engine::Connection& connection);
  void read_text(Slot& slot, engine::Connection& connection, Format format);
  void reopen_if_declared_otherwise(Slot& slot, engine::Connection& connection);
  bool write(Slot& slot, engine::Connection& connection, const Table& table);
  void write_or_explain(Slot& slot, engine::Connection& connection, const Table& table);
  void leave_in_place(Slot& slot, engine::Connection& connection, const Table& table);
  fs::path new_part_path();

  const Intake& intake_;
  const store::Landing& before_;
  bool writes_;
  Forecast forecast_;
  std::vector<Slot> slots_;
  std::mutex mutex_;
  std::vector<fs::path> written_;
};

}  // namespace headrace::sources
