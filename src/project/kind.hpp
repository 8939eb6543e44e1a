#pragma once

#include <cstdint>
#include <string_view>

namespace headrace::project {

/// What a name in a project stands for. Runs store these numbers, so new kinds go at the end.
enum class Kind : std::uint8_t { Table, View, Source, Seed, Macro, Query };

constexpr bool is_model(Kind kind) {
  return kind == Kind::Table || kind == Kind::View || kind == Kind::Query;
}

constexpr bool is_landed(Kind kind) {
  return kind == Kind::Source || kind == Kind::Seed;
}

/// Whether it has versions. The others are planned inside whatever reads or calls them.
constexpr bool is_stored(Kind kind) {
  return kind == Kind::Table || is_landed(kind);
}

constexpr std::string_view name_of(Kind kind) {
  constexpr std::string_view kNames[] = {"table", "view", "source", "seed", "macro", "query"};
  return kNames[static_cast<int>(kind)];
}

}  // namespace headrace::project
