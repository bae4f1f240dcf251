#include "common/json_file.hpp"

#include <kiln/json.hpp>
#include <string>

#include "formats/staging.hpp"

namespace kiln::genetics {

void write_json(Context& context, const std::filesystem::path& path, const Value& content) {
  const std::string text = to_json(content);
  formats::BinaryFile file(formats::stage(context, path));
  file.write(0, text.data(), text.size());
  file.close();
}

}  // namespace kiln::genetics
