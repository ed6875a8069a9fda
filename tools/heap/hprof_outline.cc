#include "tools/heap/hprof_outline.h"

#include <string>
#include <utility>

#include "absl/container/flat_hash_set.h"
#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "classfile/names.h"
#include "tools/heap/hprof.h"

namespace startrail {
namespace {

std::string ClassName(std::string name) {
  // The old hprof agent and Android write dots, the agent even before a hidden class's suffix.
  if (const size_t dot = name.rfind('.'); dot != std::string::npos) {
    const bool has_suffix = absl::ascii_isdigit(name[dot + 1]);
    for (char& c : name) c = c == '.' ? '/' : c == '/' ? '.' : c;
    if (has_suffix) name[dot] = '.';
  }
  // HotSpot writes a plus before the suffix of a hidden class, where JVMTI has a dot.
  if (const size_t plus = name.rfind("+0x"); plus != std::string::npos) name[plus] = '.';
  return name.starts_with('[') ? JavaNameOfDescriptor(name) : JavaName(name);
}

class OutlineReader {
 public:
  explicit OutlineReader(HprofInput& input) : in_(input) {}

  std::vector<HprofOutline> Read() {
    while (const std::optional<HprofInput::Header> header = in_.NextRecord()) {
      if (header->holds_heap()) {
        if (!in_dump_) StartDump(*header);
        while (in_.ok() && in_.offset() < header->end) ReadHeapRecord(header->end);
      } else {
        ReadRecord(header->tag, header->end);
      }
      in_.EndRecord(*header);
      const bool ends_dump = header->tag == hprof::kHeapDump || header->tag == hprof::kHeapDumpEnd;
      if (ends_dump && in_dump_ && in_.ok()) EndDump();
    }
    if (in_dump_ || dumps_.empty()) in_.Fail("the file ends before the end of a heap dump");
    if (in_dump_) EndDump();
    return std::move(dumps_);
  }

 private:
  static constexpr size_t kMaxDumps = 10'000;
  // Names are shared in the file but not in an outline, so a small file could ask for any amount.
  static constexpr uint64_t kMaxCopiedBytes = uint64_t{2} << 30;

  bool Spend(uint64_t bytes) {
    copied_bytes_ += bytes;
    if (copied_bytes_ <= kMaxCopiedBytes) return true;
    in_.Fail("names and stack frames are over the limit of 2 GB");
    return false;
  }

  std::string Name() {
    const std::string& name = strings_[in_.Id()];
    return Spend(name.size()) ? name : "";
  }

  void StartDump(const HprofInput::Header& header) {
    if (dumps_.size() == kMaxDumps) return in_.Fail("dumps are over the limit of 10,000");
    in_dump_ = true;
    result_ = {};
    result_.microseconds = header.microseconds;
    result_.start = header.start;
    classes_seen_.clear();
    thread_by_serial_.clear();
    stack_of_thread_.clear();
  }

  void EndDump() {
    in_dump_ = false;
    result_.complete = in_.ok();
    ResolveThreads();
    dumps_.push_back(std::move(result_));
  }

  void ReadRecord(uint8_t tag, uint64_t end) {
    if (tag == hprof::kString) {
      const ObjectId id = in_.Id();
      strings_[id] = ToUtf8(in_.Text(end - in_.offset()));
    } else if (tag == hprof::kLoadClass) {
      const uint32_t serial = in_.U4();
      const ObjectId id = class_by_serial_[serial] = in_.Id();
      in_.Skip(4);
      class_names_[id] = ClassName(Name());
    } else if (tag == hprof::kFrame) {
      const ObjectId id = in_.Id();
      HeapFrame frame{ObjectId::kNone, Name(), Name(), Name()};
      frame.class_id = class_by_serial_[in_.U4()];
      frame.line = static_cast<int32_t>(in_.U4());
      frames_[id] = std::move(frame);
    } else if (tag == hprof::kStackTrace) {
      std::vector<ObjectId>& frames = stacks_[in_.U4()];
      in_.Skip(4);
      for (uint32_t left = in_.U4(); left > 0 && in_.ok() && in_.offset() < end; --left) {
        frames.push_back(in_.Id());
      }
    }
  }

  void ReadHeapRecord(uint64_t end) {
    const auto tag = static_cast<uint8_t>(in_.Number(1));
    const uint64_t start = in_.offset();
    const uint64_t id_size = in_.id_size();
    const auto skip_contents = [&](uint64_t bytes) {
      if (in_.offset() + bytes > end) in_.Fail("an object is longer than its segment");
      in_.Skip(bytes);
    };
    if (tag == hprof::kInstance) {
      const ObjectId id = in_.Id();
      in_.Skip(4);
      result_.evidence.NoteObject(id, in_.Id());
      skip_contents(in_.U4());
    } else if (tag == hprof::kObjectArray) {
      result_.evidence.NoteObject(in_.Id(), ObjectId::kNone);
      in_.Skip(4);
      skip_contents((uint64_t{in_.U4()} + 1) * id_size);
    } else if (tag == hprof::kPrimitiveArray || tag == hprof::kPrimitiveArrayWithoutData) {
      result_.evidence.NoteObject(in_.Id(), ObjectId::kNone);
      in_.Skip(4);
      const uint64_t length = in_.U4();
      const BasicType type = in_.Type();
      if (type == BasicType::kObject) in_.Fail("a primitive array holds objects");
      if (tag == hprof::kPrimitiveArray) skip_contents(length * SizeOf(type, id_size));
    } else {
      if (tag == hprof::kClass) {
        ReadClass();
      } else if (tag == hprof::kHeapInfo || tag == hprof::kUnreachable) {
        in_.Skip(tag == hprof::kHeapInfo ? 4 + id_size : id_size);
      } else {
        ReadRoot(tag);
      }
      result_.outline_records[start] = in_.offset() - start;
    }
    if (in_.ok()) result_.good_bytes = in_.offset();
  }

