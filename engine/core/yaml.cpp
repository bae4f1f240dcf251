#include "core/yaml.hpp"

#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/exceptions.h>
#include <yaml-cpp/node/node.h>
#include <yaml-cpp/parser.h>

#include <algorithm>
#include <iterator>
#include <map>
#include <optional>
#include <set>
#include <sstream>
#include <utility>

#include "core/files.hpp"
#include "core/yaml_text.hpp"
#include "kiln/encoding.hpp"
#include "kiln/error.hpp"
#include "kiln/text.hpp"

namespace kiln {
namespace {

[[noreturn]] void refuse_at(const Location& where, const std::string& message) {
  refuse("{}", where.describe(message));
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
    check_tag(tag, mark);
    const std::size_t start = after_properties(mark.pos);
    if (opens_unclosed_quote(start)) refuse_at(locate(mark), "this quote is never closed");
    if (tag == "?" && !stack_.empty() && stack_.back().is_flow) watch_commas(value, start, mark);
    add({.kind = Node::Kind::scalar, .text = value, .quoted = tag != "?", .where = locate(mark)}, anchor);
  }

  void OnAlias(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    const auto found = anchors_.find(anchor);
    if (found == anchors_.end()) refuse_at(locate(mark), "this alias refers to the node that holds it");
    check_depth(found->second.depth(), mark);
    charge(found->second.weight(), locate(mark));
    place(found->second);
  }

  void OnSequenceStart(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                       YAML::EmitterStyle::value style) override {
    check_tag(tag, mark);
    open(Node::Kind::list, mark, anchor, style);
  }
  void OnMapStart(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                  YAML::EmitterStyle::value style) override {
    check_tag(tag, mark);
    open(Node::Kind::map, mark, anchor, style);
  }
  void OnSequenceEnd() override { close(); }
  void OnMapEnd() override { close(); }

 private:
  struct Frame {
    Node node;
    YAML::anchor_t anchor;
    bool is_flow;
    std::optional<Node> key = {};
    std::set<std::string> keys = {};
    std::vector<Node> merged = {};
    // Of a list in brackets:
    std::optional<Location> tight_comma = {};  ///< The first that stands between digits.
    bool has_spaced_comma = false;
    bool has_no_decimal_commas = false;
  };

  // The parser would drop the "!" of the expression "!(a > b)", or take "!A" for a tag on nothing.
  void check_tag(const std::string& tag, const YAML::Mark& mark) const {
    const bool is_written = tag == "!" ? text_.substr(mark.pos, 1) == "!" : tag.starts_with('!');
    if (is_written) refuse_at(locate(mark), "YAML takes '!' for the start of a tag; put the text in quotes");
  }

  [[nodiscard]] std::size_t after_properties(std::size_t position) const {
    constexpr std::string_view blanks = " \t\n";
    for (int i = 0; i < 2 && position < text_.size() && (text_[position] == '&' || text_[position] == '!');
         ++i)
      position = text_.find_first_not_of(blanks, text_.find_first_of(blanks, position));
    return std::min(position, text_.size());
  }

  [[nodiscard]] bool is_tight_comma(std::size_t position) const {
    const auto is_digit = [&](std::size_t at) {
      return at < text_.size() && text_[at] >= '0' && text_[at] <= '9';
    };
    return is_digit(position - 1) && is_digit(position + 1) && text_[position] == ',';
  }

  // In brackets, YAML cuts 0,5 into two numbers. [1,2] must stay two, but [0,5, 1,5] is not meant as four.
  void watch_commas(const std::string& value, std::size_t start, const YAML::Mark& mark) {
    Frame& frame = stack_.back();
    const std::size_t end = std::min(start + value.size(), text_.size());
    const bool follows_one = is_tight_comma(start - 1) && parse_number(value);
    if (frame.node.is_map()) {
      if (follows_one && text_.substr(end, 1) != ":") refuse_decimal_comma(locate(mark));
      return;
    }
    const bool precedes_one = is_tight_comma(end) && parse_int(value);
    if (precedes_one && !frame.tight_comma) frame.tight_comma = locate(mark);
    frame.has_spaced_comma |=
        text_.substr(end, 2) == ", " && !trim(text_.substr(end + 2, 1)).empty() && text_[end + 2] != '#';
    frame.has_no_decimal_commas |=
        (follows_one && precedes_one) || (parse_number(value) && value.find('.') != std::string::npos);
  }

