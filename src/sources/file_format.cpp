#include "sources/file_format.hpp"

#include "base/text.hpp"

namespace headrace::sources {

std::optional<Format> format_named(std::string_view word) {
  const std::string name = lower(word);
  if (name == "csv") return Format::Csv;
  if (name == "tsv" || name == "tab") return Format::Tsv;
  if (name == "json" || name == "jsonl" || name == "ndjson") return Format::Json;
  if (name == "parquet" || name == "pq") return Format::Parquet;
  return std::nullopt;
}

std::string_view extension_of(std::string_view path) {
  const std::string_view name = path.substr(path.rfind('/') + 1);
  const std::size_t dot = name.rfind('.');
  if (dot == name.npos) return {};
  const std::string last = lower(name.substr(dot + 1));
  return last == "gz" || last == "zst" ? extension_of(name.substr(0, dot)) : name.substr(dot + 1);
}

}  // namespace headrace::sources
