#pragma once

#include <cstdint>
#include <string>
#include <string_view>

// Lines compared and merged as Git does it, by libgit2, which is loaded on first use.
namespace headrace::project {

/// Whose lines stay where both sides changed the same ones.
enum class Favour : std::uint8_t { Neither, Ours, Theirs };

struct MergeSide {
  std::string_view text;
  /// For conflict markers.
  std::string label;
};

struct MergedText {
  /// With conflict markers, unless it is clean.
  std::string text;
  bool clean = true;
};

MergedText merge_texts(std::string_view base, const MergeSide& ours, const MergeSide& theirs, Favour favour);

/// The same for text whose lines stand by themselves, as the keys of YAML do: changes to neighbouring lines are no
/// conflict, if one side only replaces lines.
MergedText merge_settings(std::string_view base, const MergeSide& ours, const MergeSide& theirs, Favour favour);

/// The hunks of a unified diff.
std::string unified_diff(std::string_view before, std::string_view after);

/// The line of the first conflict marker, or 0.
int conflict_marker_line(std::string_view text);

}  // namespace headrace::project
