#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "jit/compile_request.hpp"
#include "jit/compiler.hpp"
#include "jit/directives.hpp"

namespace kiln {

/// A kernel's file and all that it may include, read once, with each include rewritten to a header's name.
/// The compiler thus reads exactly the text that the cache key covers.
class SourceTree {
 public:
  /// Quoted includes are sought beside the includer, then in the request's root.
  explicit SourceTree(const CompileRequest& request);

  /// `macros` holds their values as source text.
  [[nodiscard]] TranslationUnit unit(const std::map<std::string, std::string>& macros,
                                     const std::string& entry) const;

  /// A compiler's log with each of the author's files as `path:line`.
  [[nodiscard]] std::string with_author_paths(std::string_view log) const;

 private:
  struct File {
    std::string name;
    std::filesystem::path path;  // Empty unless it is the author's.
    std::string text;
    std::vector<std::string> unconditional_includes;
  };

  [[nodiscard]] const File* find(std::string_view name) const;
  std::string add_embedded(const std::string& name);
  std::string add_generated();
  std::string add_authored(const std::filesystem::path& path);
  std::string add_system(const std::string& name, const File& includer, int line);
  void rewrite_includes(File& file);
  std::string rewrite_embedded_include(const File& file, const Directive& directive);
  std::string rewrite_authored_include(File& file, const Directive& directive);
  [[nodiscard]] std::string library_includes() const;

  std::filesystem::path root_;
  Value::Map macros_;
  std::string generated_;
  std::vector<File> files_;
  std::string source_name_;
  bool includes_system_headers_ = false;
};

}  // namespace kiln
