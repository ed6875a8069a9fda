// Writes any record as one line, from its type in the schema alone.
#pragma once

#include <string>

#include "tools/analyzer/model/program.h"

namespace startrail {

struct RecordFormat {
  bool json = false;
  // Without these two, what is left does not change from one run of a program to the next.
  bool ids = true;
  bool times = true;

  // Appends the line, with its newline.
  void Append(const Program& program, ThreadId thread, const Record& record,
              std::string& out) const;
};

// A list field as JSON, such as [1,2].
std::string ListText(std::string_view packed);
// For what a field refers to: method_id gives method_name, and receiver_class receiver_class_name.
std::string NameKey(const Field& field);

}  // namespace startrail
