// The ids of entities and objects. They start at 1 and are never reused; 0 means "none".
#pragma once

#include <cstdint>

namespace startrail {

enum class ThreadId : uint64_t { kNone = 0 };
enum class ClassId : uint64_t { kNone = 0 };
enum class MethodId : uint64_t { kNone = 0 };
enum class ObjectId : uint64_t { kNone = 0 };

}  // namespace startrail
