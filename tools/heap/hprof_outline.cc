#include "tools/heap/hprof_outline.h"

#include <string>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "absl/strings/str_cat.h"
#include "classfile/names.h"
#include "tools/heap/hprof.h"

namespace startrail {
namespace {

std::string ClassName(std::string name) {
  // HotSpot writes a plus before the suffix of a hidden class, where JVMTI has a dot.
  if (const size_t plus = name.rfind("+0x"); plus != std::string::npos) name[plus] = '.';
  return name.starts_with('[') ? JavaNameOfDescriptor(name) : JavaName(name);
}

class OutlineReader {
 public:
  explicit OutlineReader(HprofInput& input) : in_(input) {}

  HprofOutline Read() {
    in_.ReadRecords([this](uint8_t tag, uint64_t end) { ReadRecord(tag, end); },
                    [this](uint8_t tag, uint64_t end) { return ReadHeapRecord(tag, end); });
    ResolveThreads();
    return std::move(result_);
  }

 private:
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

  bool ReadHeapRecord(uint8_t tag, uint64_t end) {
    const uint64_t start = in_.offset();
    const uint64_t id_size = in_.id_size();
    const auto skip_contents = [&](uint64_t bytes) {
      if (in_.offset() + bytes > end) in_.Fail("an object is longer than its segment");
      in_.Skip(bytes);
    };
    if (tag == hprof::kInstance) {
      in_.Skip(2 * id_size + 4);
      skip_contents(in_.U4());
    } else if (tag == hprof::kObjectArray) {
      in_.Skip(id_size + 4);
      skip_contents((uint64_t{in_.U4()} + 1) * id_size);
    } else if (tag == hprof::kPrimitiveArray) {
      in_.Skip(id_size + 4);
      const uint64_t length = in_.U4();
      const BasicType type = in_.Type();
      if (type == BasicType::kObject) in_.Fail("a primitive array holds objects");
      skip_contents(length * SizeOf(type, id_size));
    } else {
      if (tag == hprof::kClass) {
        ReadClass();
      } else {
        ReadRoot(tag);
      }
      result_.outline_records[start] = in_.offset() - start;
    }
    if (in_.ok()) result_.good_bytes = in_.offset();
    return true;
  }

  void ReadClass() {
    HeapClass type;
    type.id = in_.Id();
    const std::string& name = class_names_[type.id];
    type.name = name.empty() ? "<unknown class>" : name;
    in_.Skip(4);
    type.super = in_.Id();
    type.loader = in_.Id();
    const auto add_static = [&](std::string field_name, BasicType field_type) {
      const uint64_t value = in_.Number(SizeOf(field_type, in_.id_size()));
      type.statics.push_back({std::move(field_name), field_type, value});
    };
    add_static("<signers>", BasicType::kObject);
    add_static("<protectionDomain>", BasicType::kObject);
    in_.Skip(2 * in_.id_size() + 4);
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
    if (tag != hprof::kRootUnknown && (tag == 0 || tag > hprof::kRootThread)) {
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
  HprofOutline result_;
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

HprofOutline ReadHprofOutline(HprofInput& input) { return OutlineReader(input).Read(); }

}  // namespace startrail
