#include "formats/tiff/handle.hpp"

#include <array>
#include <cstdarg>
#include <cstdio>
#include <new>

#include "kiln/error.hpp"

namespace kiln::formats::tiff {
namespace {

int keep_error(TIFF* /*tiff*/, void* error, const char* /*module*/, const char* format, va_list arguments) {
  std::array<char, 256> text{};
  std::vsnprintf(text.data(), text.size(), format, arguments);
  *static_cast<std::string*>(error) = text.data();
  return 1;
}

/// Nearly all are about private tags.
int ignore_warning(TIFF* /*tiff*/, void* /*unused*/, const char* /*module*/, const char* /*format*/,
                   va_list /*arguments*/) {
  return 1;
}

}  // namespace

Handle::Handle(const std::filesystem::path& path) : file_(path) {
  const std::unique_ptr<TIFFOpenOptions, void (*)(TIFFOpenOptions*)> options(TIFFOpenOptionsAlloc(),
                                                                             TIFFOpenOptionsFree);
  if (!options) throw std::bad_alloc();
  TIFFOpenOptionsSetErrorHandlerExtR(options.get(), keep_error, &error_);
  TIFFOpenOptionsSetWarningHandlerExtR(options.get(), ignore_warning, nullptr);
  // A damaged tag may ask for any amount.
  TIFFOpenOptionsSetMaxSingleMemAlloc(options.get(), (tmsize_t{64} << 20) + 16 * file_.size());
  // Without a memory map, which a shrinking file turns into a crash, and with the strips as they are stored.
  tiff_.reset(TIFFFdOpenExt(file_.descriptor(), file_.name().c_str(), "rmc", options.get()));
  check(tiff_ != nullptr);
}

void Handle::check(bool succeeded) const {
  if (!succeeded) refuse("cannot read {} as TIFF: {}", file_.name(), error_);
}

}  // namespace kiln::formats::tiff
