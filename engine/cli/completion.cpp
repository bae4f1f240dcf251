#include "cli/completion.hpp"

#include <algorithm>
#include <map>
#include <span>
#include <sstream>
#include <utility>

#include "cli/candidates.hpp"
#include "cli/commands.hpp"
#include "cli/terminal.hpp"
#include "core/files.hpp"
#include "kiln/error.hpp"

namespace kiln::cli {
namespace {

using candidates::Candidates;

// As a shell splits it, but expanding nothing. A quote may still be open, and the last word may be empty.
std::vector<std::string> shell_words(std::string_view line) {
  std::vector<std::string> words(1);
  char quote = 0;
  bool is_in_word = false;
  for (std::size_t i = 0; i < line.size(); ++i) {
    const char c = line[i];
    const char next = i + 1 < line.size() ? line[i + 1] : '\n';
    if (quote == 0 && (c == ' ' || c == '\t' || c == '\n')) {
      if (std::exchange(is_in_word, false)) words.emplace_back();
      continue;
    }
    const bool escapes = quote == 0 || (quote == '"' && std::string_view("\"\\$`\n").find(next) != line.npos);
    if (c == '\\' && escapes) {
      ++i;
      if (next == '\n') continue;
      words.back() += next;
    } else if (c == quote || (quote == 0 && (c == '"' || c == '\''))) {
      quote = c == quote ? '\0' : c;
    } else {
      words.back() += c;
    }
    is_in_word = true;
  }
  return words;
}

// The members of a CLI::IsMember, which shows them only in the type's name: "TEXT:{list,stats}".
Candidates members_of(const CLI::Option& option) {
  const std::string type = option.get_type_name();
  const std::size_t open = type.find(":{");
  if (open == std::string::npos) return {};
  std::istringstream listed(type.substr(open + 2, type.rfind('}') - open - 2));
  Candidates members;
  for (std::string member; std::getline(listed, member, ',');) members.push_back({member});
  return members;
}

/// What the words of a line have settled, by the declarations that will also parse it.
struct Place {
  const CLI::App* command;
  const CLI::Option* waiting = nullptr;  ///< For its value.
  std::size_t positionals = 0;
  std::map<std::string, std::string> given = {};  ///< The last value of each argument, by its name.

  Place(const CLI::App& app, std::span<const std::string> words) : command(&app) {
    for (const std::string& word : words) pass(word);
  }

  [[nodiscard]] const CLI::Option* next_positional() const {
    const auto all = command->get_options([](const CLI::Option* option) { return option->get_positional(); });
    return positionals < all.size() ? all[positionals] : nullptr;
  }

  void pass(const std::string& word) {
    if (waiting != nullptr) {
      given[std::exchange(waiting, nullptr)->get_name()] = word;
      return;
    }
    if (word.starts_with('-')) {
      const CLI::Option* option = command->get_option_no_throw(word);
      if (option != nullptr && option->get_items_expected_min() > 0) waiting = option;
      return;
    }
    const auto named = command->get_subcommands([&](const CLI::App* app) { return app->get_name() == word; });
    if (!named.empty()) {
      command = named[0];
      return;
    }
    if (const CLI::Option* positional = next_positional()) given[positional->get_name()] = word;
    ++positionals;
  }
};

class Completer {
 public:
  Completer(Engine& engine, const CLI::App& app, const std::vector<std::string>& to_cursor,
            const std::vector<std::string>& whole_line)
      : engine_(engine),
        word_(to_cursor.back()),
        place_(app, std::span(to_cursor).first(to_cursor.size() - 1).subspan(to_cursor.size() > 1 ? 1 : 0)),
        given_(place_.given) {
    given_.merge(Place(app, std::span(whole_line).subspan(1)).given);
  }

  void print() {
    const std::size_t equals = word_.starts_with("--") ? word_.find('=') : std::string::npos;
    const CLI::Option* positional = word_.starts_with('-') ? nullptr : place_.next_positional();
    if (place_.waiting != nullptr) {
      offer_values(*place_.waiting, "");
    } else if (equals != std::string::npos) {
      const CLI::Option* option = place_.command->get_option_no_throw(word_.substr(0, equals));
      if (option != nullptr) offer_values(*option, word_.substr(0, equals + 1));
    } else if (positional != nullptr) {
      offer_values(*positional, "");
    } else {
      offer_commands();
      if (offers_.empty()) offer_options();
    }
    fmt::print("{}\t{}\n", offers_.empty() && may_be_file_ ? "files" : "words", printable_line(word_));
    for (const auto& [word, description] : offers_) fmt::print("{}\t{}\n", word, printable_line(description));
  }

 private:
  // A word with a control character would break the lines, so it is not offered.
  void offer(const std::string& word, const std::string& description) {
    if (word.starts_with(word_) && printable_line(word) == word) offers_.emplace(word, description);
  }

  // In CLI11, what has no group is hidden.
  void offer_commands() {
    for (const CLI::App* command : place_.command->get_subcommands({})) {
      if (!command->get_group().empty()) offer(command->get_name(), command->get_description());
    }
  }

  void offer_options() {
    for (const CLI::Option* option : place_.command->get_options()) {
      if (option->get_group().empty()) continue;
      for (const std::string& name : option->get_lnames()) offer("--" + name, option->get_description());
    }
  }

  void offer_values(const CLI::Option& option, const std::string& lead) {
    try {
      for (const auto& value : values_of(option, word_.substr(lead.size())))
        offer(lead + value.word, value.description);
    } catch (const Error&) {
      offers_.clear();  // The pipeline cannot be read, as the command itself will say.
    }
  }

  Candidates values_of(const CLI::Option& option, const std::string& typed) {
    const std::string name = option.get_name();
    const std::string type = option.get_type_name();
    const std::string& pipeline = given_["pipeline"];
    if (name == "--device") return candidates::devices(typed);
    if (name == "--arch") return candidates::architectures();
    if (name == "--step") return candidates::steps(pipeline);
    if (name == "--sweep") return candidates::parameters(engine_, pipeline);
    if (name == "--job") return candidates::jobs(engine_, pipeline);
    if (name == "--macro") return candidates::macros(engine_, pipeline, given_["--step"], typed);
    if (name == "--op") return candidates::own_operations(engine_, given_["folder"]);
    if (type == "OPERATION") return candidates::plugins_and_operations(engine_);
    if (name == "--set") {
      may_be_file_ = typed.find('=') != std::string::npos;
      return candidates::settings(engine_, pipeline, typed);
    }
    may_be_file_ =
        type == "TEXT" || type.find("FILE") != std::string::npos || type.find("DIR") != std::string::npos;
    return name == "pipeline" ? candidates::pipelines(typed) : members_of(option);
  }

  Engine& engine_;
  std::string word_;
  Place place_;
  std::map<std::string, std::string> given_;  // Before the cursor, or else after it.
  std::map<std::string, std::string> offers_;
  bool may_be_file_ = false;
};

}  // namespace

void complete(Engine& engine, const CLI::App& app, const std::string& to_cursor,
              const std::string& whole_line) {
  Completer(engine, app, shell_words(to_cursor), shell_words(whole_line)).print();
}

void print_completion_script(const std::string& shell) {
  const std::map<std::string, std::string> scripts = {{"bash", "bash-completion/completions/kiln"},
                                                      {"zsh", "zsh/site-functions/_kiln"},
                                                      {"fish", "fish/vendor_completions.d/kiln.fish"}};
  fmt::print("{}", read_file(install_prefix() / "share" / scripts.at(shell)));
}

}  // namespace kiln::cli
