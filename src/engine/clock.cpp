#include "engine/clock.hpp"

#include "base/fmt.hpp"

namespace headrace::engine {

// DuckDB resolves keywords such as `current_timestamp` and `localtime` to these functions, by name, and finds a macro
// before a built-in function. That also covers its own macros, such as `ago`.
void freeze_clock(Connection& connection, Timestamp time) {
  connection.execute(fmt(R"(
      CREATE OR REPLACE MACRO now() AS TIMESTAMPTZ '{0}';
      CREATE OR REPLACE MACRO get_current_timestamp() AS now();
      CREATE OR REPLACE MACRO transaction_timestamp() AS now();
      CREATE OR REPLACE MACRO current_localtimestamp() AS now()::TIMESTAMP;
      CREATE OR REPLACE MACRO current_localtime() AS now()::TIMESTAMP::TIME;
      CREATE OR REPLACE MACRO get_current_time() AS now()::TIMETZ;
      CREATE OR REPLACE MACRO today() AS now()::DATE;
      CREATE OR REPLACE MACRO "current_date"() AS today();
      CREATE OR REPLACE MACRO age(past) AS system.main.age(today()::TIMESTAMP, past), (a, b) AS system.main.age(a, b))",
                         to_text(time)));
}

}  // namespace headrace::engine