  void ReadClass() {
    HeapClass type;
    type.id = in_.Id();
    const std::string& name = class_names_[type.id];
    type.name = name.empty() || !Spend(name.size()) ? "<unknown class>" : name;
    in_.Skip(4);
    type.super = in_.Id();
    type.loader = in_.Id();
    const auto add_static = [&](std::string field_name, BasicType field_type) {
      const uint64_t value = in_.Number(SizeOf(field_type, in_.id_size()));
      type.statics.push_back({std::move(field_name), field_type, value});
    };
    add_static("<signers>", BasicType::kObject);
    add_static("<protectionDomain>", BasicType::kObject);
    in_.Skip(2 * in_.id_size());
    result_.evidence.declared[type.id] = in_.U4();
    for (uint64_t left = in_.Number(2); left > 0 && in_.ok(); --left) {
      std::string label = absl::StrCat("<constant ", in_.Number(2), ">");
      add_static(std::move(label), in_.Type());
    }
    for (uint64_t left = in_.Number(2); left > 0 && in_.ok(); --left) {
      std::string field_name = Name();
      add_static(std::move(field_name), in_.Type());
    }
    for (uint64_t left = in_.Number(2); left > 0 && in_.ok(); --left) {
      type.fields.push_back({Name(), in_.Type()});
    }
    // Some versions of HotSpot write array classes twice.
    if (in_.ok() && classes_seen_.insert(type.id).second) {
      result_.outline.classes.push_back(std::move(type));
    }
  }

  // Leaves the file's serial number of the thread in `thread`.
  void ReadRoot(uint8_t tag) {
    HeapRoot root;
    const bool is_androids = tag >= hprof::kRootInternedString && tag <= hprof::kRootJniMonitor;
    if (tag != hprof::kRootUnknown && !is_androids && (tag == 0 || tag > hprof::kRootThread)) {
      in_.Fail(absl::StrCat("unknown record 0x", absl::Hex(tag), " in the heap dump"));
    }
    root.object = in_.Id();
    if (tag == hprof::kRootJniGlobal) {
      root.kind = RootKind::kJniGlobal;
      in_.Skip(in_.id_size());
    } else if (tag == hprof::kRootJniLocal || tag == hprof::kRootJavaFrame) {
      root.kind = tag == hprof::kRootJniLocal ? RootKind::kJniLocal : RootKind::kStackLocal;
      root.thread = in_.U4();
      root.frame = in_.U4() + 1;
    } else if (tag == hprof::kRootNativeStack || tag == hprof::kRootThreadBlock) {
      root.thread = in_.U4();
    } else if (tag == hprof::kRootStickyClass) {
      root.kind = RootKind::kSystemClass;
    } else if (tag == hprof::kRootMonitor) {
      root.kind = RootKind::kMonitor;
    } else if (tag == hprof::kRootJniMonitor) {
      root.kind = RootKind::kMonitor;
      root.thread = in_.U4();
      in_.Skip(4);
    } else if (tag == hprof::kRootThread) {
      root.kind = RootKind::kThread;
      root.thread = in_.U4();
      result_.outline.threads.push_back({root.object, ""});
      stack_of_thread_.push_back(in_.U4());
      thread_by_serial_[root.thread] = static_cast<uint32_t>(stack_of_thread_.size());
    }
    if (in_.ok()) result_.outline.roots.push_back(root);
  }

  void ResolveThreads() {
    std::vector<HeapThread>& threads = result_.outline.threads;
    for (size_t i = 0; i < threads.size(); ++i) {
      for (const ObjectId id : stacks_[stack_of_thread_[i]]) {
        const HeapFrame& frame = frames_[id];
        if (!Spend(sizeof frame + frame.method.size() + frame.descriptor.size() +
                   frame.source_file.size())) {
          break;
        }
        threads[i].frames.push_back(frame);
      }
    }
    for (HeapRoot& root : result_.outline.roots) {
      if (root.thread != 0) root.thread = thread_by_serial_[root.thread];
      if (root.thread == 0 || root.frame > threads[root.thread - 1].frames.size()) root.frame = 0;
    }
  }

  HprofInput& in_;
  std::vector<HprofOutline> dumps_;
  bool in_dump_ = false;
  HprofOutline result_;  // of the dump that is being read
  uint64_t copied_bytes_ = 0;
  absl::flat_hash_map<ObjectId, std::string> strings_;
  absl::flat_hash_map<ObjectId, std::string> class_names_;
  absl::flat_hash_set<ObjectId> classes_seen_;
  absl::flat_hash_map<uint32_t, ObjectId> class_by_serial_;
  absl::flat_hash_map<ObjectId, HeapFrame> frames_;
  absl::flat_hash_map<uint32_t, std::vector<ObjectId>> stacks_;
  absl::flat_hash_map<uint32_t, uint32_t> thread_by_serial_;
  std::vector<uint32_t> stack_of_thread_;
};

}  // namespace

std::vector<HprofOutline> ReadHprofOutlines(HprofInput& input) {
  return OutlineReader(input).Read();
}

}  // namespace startrail
