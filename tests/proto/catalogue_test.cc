#include "proto/records/catalogue.h"

#include <gtest/gtest.h>

#include <set>

namespace startrail {
namespace {

// JSON lines, CSV and Python put a record's type and thread beside its fields, under these names.
TEST(Catalogue, NoFieldHasANameThatIsTaken) {
  for (const RecordType& type : Catalogue()) {
    std::set<std::string> names = {"event", "thread"};
    for (const Field& field : type.fields) {
      EXPECT_TRUE(names.insert(field.name).second) << type.name << "." << field.name;
    }
  }
}

}  // namespace
}  // namespace startrail
