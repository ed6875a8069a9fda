// Shows the arguments, results and messages of a trace.
#pragma once

#include <string>
#include <string_view>

#include "proto/records/java_values.h"
#include "proto/records/record.h"
#include "tools/analyzer/model/program.h"

namespace startrail {

inline constexpr std::string_view kArgumentsRecord = "MethodArguments";
inline constexpr std::string_view kResultRecord = "MethodResult";
inline constexpr std::string_view kMessageRecord = "ExceptionMessage";

inline bool HoldsValues(const RecordType& type) {
  return type.name == kArgumentsRecord || type.name == kResultRecord || type.name == kMessageRecord;
}

// For null, or a value of a primitive type.
std::string PrimitiveText(const JavaValue& value);

// Each takes the field `values`, and joins its values with commas.

// Unescaped: 42, 'c', "text", null, a.Colour.RED, int[3]@17, a.B@12
std::string ValuesAsText(const Program& program, std::string_view values);
// What JSON has no type for is an object. docs/commands.md lists them.
std::string ValuesAsJson(const Program& program, std::string_view values);
// A string without its quotes. Objects lack their ids, so that equal text means an equal value.
std::string ValuesAsKey(const Program& program, std::string_view values);
std::string ValueAsKey(const Program& program, const JavaValue& value);

}  // namespace startrail
