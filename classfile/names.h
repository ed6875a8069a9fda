// Descriptors, and names as the JVM and as people write them.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "absl/container/inlined_vector.h"

namespace startrail {

struct MethodDescriptor {
  absl::InlinedVector<std::string_view, 8> parameters;  // field descriptors
  std::string_view result;                              // a field descriptor, or V
  int parameter_slots = 0;
};

std::optional<MethodDescriptor> ParseMethodDescriptor(std::string_view descriptor);

// The stack or local slots that a value of this field descriptor, or V, takes.
inline int SlotsOf(std::string_view descriptor) {
  const char letter = descriptor.size() == 1 ? descriptor.front() : 'L';
  if (letter == 'V') return 0;
  return letter == 'J' || letter == 'D' ? 2 : 1;
}

// Modified UTF-8 as UTF-8. A lone surrogate keeps its three bytes.
std::string ToUtf8(std::string_view modified);

// a/b/C$D as a.b.C$D, in UTF-8. The JVM's dot before a hidden class's suffix becomes a slash.
std::string JavaName(std::string_view internal_name);
// [La/b/C; as a.b.C[], and I as int.
std::string JavaNameOfDescriptor(std::string_view descriptor);

// `run` for javac's lambda$run$3, and any other name as it is.
std::string_view EnclosingMethodOf(std::string_view method_name);

// Where the part of a generated class's name starts that differs from run to run, as in a lambda,
// a proxy or a mock; npos for any other class.
size_t StartOfGeneratedName(std::string_view class_name);

}  // namespace startrail
