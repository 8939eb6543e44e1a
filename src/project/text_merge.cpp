#include "project/text_merge.hpp"

#include <git2/global.h>
#include <git2/merge.h>
#include <git2/patch.h>

#include <algorithm>
#include <memory>
#include <ranges>

#include "base/error.hpp"
#include "base/shared_library.hpp"
#include "base/text.hpp"

namespace headrace::project {
namespace {

/// No YAML holds this character.
constexpr std::string_view kSpacer = "\x01\n";

void require_success(int status) {
  if (status < 0) throw Error(Code::Internal, "libgit2 could not compare the texts");
}

const SharedLibrary& git() {
  static const SharedLibrary library = [] {
    const SharedLibrary loaded("libgit2.so.1.9");
    require_success(HEADRACE_FUNCTION(loaded, git_libgit2_init)());
    return loaded;
  }();
  return library;
}

git_merge_file_input input_of(std::string_view text) {
  return {.version = GIT_MERGE_FILE_INPUT_VERSION, .ptr = text.data(), .size = text.size()};
}

std::string with_spacers(std::string_view text) {
  std::string spaced;
  for (const char c : text) {
    spaced += c;
    if (c == '\n') spaced += kSpacer;
  }
  return spaced;
}

}  // namespace

MergedText merge_texts(std::string_view base, const MergeSide& ours, const MergeSide& theirs, Favour favour) {
  const std::array inputs{input_of(base), input_of(ours.text), input_of(theirs.text)};
  const git_merge_file_options options{.version = GIT_MERGE_FILE_OPTIONS_VERSION,
                                       .our_label = ours.label.c_str(),
                                       .their_label = theirs.label.c_str(),
                                       .favor = favour == Favour::Ours     ? GIT_MERGE_FILE_FAVOR_OURS
                                                : favour == Favour::Theirs ? GIT_MERGE_FILE_FAVOR_THEIRS
                                                                           : GIT_MERGE_FILE_FAVOR_NORMAL};
  git_merge_file_result result{};
  require_success(HEADRACE_FUNCTION(git(), git_merge_file)(&result, inputs.data(), &inputs[1], &inputs[2], &options));
  const std::unique_ptr<git_merge_file_result, decltype(&git_merge_file_result_free)> owner(
      &result, HEADRACE_FUNCTION(git(), git_merge_file_result_free));
  return {result.len == 0 ? "" : std::string(result.ptr, result.len), result.automergeable != 0};
}

MergedText merge_settings(std::string_view base, const MergeSide& ours, const MergeSide& theirs, Favour favour) {
  MergedText merged = merge_texts(base, ours, theirs, Favour::Neither);
  if (merged.clean) return merged;
  const auto lines = [](std::string_view text) { return std::ranges::count(text, '\n'); };
  if (lines(ours.text) != lines(base) && lines(theirs.text) != lines(base))
    return merge_texts(base, ours, theirs, favour);

  // Git takes changes that touch for a conflict, so an unchanged line goes between each two.
  const MergedText spaced = merge_texts(with_spacers(base), {with_spacers(ours.text), ours.label},
                                        {with_spacers(theirs.text), theirs.label}, favour);
  return {spaced.text | std::views::split(kSpacer) | std::views::join | std::ranges::to<std::string>(), spaced.clean};
}

std::string unified_diff(std::string_view before, std::string_view after) {
  git_patch* raw = nullptr;
  require_success(HEADRACE_FUNCTION(git(), git_patch_from_buffers)(&raw, before.data(), before.size(), nullptr,
                                                                   after.data(), after.size(), nullptr, nullptr));
  const std::unique_ptr<git_patch, decltype(&git_patch_free)> patch(raw, HEADRACE_FUNCTION(git(), git_patch_free));
  git_buf buffer{};
  const std::unique_ptr<git_buf, decltype(&git_buf_dispose)> owner(&buffer, HEADRACE_FUNCTION(git(), git_buf_dispose));
  require_success(HEADRACE_FUNCTION(git(), git_patch_to_buf)(&buffer, patch.get()));
  const std::string_view text(buffer.ptr, buffer.size);
  const std::size_t hunks = text.find("\n@@");
  return hunks == std::string_view::npos ? "" : std::string(text.substr(hunks + 1));
}

int conflict_marker_line(std::string_view text) {
  if (text.starts_with("<<<<<<< ")) return 1;
  const std::size_t found = text.find("\n<<<<<<< ");
  return found == std::string_view::npos ? 0 : line_at(text, found + 1);
}

}  // namespace headrace::project
