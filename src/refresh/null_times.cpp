#include "refresh/null_times.hpp"

#include "base/fmt.hpp"
#include "base/text.hpp"
#include "engine/quote.hpp"

namespace headrace::refresh {

void refuse_null_times(const Build& build, const std::string& rows, const std::string& column, std::string_view owner,
                       std::string_view effect) {
  const std::string time = engine::quote_name(column);
  const std::string faulty = fmt("(FROM ({}) WHERE ({} BETWEEN '0001-01-01' AND '9999-12-31') IS NOT TRUE)", rows,
                                 fmt("make_timestamp(epoch_us({}))", time));
  const engine::TextRow counts =
      build.ask(fmt("SELECT count(*)::VARCHAR, count({})::VARCHAR FROM {}", time, faulty)).at(0);
  if (counts[0] == "0") return;
  const std::string example =
      *build.ask(fmt("SELECT left(headrace_row::VARCHAR, 200) FROM {} AS headrace_row LIMIT 1", faulty)).at(0).at(0);
  throw Error(Code::NullTime, fmt("{} is NULL{} in {} of {}, {}; correct or filter out such rows as {}", column,
                                  counts[1] == "0" ? "" : " or outside the years 1 to 9999",
                                  counted(std::stoll(*counts[0]), "row"), owner, effect, example));
}

}  // namespace headrace::refresh
