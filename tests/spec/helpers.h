// Short ways to parse a spec and look at the result.
#pragma once

#include <string>
#include <string_view>

#include "gtest/gtest.h"
#include "spec/spec.h"

namespace startrail {

inline Spec MustParse(std::string_view text) {
  const absl::StatusOr<Spec> spec = ParseSpec(text, "test.sj");
  EXPECT_TRUE(spec.ok()) << spec.status();
  return spec.value_or(Spec());
}

inline std::string ParseError(std::string_view text) {
  return std::string(ParseSpec(text, "test.sj").status().message());
}

// "absent", "counted", or the selected fields as in "(env_id size)".
inline std::string Selected(const Spec& spec, std::string_view event) {
  const RecordType* type = spec.schema.Find(event);
  if (type == nullptr) return "absent";
  if (type->counted && type->fields.empty()) return "counted";
  std::string fields = type->names_thread ? "env_id" : "";
  for (const Field& field : type->fields) fields += (fields.empty() ? "" : " ") + field.name;
  return "(" + fields + ")";
}

}  // namespace startrail
