#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "engine/version.hpp"
#include "postgres/session.hpp"

namespace headrace::postgres {

/// The binary forms that are decoded. The server turns every other type into one of these.
enum class Form : std::uint8_t {
  Boolean,
  Int2,
  Int4,
  Int8,
  Float4,
  Float8,
  Numeric,
  Text,
  Bytes,
  Uuid,
  Date,
  Time,
  Timestamp,
  Instant,
  Interval,
};

/// How one column travels.
struct Column {
  std::string name;
  Form form = Form::Text;
  /// It is an array of that form.
  bool list = false;
  /// Of the DECIMAL that a `Numeric` becomes.
  int width = 0;
  int scale = 0;
  /// What the server casts it to, if anything.
  std::string sent_as;
  /// Its type once decoded, and the type that stands for PostgreSQL's. They differ for JSON and TIMETZ.
  std::string decoded_type;
  std::string type;
};

/// The columns of the query. One that is declared as text, or a numeric that is declared as a decimal or a float, is
/// sent as that.
std::vector<Column> columns_of(Session& session, const std::string& query, const engine::Schema& declared);

}  // namespace headrace::postgres
