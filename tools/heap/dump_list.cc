#include "tools/heap/dump_list.h"

#include <iterator>
#include <utility>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "spec/diagnostics.h"

namespace startrail {

absl::StatusOr<uint64_t> DumpList::ParseChoice(const std::string& text) {
  if (text == "first") return kFirst;
  if (text == "middle") return kMiddle;
  if (text == "last") return kLast;
  if (uint64_t number = 0; absl::SimpleAtoi(text, &number) && number < kLast) return number;
  return absl::InvalidArgumentError(Quote(text) +
                                    " is not a dump: give its number, or first, middle or last");
}

bool DumpList::Add(const DumpInfo& info) {
  return info.number != 0 && info.number < kLast && all_.try_emplace(info.number, info).second;
}

DumpInfo& DumpList::Complete(uint64_t number) {
  DumpInfo& info = all_.at(number);
  if (!std::exchange(info.complete, true)) complete_.push_back(number);
  return info;
}

absl::StatusOr<DumpInfo> DumpList::Choose(uint64_t wanted, std::string_view holder) const {
  const std::string lacks = std::string(holder) + " has no heap dump";
  if (all_.empty()) return absl::NotFoundError(lacks);
  if (wanted >= kLast) {
    const size_t last = (complete_.empty() ? all_.size() : complete_.size()) - 1;
    const size_t place = wanted == kFirst ? 0 : wanted == kMiddle ? last / 2 : last;
    return complete_.empty() ? std::next(all_.begin(), place)->second : all_.at(complete_[place]);
  }
  const auto next = all_.lower_bound(wanted);
  if (next != all_.end() && next->first == wanted) return next->second;
  std::string has = absl::StrCat(all_.begin()->first, " to ", all_.rbegin()->first);
  if (all_.size() == 1) has = absl::StrCat("only dump ", all_.begin()->first);
  if (next != all_.begin() && next != all_.end()) {
    has = absl::StrCat(std::prev(next)->first, " and then ", next->first);
  }
  return absl::NotFoundError(absl::StrCat(lacks, " ", wanted, "; it has ", has));
}

}  // namespace startrail
