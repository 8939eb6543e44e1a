#include "project/yaml.hpp"

#include <yaml-cpp/yaml.h>

#include <algorithm>
#include <charconv>
#include <set>

#include "base/fmt.hpp"
#include "base/text.hpp"

namespace headrace::project {

/// Copies the library's graph, in which aliases share nodes, into a tree.
class YamlExpander {
 public:
  YamlExpander(const std::string& file, int first_line)
      : file_(std::make_shared<std::string>(file)), first_line_(first_line) {}

  /// Measures first, so that a refusal takes no memory.
  Yaml expand(const YAML::Node& node) {
    measure(node, 0);
    return copy(node);
  }

  [[noreturn]] void refuse_size() const {
    throw Error(Code::LimitExceeded, "the YAML is larger than 4 MiB once its aliases are expanded", *file_,
                first_line_);
  }

 private:
  void measure(const YAML::Node& node, int depth) {
    bytes_ += 4 + (node.IsScalar() ? node.Scalar().size() : 0);
    if (bytes_ > kMostYamlBytes || depth > 1000) refuse_size();
    for (const auto& item : node) {
      if (node.IsMap()) measure(item.first, depth + 1);
      measure(node.IsMap() ? item.second : static_cast<const YAML::Node&>(item), depth + 1);
    }
  }

  Yaml copy(const YAML::Node& node) {
    Yaml value;
    value.file_ = file_;
    value.line_ = first_line_ + std::max(node.Mark().line, 0);
    value.offset_ = std::max(node.Mark().pos, 0);
    if (node.IsScalar()) {
      value.form_ = node.Tag() == "?" ? Yaml::Form::Plain : Yaml::Form::Quoted;
      value.text_ = node.Scalar();
    } else if (node.IsSequence()) {
      value.form_ = Yaml::Form::List;
      for (const YAML::Node& item : node) value.items_.push_back(copy(item));
    } else if (node.IsMap()) {
      value.form_ = Yaml::Form::Map;
      copy_entries(node, value.items_);
    }
    return value;
  }

  void copy_entries(const YAML::Node& map, std::vector<Yaml>& entries) {
    std::set<std::string> keys;
    std::vector<Yaml> merged;
    for (const auto& pair : map) {
      const Yaml key = copy(pair.first);
      Yaml entry = copy(pair.second);
      entry.key_ = key.text();
      entry.line_ = key.line_;
      entry.key_offset_ = key.offset_;
      if (!keys.insert(entry.key_).second)
        entry.refuse(fmt("'{}' is given twice; remove one", entry.key_), Code::InvalidYaml);
      if (entry.key_ == "<<" && entry.is_map()) {
        merged = std::move(entry.items_);
      } else {
        entries.push_back(std::move(entry));
      }
    }
    std::ranges::copy_if(merged, std::back_inserter(entries),
                         [&](const Yaml& entry) { return !keys.contains(entry.key_); });
  }

  std::shared_ptr<const std::string> file_;
  int first_line_;
  std::size_t bytes_ = 0;
};

Yaml Yaml::parse(std::string_view text, const std::string& file, int first_line) {
  YamlExpander expander(file, first_line);
  if (text.size() > kMostYamlBytes) expander.refuse_size();
  try {
    std::vector<YAML::Node> documents = YAML::LoadAll(std::string(text));
    std::erase_if(documents, [](const YAML::Node& document) { return document.IsNull(); });
    if (documents.size() > 1) throw YAML::ParserException(documents[1].Mark(), "a second document starts here");
    return expander.expand(documents.empty() ? YAML::Node() : documents[0]);
  } catch (const YAML::Exception& error) {
    throw Error(Code::InvalidYaml, fmt("this is not valid YAML: {}", error.msg), file,
                first_line + std::max(error.mark.line, 0));
  }
}

const std::string& Yaml::text() const {
  if (form_ != Form::Plain && form_ != Form::Quoted) expected("a single value");
  return text_;
}

bool Yaml::flag() const {
  bool value = false;
  if (!YAML::convert<bool>::decode(YAML::Node(text_), value)) expected("true or false");
  return value;
}

int Yaml::count() const {
  int value = -1;
  const char* const end = text_.data() + text_.size();
  if (std::from_chars(text_.data(), end, value).ptr != end || value < 0 || value > 1'000'000) {
    expected("a whole number from 0 to 1,000,000");
  }
  return value;
}

std::vector<std::string> Yaml::texts() const {
  if (!is_list() && !is_null()) return {text()};
  std::vector<std::string> all(items_.size());
  std::ranges::transform(items_, all.begin(), &Yaml::text);
  return all;
}

void Yaml::each_entry(std::vector<Problem>& problems, const Reader& read) const {
  if (!is_map() && !is_null()) expected("a map of 'key: value' lines");
  for (const Yaml& entry : items_) {
    try {
      read(entry);
    } catch (const Error& error) {
      problems.push_back(error.problem());
    }
  }
}

void Yaml::read_keys(std::vector<Problem>& problems,
                     std::initializer_list<std::pair<std::string_view, Reader>> keys) const {
  each_entry(problems, [&](const Yaml& entry) {
    std::vector<std::string> known;
    for (const auto& [key, read] : keys) {
      if (key == entry.key_) return read(entry);
      known.emplace_back(key);
    }
    const std::string nearest = suggestion(entry.key_, known);
    entry.refuse(
        fmt("unknown key '{}'{}", entry.key_, nearest.empty() ? "; the keys here are " + join(known) : nearest),
        Code::UnknownKey);
  });
}

void Yaml::refuse(const std::string& message, Code code) const {
  throw Error(code, message, *file_, line_);
}

void Yaml::expected(std::string_view what) const {
  refuse(key_.empty() ? fmt("expected {}", what) : fmt("'{}' must be {}", key_, what));
}

}  // namespace headrace::project
