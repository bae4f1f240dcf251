#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <vector>

#include "device/device.hpp"
#include "device/target.hpp"

namespace kiln {

/// A kernel with all that it includes, held in memory and free of absolute paths.
///
/// `main` includes <kiln/device/prelude.cuh> and any toolkit headers, defines the macros, includes the
/// author's file, and ends with KILN_ENTRY(entry), which the prelude defines.
struct TranslationUnit {
  struct Header {
    std::string name;  ///< As `#include` spells it: "kiln/device/half.cuh", or "plugin/" and its path there.
    std::string text;
  };

  std::string main;
  std::vector<Header> headers;
  std::string entry;
  /// Whether it includes a header that is not in `headers`, such as <cuda_fp16.h>.
  bool includes_system_headers = false;
};

/// For people who want to see what a compiler got, and what it made of it.
struct Listing {
  TranslationUnit unit;  ///< After any rewriting for the back end.
  std::string remarks;   ///< Warnings, and for a GPU the assembler's account of the resources used.
};

/// Safe across threads.
class Compiler {
 public:
  virtual ~Compiler() = default;
  /// Everything besides the unit's text that decides the output: the compiler's build, its options, the
  /// target's features and the system headers. It must be cheap when the cache is warm.
  virtual std::vector<std::string> identity(const TranslationUnit& unit, const Target& target) = 0;
  /// Throws `Status::compile` with the compiler's log, in which files have their header names.
  virtual Binary compile(const TranslationUnit& unit, const Target& target) = 0;
  virtual Listing list(const TranslationUnit& unit, const Target& target) = 0;
  /// For `kiln doctor`: its version and path. Throws, with the remedy, if it cannot be used.
  virtual std::string describe() = 0;
};

/// `memo_folder`, which may be empty or unwritable, remembers the compiler's build between runs.
std::unique_ptr<Compiler> make_nvrtc_compiler(const std::filesystem::path& memo_folder);
std::unique_ptr<Compiler> make_host_compiler();

}  // namespace kiln
