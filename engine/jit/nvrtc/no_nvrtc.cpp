// Stands in for NVRTC in a build without the toolkit.
#include "jit/compiler.hpp"
#include "kiln/error.hpp"

namespace kiln {
namespace {

class MissingCompiler final : public Compiler {
 public:
  std::vector<std::string> identity(const TranslationUnit&, const Target&) override { explain(); }
  Binary compile(const TranslationUnit&, const Target&) override { explain(); }
  Listing list(const TranslationUnit&, const Target&) override { explain(); }
  std::string describe() override { explain(); }

 private:
  [[noreturn]] static void explain() {
    fail("Kiln was built without the CUDA toolkit; install it and build again to compile for a GPU");
  }
};

}  // namespace

std::unique_ptr<Compiler> make_nvrtc_compiler(const std::filesystem::path& /*memo_folder*/) {
  return std::make_unique<MissingCompiler>();
}

}  // namespace kiln
