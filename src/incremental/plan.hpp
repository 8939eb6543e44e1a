#pragma once

#include <cstdint>
#include <expected>
#include <functional>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "engine/connection.hpp"
#include "engine/version.hpp"
#include "project/definition.hpp"

// What the SQL of a table proves about how its rows follow from its inputs' rows.
//
// Every query here is the author's, with CTEs and views written out, and with each place that reads a stored table (a
// "use") given a name of its own. So any use can be fed other rows: the old ones, the added ones, or none.
namespace headrace::incremental {

/// An index into `Plan::uses`.
using Use = std::int32_t;

/// The name under which a plan's queries read a use.
std::string table_for(Use use);

/// The rows that come from a row of the use `to` depend only on those rows of another use whose `column` equals its
/// `to_column`. A use that is tied to itself feeds windows that keep the values of that column apart.
struct Tie {
  std::string column;
  Use to = 0;
  std::string to_column;
};

/// How a query depends on one use.
struct Dependence {
  Use use = 0;
  /// The query on two bags of rows together gives what it gives on each, together: it is linear in this use.
  bool linear = false;
  /// The drivers of the other branches of each UNION ALL above it. Fed no rows, they leave this use's share alone.
  std::vector<Use> others;
  /// For a use that drivers are joined to: a query that gives a row if any row fed to it finds a partner there. If
  /// none does, a change of those rows changes nothing.
  std::optional<std::string> probe;
  /// To linear uses, or to itself.
  std::vector<Tie> ties;
};

/// A query in which each row comes from one row, or one partition, of one driver.
struct Flow {
  /// All the uses that it reads.
  std::vector<Dependence> uses;
  /// One use in each branch, linear or tied to itself. With no rows in any of them, the query has none.
  std::vector<Use> drivers;
  /// The same rows give the same result each time. An ASOF JOIN may break a tie one way and then another.
  bool repeatable = true;
  /// How many windows on its drivers may do the same, and so can be computed only once for each partition.
  int open_choices = 0;

  [[nodiscard]] const Dependence& at(Use use) const;
};

/// The whole query is a flow.
struct RowsPlan {
  Flow flow;
  std::string sql;
};

enum class Merge : std::uint8_t { Count, Sum, Average, Least, Greatest, None };

/// One aggregate of a grouping.
struct Measure {
  Merge merge = Merge::None;
  std::string call;
  /// Of a sum or an average: the sum, and the count of the values in it.
  std::string sum_call;
  std::string count_call;
};

/// A GROUP BY, DISTINCT or bare aggregate over a flow.
struct Grouping {
  Flow flow;
  std::string from;
  /// `true` if it has none.
  std::string where;
  std::vector<std::string> keys;
  std::vector<Measure> measures;
};

/// The names under which `GroupsPlan::top` reads a grouping's groups.
std::string groups_table(std::size_t grouping);
std::string key_column(std::size_t key);
std::string measure_column(std::size_t measure);

/// The query is anything at all, on top of groupings.
struct GroupsPlan {
  std::vector<Grouping> groupings;
  std::string top;
};

/// The query treats the rows with each value of one column apart, as windows with PARTITION BY do, and passes it on.
struct PartitionsPlan {
  /// What lies below the windows. Its one driver has the column.
  Flow flow;
  std::string sql;
  std::string input_column;
  std::size_t output_column = 0;
};

struct Plan {
  /// The input that each use reads.
  std::vector<project::NodeIndex> uses;
  std::variant<RowsPlan, GroupsPlan, PartitionsPlan> rule;
  /// Equal for plans whose stored work means the same.
  Digest digest;
};

struct Input {
  const engine::Schema& schema;
  /// How much there is to gain from not reading it again: its rows, or 0 if its changes are not worth following.
  std::int64_t weight = 0;
  /// Its next version will probably share parts with this one.
  bool grows = false;
};

using InputOf = std::function<Input(project::NodeIndex)>;

/// The plan, or why there is none, as in "it has a LIMIT". Its queries may still fail to bind where the author's
/// leaned on something that they moved; the caller then computes in full. The model's macros must be defined.
std::expected<Plan, std::string> plan_for(engine::Connection& connection, const project::Definition& definition,
                                          const project::Node& model, const InputOf& input_of);

/// Whether the SQL may give one of several answers, as with ties under LIMIT, or `first`.
bool leaves_answer_open(engine::Connection& connection, const project::Definition& definition,
                        const project::Node& model);

/// `sql` with each use read from its scan.
std::string with_uses(const std::vector<std::string>& scans, const std::string& sql);

}  // namespace headrace::incremental
