#include "agent/filter/watched_tokens.h"

#include "proto/records/catalogue.h"

namespace startrail {

void WatchedTokens::Learn(const Record& record) {
  const auto id = static_cast<RecordId>(record.type->id);
  if (id == RecordId::kClass && wanted_.MayMatchClass(record.Get("name").bytes)) {
    class_names_[ClassId{record.Get("id").number}] = record.Get("name").bytes;
  } else if (id == RecordId::kMethod) {
    const auto owner = class_names_.find(ClassId{record.Get("class_id").number});
    if (owner != class_names_.end() && wanted_.Matches(owner->second, record.Get("name").bytes)) {
      methods_.insert(MethodId{record.Get("id").number});
    }
  } else if (id == RecordId::kFlowTable) {
    const auto first = static_cast<Token>(record.Get("first_token").number);
    const Token end = tables_.EndOf(first);
    // Else they may have been those of a watched method that is retired.
    if (!methods_.contains(MethodId{record.Get("method_id").number}))
      return watched_.Clear(first, end);
    watched_.GrowTo(end);
    for (Token token = first; token < end; ++token) watched_[token] = 1;
  }
}

}  // namespace startrail
