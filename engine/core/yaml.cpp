#include "core/yaml.hpp"

#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/exceptions.h>
#include <yaml-cpp/node/node.h>
#include <yaml-cpp/parser.h>

#include <algorithm>
#include <map>
#include <optional>
#include <set>
#include <sstream>
#include <utility>

#include "core/files.hpp"
#include "kiln/encoding.hpp"
#include "kiln/error.hpp"
#include "kiln/text.hpp"

namespace kiln {
namespace {

constexpr std::size_t max_bytes = std::size_t{16} << 20;
constexpr std::size_t max_depth = 64;

[[noreturn]] void refuse_at(const Location& where, const std::string& message) {
  refuse("{}", where.describe(message));
}

std::size_t depth_of(const Node& node) {
  std::size_t deepest = 0;
  for (const Node& item : node.items) deepest = std::max(deepest, depth_of(item));
  for (const auto& entry : node.entries) deepest = std::max(deepest, depth_of(entry.value));
  return deepest + 1;
}

// yaml-cpp's own tree shares aliased nodes and hides repeated keys, so the tree is built from its events.
class TreeBuilder : public YAML::EventHandler {
 public:
  TreeBuilder(std::string_view text, std::string name, Diagnostics& diagnostics)
      : text_(text), name_(std::move(name)), diagnostics_(diagnostics) {}

  [[nodiscard]] Location locate(const YAML::Mark& mark) const {
    return {name_, mark.line + 1, mark.column + 1};
  }
  Node take_root() { return root_ ? std::move(*root_) : Node{.where = {name_, 1, 1}}; }

  // A stray token makes the parser yield empty documents without end.
  void OnDocumentStart(const YAML::Mark& mark) override {
    if (++documents_ > 2) refuse_at(locate(mark), "not valid YAML: the document has ended before this point");
  }
  void OnDocumentEnd() override {}

  void OnNull(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    add({.where = locate(mark)}, anchor);
  }

  void OnScalar(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                const std::string& value) override {
    if (opens_unclosed_quote(mark.pos)) refuse_at(locate(mark), "this quote is never closed");
    add({.kind = Node::Kind::scalar, .text = value, .quoted = tag != "?", .where = locate(mark)}, anchor);
  }

  void OnAlias(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    const auto found = anchors_.find(anchor);
    if (found == anchors_.end()) refuse_at(locate(mark), "this alias refers to the node that holds it");
    check_depth(depth_of(found->second), mark);
    charge(found->second.weight(), locate(mark));
    add(found->second, YAML::NullAnchor);
  }

  void OnSequenceStart(const YAML::Mark& mark, const std::string& /*tag*/, YAML::anchor_t anchor,
                       YAML::EmitterStyle::value /*style*/) override {
    open(Node::Kind::list, mark, anchor);
  }
  void OnMapStart(const YAML::Mark& mark, const std::string& /*tag*/, YAML::anchor_t anchor,
                  YAML::EmitterStyle::value /*style*/) override {
    open(Node::Kind::map, mark, anchor);
  }
  void OnSequenceEnd() override { close(); }
  void OnMapEnd() override { close(); }

 private:
  struct Frame {
    Node node;
    YAML::anchor_t anchor;
    std::optional<Node> key = {};
    std::set<std::string> keys = {};
    std::vector<Node> merged = {};
  };

  [[nodiscard]] bool opens_unclosed_quote(std::size_t position) const {
    if (position >= text_.size() || (text_[position] != '"' && text_[position] != '\'')) return false;
    const char quote = text_[position];
    for (std::size_t i = position + 1; i < text_.size(); ++i) {
      const bool escapes = quote == '"' ? text_[i] == '\\' : text_.substr(i, 2) == "''";
      if (escapes) {
        ++i;
      } else if (text_[i] == quote) {
        return false;
      }
    }
    return true;
  }

  void check_depth(std::size_t added, const YAML::Mark& mark) const {
    if (stack_.size() + added > max_depth) {
      refuse_at(locate(mark), fmt::format("nested more than {} levels deep", max_depth));
    }
  }

  void charge(std::size_t weight, const Location& where) {
    weight_ += weight;
    if (weight_ > max_yaml_weight)
      refuse_at(where, "the document is too large once its aliases are expanded");
  }

  void open(Node::Kind kind, const YAML::Mark& mark, YAML::anchor_t anchor) {
    check_depth(1, mark);
    stack_.push_back({{.kind = kind, .where = locate(mark)}, anchor});
  }

  void close() {
    Frame frame = std::move(stack_.back());
    stack_.pop_back();
    for (Node& source : frame.merged) {
      if (!source.is_map()) refuse_at(source.where, "'<<' merges mappings only");
      for (auto& entry : source.entries) {
        if (frame.keys.insert(entry.key).second) frame.node.entries.push_back(std::move(entry));
      }
    }
    add(std::move(frame.node), frame.anchor);
  }

