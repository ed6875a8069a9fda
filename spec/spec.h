// A spec says which events and fields a trace has, and which code it covers.
//
//   absl::StatusOr<Spec> spec = LoadSpec("metrics");  // a preset, or a file
//   if (spec->Has(RecordId::kObjectAlloc, "size")) ...
#pragma once

#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "proto/records/catalogue.h"
#include "proto/records/schema.h"
#include "spec/method_set.h"
#include "spec/scope.h"
#include "spec/window.h"

namespace startrail {

struct Spec {
  // Every entity, table and note, and the selected events with their selected fields.
  Schema schema;
  Scope scope;
  Window window;
  // Entering one of these takes a heap dump.
  MethodSet heap_dump_methods;
  // Their arguments and results are recorded, and with them the messages of all exceptions.
  MethodSet values;
  // What was asked for and cannot be recorded, as one message; empty if there is nothing.
  std::string warning;
  // The agent option of that name. A spec file cannot set it.
  bool repeatable = false;

  // Whether the event is recorded or counted.
  bool Wants(RecordId event) const;
  // Whether the event is recorded with that field. Too slow to ask once per event.
  bool Has(RecordId event, std::string_view field) const;
  // Whether the window goes by calls or throws, and which of its edges go by calls to this method.
  bool HasMethodWindow() const;
  EdgeSet WindowWatches(std::string_view class_name, std::string_view method_name) const;
  // The spec in its own syntax, without globs or defaults. It parses to the same spec.
  std::string Expand() const;
};

// Whether the flow serves only events that are counted, so that its order does not matter. The
// number of exits and the edges of a window depend on order.
bool NeedsOnlyCounters(const Schema& schema, const Window& window);

// An error starts with file:line:column, and names the cause and the nearest valid name.
absl::StatusOr<Spec> LoadSpec(std::string_view preset_or_path);
absl::StatusOr<Spec> ParseSpec(std::string_view bytes, std::string_view file_name);

}  // namespace startrail