  [[noreturn]] static void refuse_decimal_comma(const Location& where) {
    refuse_at(where,
              "a comma between digits looks like a decimal comma here; write a decimal point, or else a "
              "space after each comma");
  }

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
    if (stack_.size() + added > max_yaml_depth) {
      refuse_at(locate(mark), fmt::format("nested more than {} levels deep", max_yaml_depth));
    }
  }

  void charge(std::size_t weight, const Location& where) {
    weight_ += weight;
    if (weight_ <= max_yaml_weight) return;
    refuse_at(where,
              fmt::format("the document is too large{}; the limit is {} keys and values, or {} of text",
                          anchors_.empty() ? "" : " once its aliases are expanded",
                          max_yaml_weight / yaml_node_weight, format_bytes(max_yaml_weight)));
  }

  void open(Node::Kind kind, const YAML::Mark& mark, YAML::anchor_t anchor, YAML::EmitterStyle::value style) {
    check_depth(1, mark);
    stack_.push_back({{.kind = kind, .where = locate(mark)}, anchor, style == YAML::EmitterStyle::Flow});
  }

  void close() {
    Frame frame = std::move(stack_.back());
    stack_.pop_back();
    if (frame.tight_comma && frame.has_spaced_comma && !frame.has_no_decimal_commas)
      refuse_decimal_comma(*frame.tight_comma);
    for (Node& source : frame.merged) {
      if (!source.is_map()) refuse_at(source.where, "'<<' merges mappings only");
      for (auto& entry : source.entries) {
        if (frame.keys.insert(entry.key).second) frame.node.entries.push_back(std::move(entry));
      }
    }
    add(std::move(frame.node), frame.anchor);
  }

  void add(Node node, YAML::anchor_t anchor) {
    charge(anchor == YAML::NullAnchor ? yaml_node_weight : node.weight(), node.where);
    if (anchor != YAML::NullAnchor) anchors_[anchor] = node;
    place(std::move(node));
  }

  void place(Node node) {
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
      if (!node.is_list()) return frame.merged.push_back(std::move(node));
      std::ranges::move(node.items, std::back_inserter(frame.merged));
    } else if (frame.keys.insert(key.text).second) {
      frame.node.entries.push_back({key.text, key.where, std::move(node)});
    } else {
      diagnostics_.add(key.where, "duplicate key '{}'; remove one of them", excerpt(key.text));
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

}  // namespace

const Node* Node::find(std::string_view key) const {
  const auto found =
      std::ranges::find_if(entries, [&](const Entry& entry) { return equal_ignoring_case(entry.key, key); });
  return found == entries.end() ? nullptr : &found->value;
}

const Node* Node::find_exact(std::string_view key) const {
  for (const Entry& entry : entries) {
    if (entry.key == key) return &entry.value;
  }
  return nullptr;
}

std::size_t Node::weight() const {
  std::size_t total = yaml_node_weight + text.size();
  for (const Node& item : items) total += item.weight();
  for (const Entry& entry : entries) total += yaml_node_weight + entry.key.size() + entry.value.weight();
  return total;
}

std::size_t Node::depth() const {
  std::size_t deepest = 0;
  for (const Node& item : items) deepest = std::max(deepest, item.depth());
  for (const Entry& entry : entries) deepest = std::max(deepest, entry.value.depth());
  return is_list() || is_map() ? deepest + 1 : 0;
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
  if (is_scalar()) return "'" + excerpt(text) + "'";
  if (is_null()) return "nothing";
  return is_list() ? "a list" : "a mapping";
}

Node parse_yaml(std::string_view text, const std::string& name, Diagnostics& diagnostics) {
  check_yaml_text(text, name);
  const std::string spaced = without_indenting_tabs(text);
  std::istringstream stream(spaced);
  TreeBuilder builder(spaced, name, diagnostics);
  try {
    YAML::Parser parser(stream);
    while (parser.HandleNextDocument(builder)) {
    }
  } catch (const YAML::Exception& error) {
    refuse_at(builder.locate(error.mark),
              "not valid YAML: " + excerpt(error.msg) + hint_for_line(spaced, error.mark.line));
  }
  return builder.take_root();
}

std::string read_yaml_text(const std::filesystem::path& path) {
  return decode_text(read_file(path, max_yaml_bytes), path.string());
}

Node load_yaml(const std::filesystem::path& path, Diagnostics& diagnostics) {
  return parse_yaml(read_yaml_text(path), path.string(), diagnostics);
}

}  // namespace kiln
