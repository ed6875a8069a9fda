// One heap dump, from a trace or an HPROF file, whose objects can be read again and again.
#pragma once

#include <utility>

#include "absl/status/status.h"
#include "proto/heap_dump.h"
#include "tools/heap/class_table.h"

namespace startrail {

class Dump {
 public:
  Dump() = default;
  Dump(const Dump&) = delete;
  Dump& operator=(const Dump&) = delete;
  virtual ~Dump() = default;

  const HeapOutline& outline() const { return outline_; }
  const ClassTable& classes() const { return classes_; }
  // Gives the same objects in the same order every time.
  virtual absl::Status Visit(ObjectVisitor& visitor) = 0;

 protected:
  absl::Status SetOutline(HeapOutline outline) {
    outline_ = std::move(outline);
    absl::StatusOr<ClassTable> classes = ClassTable::Build(outline_.classes);
    if (!classes.ok()) return classes.status();
    classes_ = *std::move(classes);
    return absl::OkStatus();
  }

 private:
  HeapOutline outline_;
  ClassTable classes_;
};

}  // namespace startrail