  void add(Node node, YAML::anchor_t anchor) {
    charge(anchor == YAML::NullAnchor ? sizeof(Node) : node.weight(), node.where);
    if (anchor != YAML::NullAnchor) anchors_[anchor] = node;
    if (stack_.empty()) {
      if (root_ && !node.is_null()) refuse_at(node.where, "a second document starts here; a file holds one");
      if (!root_) root_ = std::move(node);
    } else if (stack_.back().node.is_list()) {
      stack_.back().node.items.push_back(std::move(node));
    } else {
      add_to_map(stack_.back(), std::move(node));
    }
  }

  void add_to_map(Frame& frame, Node node) {
    if (!frame.key) {
      if (!node.is_scalar()) refuse_at(node.where, "a key must be text, not " + node.describe());
      frame.key = std::move(node);
      return;
    }
    const Node key = *std::exchange(frame.key, std::nullopt);
    // The parser places an empty value at whatever follows it.
    if (node.is_null()) node.where = key.where;
    if (key.text == "<<" && !key.quoted) {
      const std::vector<Node> sources = node.is_list() ? node.items : std::vector{node};
      frame.merged.insert(frame.merged.end(), sources.begin(), sources.end());
    } else if (frame.keys.insert(key.text).second) {
      frame.node.entries.push_back({key.text, key.where, std::move(node)});
    } else {
      diagnostics_.add(key.where, "duplicate key '{}'; remove one of them", key.text);
    }
  }

  std::string_view text_;
  std::string name_;
  Diagnostics& diagnostics_;
  std::vector<Frame> stack_;
  std::map<YAML::anchor_t, Node> anchors_;
  std::optional<Node> root_;
  std::size_t weight_ = 0;
  int documents_ = 0;
};

// The parser's own words seldom name the cause, which may also lie on an earlier line.
std::string hint_for_line(std::string_view text, int line_index) {
  std::istringstream lines{std::string(text)};
  std::string line;
  for (int number = 1; number <= line_index + 1 && std::getline(lines, line); ++number) {
    const std::string code = line.substr(0, line.find('#'));
    if (code.starts_with("```")) return fmt::format("; remove the Markdown fence on line {}", number);
    if (code.find("\u00a0") != std::string::npos) {
      return fmt::format("; line {} holds a no-break space, so retype its spaces", number);
    }
    if (std::ranges::count(code, '"') % 2 == 1)
      return fmt::format("; is the quote on line {} closed?", number);
  }
  if (line.find('\t') < line.find_first_not_of(" \t")) return "; indent with spaces, not tabs";
  if (line.find('\\', line.find('"')) != std::string::npos)
    return "; put text with backslashes in single quotes";
  if (line.find("${") != std::string::npos && line.find_first_of("[{") < line.find("${")) {
    return "; inside [] or {}, put a variable in quotes: \"${name}\"";
  }
  return "";
}

}  // namespace

const Node* Node::find(std::string_view key) const {
  for (const Entry& entry : entries) {
    if (entry.key == key) return &entry.value;
  }
  return nullptr;
}

std::size_t Node::weight() const {
  std::size_t total = sizeof(Node) + text.size() + where.file.size();
  for (const Node& item : items) total += item.weight();
  for (const Entry& entry : entries) total += sizeof(Node) + entry.key.size() + entry.value.weight();
  return total;
}

Value Node::to_value() const {
  if (is_null()) return {};
  if (is_list()) {
    Value::List list;
    for (const Node& item : items) list.push_back(item.to_value());
    return list;
  }
  if (is_map()) {
    Value::Map map;
    for (const Entry& entry : entries) map.emplace_back(entry.key, entry.value.to_value());
    return map;
  }
  if (quoted) return text;
  if (const auto integer = parse_int(text)) return *integer;
  if (const auto number = parse_number(text)) return *number;
  if (const std::string lower = to_lower(text); lower == "true" || lower == "false") return lower == "true";
  return text;
}

std::string Node::describe() const {
  constexpr std::size_t most_shown = 80;
  if (is_scalar()) return "'" + text.substr(0, most_shown) + (text.size() > most_shown ? "...'" : "'");
  if (is_null()) return "nothing";
  return is_list() ? "a list" : "a mapping";
}

Node parse_yaml(std::string_view text, const std::string& name, Diagnostics& diagnostics) {
  std::istringstream stream{std::string(text)};
  TreeBuilder builder(text, name, diagnostics);
  try {
    YAML::Parser parser(stream);
    while (parser.HandleNextDocument(builder)) {
    }
  } catch (const YAML::Exception& error) {
    refuse_at(builder.locate(error.mark),
              "not valid YAML: " + error.msg + hint_for_line(text, error.mark.line));
  }
  return builder.take_root();
}

std::string read_yaml_text(const std::filesystem::path& path) {
  std::error_code unknown;
  if (const auto bytes = std::filesystem::file_size(path, unknown); !unknown && bytes > max_bytes) {
    refuse("{}: {} is too large for a YAML file; the limit is {}", path.string(), format_bytes(bytes),
           format_bytes(max_bytes));
  }
  return decode_text(read_file(path), path.string());
}

Node load_yaml(const std::filesystem::path& path, Diagnostics& diagnostics) {
  return parse_yaml(read_yaml_text(path), path.string(), diagnostics);
}

}  // namespace kiln
