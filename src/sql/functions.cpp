#include "sql/functions.hpp"

#include <algorithm>
#include <initializer_list>

namespace headrace::sql {
namespace {

bool among(std::string_view name, std::initializer_list<std::string_view> names) {
  return std::ranges::contains(names, name);
}

}  // namespace

bool reads_clock(std::string_view function) {
  return among(function, {"age", "ago", "current_date", "current_localtime", "current_localtimestamp",
                          "get_current_time", "get_current_timestamp", "now", "pg_conf_load_time",
                          "pg_postmaster_start_time", "today", "transaction_timestamp"});
}

bool is_clock_keyword(std::string_view name) {
  return among(name, {"current_date", "current_time", "current_timestamp", "localtime", "localtimestamp"});
}

bool is_volatile(std::string_view function) {
  return among(function, {"current_connection_id",
                          "current_query",
                          "current_query_id",
                          "current_setting",
                          "current_transaction_id",
                          "currval",
                          "gen_random_uuid",
                          "get_block_size",
                          "getvariable",
                          "json_serialize_plan",
                          "nextval",
                          "pg_get_constraintdef",
                          "pg_get_viewdef",
                          "random",
                          "reservoir_quantile",
                          "setseed",
                          "stats",
                          "txid_current",
                          "uuid",
                          "uuidv4",
                          "uuidv7"});
}

bool is_pure_table_function(std::string_view function) {
  return among(function, {"duckdb_keywords", "generate_series", "icu_calendar_names", "json_each", "json_tree", "range",
                          "repeat", "repeat_row", "test_all_types", "unnest"});
}

bool reads_files(std::string_view function) {
  return among(function, {"parquet_scan", "read_blob", "read_csv", "read_csv_auto", "read_json", "read_json_auto",
                          "read_json_objects", "read_json_objects_auto", "read_ndjson", "read_ndjson_auto",
                          "read_ndjson_objects", "read_parquet", "read_text"});
}

}  // namespace headrace::sql
