#include "tools/heap/trace_dumps.h"

#include <algorithm>
#include <utility>

#include "absl/strings/str_cat.h"

namespace startrail {

class TraceDumps::SpooledDump final : public Dump {
 public:
  explicit SpooledDump(Spool objects) : objects_(std::move(objects)) {}

  using Dump::SetOutline;

  absl::Status Visit(ObjectVisitor& visitor) override {
    return objects_.ForEach([&](std::string_view piece) { return DecodeObjects(piece, visitor); });
  }

 private:
  Spool objects_;
};

TraceDumps::TraceDumps(const Schema& schema, std::set<uint64_t> wanted)
    : start_type_(schema.Find("HeapDumpStart")),
      piece_type_(schema.Find("ObjectDump")),
      end_type_(schema.Find("HeapDumpEnd")),
      wanted_(std::move(wanted)) {}

TraceDumps::TraceDumps(const Schema& schema) : TraceDumps(schema, {}) {
  file_of_all_ = std::make_shared<TemporaryFile>(TemporaryFile::Storage::kCompressed);
}

void TraceDumps::Add(const Record& record) {
  if (record.type == piece_type_) {
    AddPiece(record);
  } else if (record.type == start_type_) {
    Start(record);
  } else if (record.type == end_type_) {
    End(record);
  }
}

void TraceDumps::Start(const Record& record) {
  const uint64_t number = record.Get("dump").number;
  current_.reset();
  if (!list_.Add({number, std::string(record.Get("trigger").bytes), record.Get("time").number,
                  record.Get("values").number != 0})) {
    return;
  }
  current_ = number;
  pieces_ = 0;
  const auto may_mean_it = [&](uint64_t wanted) {
    if (wanted == DumpList::kFirst) return !Choose(wanted)->complete;
    return wanted == number || wanted == DumpList::kMiddle || wanted == DumpList::kLast;
  };
  if (file_of_all_ != nullptr || std::ranges::any_of(wanted_, may_mean_it)) {
    const Spool empty = file_of_all_ != nullptr ? Spool(file_of_all_) : Spool();
    using enum HeapSection;
    kept_[number] = {{kClassNames, empty}, {kObjects, empty}, {kOutline, empty}};
  }
  DropUnwanted();
}

void TraceDumps::AddPiece(const Record& record) {
  saw_pieces_ = true;
  const uint64_t number = record.Get("dump").number;
  if (current_ != number || record.Get("piece").number != pieces_++) current_.reset();
  const auto kept = kept_.find(number);
  if (!current_ || kept == kept_.end()) return;
  const auto section = kept->second.find(static_cast<HeapSection>(record.Get("section").number));
  if (section != kept->second.end()) section->second.Append(record.Get("data").bytes);
}

void TraceDumps::End(const Record& record) {
  const uint64_t number = record.Get("dump").number;
  if (std::exchange(current_, std::nullopt) != number || record.Get("pieces").number != pieces_)
    return;
  DumpInfo& info = list_.Complete(number);
  info.objects = record.Get("objects").number;
  info.bytes = record.Get("bytes").number;
  DropUnwanted();
}

void TraceDumps::DropUnwanted() {
  if (file_of_all_ != nullptr) return;
  std::set<uint64_t> keep = {current_.value_or(0)};
  uint64_t keep_from = UINT64_MAX;
  for (const uint64_t wanted : wanted_) {
    const absl::StatusOr<DumpInfo> info = Choose(wanted);
    if (info.ok()) keep.insert(info->number);
    // Any later dump may yet become the middle one.
    if (info.ok() && wanted == DumpList::kMiddle) keep_from = info->number;
  }
  std::erase_if(kept_, [&](const auto& entry) {
    return entry.first < keep_from && !keep.contains(entry.first);
  });
}

absl::StatusOr<DumpInfo> TraceDumps::Choose(uint64_t wanted, const std::string& holder) const {
  if (!list_.all().empty()) return list_.Choose(wanted, holder);
  return absl::NotFoundError(
      saw_pieces_ ? "the start of the heap dump is not in what was read of " + holder
                  : holder + " has no heap dump; the agent option heapdump= asks for one");
}

absl::StatusOr<std::unique_ptr<Dump>> TraceDumps::Read(const DumpInfo& info) const {
  const Contents& contents = kept_.at(info.number);
  std::string encoded;
  const Spool& pieces =
      contents.at(info.complete ? HeapSection::kOutline : HeapSection::kClassNames);
  const absl::Status read = pieces.ForEach([&](std::string_view piece) {
    encoded += piece;
    return absl::OkStatus();
  });
  if (!read.ok()) return read;
  absl::StatusOr<HeapOutline> outline = DecodeOutline(encoded);
  if (!outline.ok() && !info.complete) {
    return absl::DataLossError(
        absl::StrCat("heap dump ", info.number, " ends before its first object"));
  }
  if (!outline.ok()) return outline.status();
  auto dump = std::make_unique<SpooledDump>(contents.at(HeapSection::kObjects));
  if (absl::Status status = dump->SetOutline(*std::move(outline)); !status.ok()) return status;
  return dump;
}

}  // namespace startrail
