#include "engine/clock.hpp"

#include "base/fmt.hpp"

namespace headrace::engine {

// DuckDB resolves keywords such as `current_timestamp` and `localtime` to these functions, by name, and finds a macro
// before a built-in function. That also covers its own macros, such as `ago`.
void freeze_clock(Connection& connection, Timestamp time) {
  connection.execute(fmt(R"(
      CREATE MACRO now() AS TIMESTAMPTZ '{0}';
      CREATE MACRO get_current_timestamp() AS now();
      CREATE MACRO transaction_timestamp() AS now();
      CREATE MACRO current_localtimestamp() AS now()::TIMESTAMP;
      CREATE MACRO current_localtime() AS now()::TIMESTAMP::TIME;
      CREATE MACRO get_current_time() AS now()::TIMETZ;
      CREATE MACRO today() AS now()::DATE;
      CREATE MACRO "current_date"() AS today();
      CREATE MACRO age(past) AS system.main.age(today()::TIMESTAMP, past), (a, b) AS system.main.age(a, b))",
                         to_text(time)));
}

}  // namespace headrace::engine
