#pragma once

#include <string>

namespace kiln::author {

/// Makes the folder `name` in the working folder from the templates. Refuses a name that cannot be a
/// plugin's, that of a plugin which comes with Kiln, and one that is taken. A failure leaves nothing behind.
void make_plugin(const std::string& name, bool is_native);

}  // namespace kiln::author
