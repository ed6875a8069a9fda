// Lets a JVM that inherits the agent's options see that an ancestor already uses their stream. A
// variable in the environment would do the same, but the traced program could see it.
#pragma once

#include <string>

#include "base/file_descriptor.h"

namespace startrail {

// The mark lasts as long as the descriptor.
FileDescriptor MarkAsUsed(const std::string& stream);

bool IsUsedByAncestor(const std::string& stream);

}  // namespace startrail
