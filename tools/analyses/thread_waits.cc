#include "tools/analyses/thread_waits.h"

#include <algorithm>
#include <utility>

namespace startrail {

ThreadWaits::ThreadWaits(const Schema& schema)
    : kinds_{{{schema.Find("MonitorContendedEnter"), schema.Find("MonitorContendedEntered")},
              {schema.Find("MonitorWait"), schema.Find("MonitorWaited")},
              {schema.Find("ThreadPark"), schema.Find("ThreadParked")}}} {}

std::optional<ThreadWait> ThreadWaits::Take(const Record& record) {
  for (size_t kind = 0; kind < kinds_.size(); ++kind) {
    auto& [begin, end, open] = kinds_[kind];
    if (record.type == begin) {
      return std::exchange(open, ThreadWait{static_cast<ThreadWait::Kind>(kind),
                                            record.Get("time").number,
                                            std::nullopt,
                                            ClassId{record.Get("class_id").number},
                                            ObjectId{record.Get("object").number},
                                            {MethodId{record.Get("method_id").number},
                                             record.Get("offset").number}});
    }
    if (record.type != end || !open) continue;
    // Samples do not come in pairs.
    if (begin->period == 1 && end->period == 1 && begin->FindField("time") &&
        end->FindField("time")) {
      open->end = std::max(open->start, record.Get("time").number);
    }
    return std::exchange(open, std::nullopt);
  }
  return std::nullopt;
}

std::vector<ThreadWait> ThreadWaits::Unfinished() const {
  std::vector<ThreadWait> waits;
  for (const Pairing& kind : kinds_) {
    if (kind.open) waits.push_back(*kind.open);
  }
  return waits;
}

}  // namespace startrail
