// The mappings of a Demes file, with their keys, types and ranges checked.
#pragma once

#include <kiln/yaml.hpp>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace kiln::genetics::demes {

enum class Kind { model, defaults, deme, deme_defaults, local_defaults, epoch, migration, pulse };

struct Document {
  std::string name;
  YamlFile file;
  /// What entries have taken from defaults, which is how a small file could become a huge model.
  mutable std::size_t inherited_bytes = 0;
};

class Entry {
 public:
  /// The whole model.
  explicit Entry(const Document& document);

  /// The mapping under `key`; an empty one if there is none.
  [[nodiscard]] Entry child(std::string_view key, Kind kind) const;
  /// The mappings in the list under `key`.
  [[nodiscard]] std::vector<Entry> children(std::string_view key, Kind kind) const;
  /// This entry, with the keys that it lacks taken from `defaults`.
  [[nodiscard]] Entry over(const Entry& defaults) const;
  /// An entry with no keys, for which messages point here.
  [[nodiscard]] Entry blank() const;

  [[nodiscard]] bool has(std::string_view key) const { return find(fields_, key) != nullptr; }
  [[nodiscard]] const Value& required(std::string_view key) const;
  [[nodiscard]] std::optional<double> number(std::string_view key) const;
  [[nodiscard]] std::string text(std::string_view key) const;
  [[nodiscard]] std::vector<double> numbers(std::string_view key) const;
  [[nodiscard]] std::vector<std::string> texts(std::string_view key) const;

  /// Refuses the model, pointing at `key` if it is written here, else at the entry.
  [[noreturn]] void reject(std::string_view key, const std::string& cause) const;

 private:
  Entry(const Document& document, std::string path, const Value& value, Kind kind);
  [[nodiscard]] std::string path_of(std::string_view key) const;

  const Document* document_;
  std::string path_;
  Value::Map fields_;
};

}  // namespace kiln::genetics::demes
