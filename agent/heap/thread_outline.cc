// Describes the threads of a dump, and ties the roots of a walk to them and their frames.
#include <algorithm>
#include <map>
#include <utility>

#include "absl/container/flat_hash_map.h"
#include "agent/heap/outline.h"
#include "agent/jvm/jvmti.h"
#include "classfile/class_file.h"
#include "classfile/names.h"

namespace startrail {
namespace {

// The survey has whole stacks, but a thread may have moved on before the walk stopped it.
bool StackHeldStill(const SurveyedThread& surveyed, const WalkedThread& walked) {
  return std::ranges::all_of(walked.frames, [&](const auto& entry) {
    const auto depth = static_cast<size_t>(entry.first);
    return depth < surveyed.frames.size() && surveyed.frames[depth].method == entry.second.method;
  });
}

class ThreadOutliner {
 public:
  ThreadOutliner(Jni jni, Jvmti jvmti, ObjectIds& ids, HeapOutline& outline)
      : jni_(jni), jvmti_(jvmti), ids_(ids), outline_(outline) {}

  // Returns the thread's number. `surveyed` is null for a virtual thread, or a very new one.
  uint32_t Add(const SurveyedThread* surveyed, const WalkedThread& walked) {
    std::map<jint, jvmtiFrameInfo> frames = walked.frames;
    const bool held_still = surveyed != nullptr && StackHeldStill(*surveyed, walked);
    for (size_t depth = 0; held_still && depth < surveyed->frames.size(); ++depth) {
      frames.try_emplace(static_cast<jint>(depth), surveyed->frames[depth]);
    }
    HeapThread& thread = outline_.threads.emplace_back(
        HeapThread{walked.object, surveyed == nullptr ? "" : surveyed->name});
    absl::flat_hash_map<jint, uint32_t> frame_at_depth;
    for (const auto& [depth, frame] : frames) {
      thread.frames.push_back(Describe(frame));
      frame_at_depth[depth] = thread.frames.size();
    }
    const auto number = static_cast<uint32_t>(outline_.threads.size());
    for (const auto& [object, kind, depth] : walked.locals) {
      outline_.roots.push_back({object, kind, number, frame_at_depth[depth]});
    }
    if (surveyed == nullptr) return number;
    for (const auto& [type, depth] : surveyed->depth_of_class) {
      outline_.roots.push_back({type, RootKind::kStackLocal, number, held_still ? depth + 1 : 0});
    }
    return number;
  }

 private:
  const HeapFrame& Describe(const jvmtiFrameInfo& frame) {
    const auto [entry, is_new] = described_.try_emplace({frame.method, frame.location});
    if (!is_new) return entry->second;
    const LocalFrame locals(jni_);
    jclass owner = jvmti_.DeclaringClass(frame.method);
    const MemberInfo method = OrEmpty(jvmti_.DescribeMethod(frame.method));
    const int32_t line =
        (method.access_flags & kAccNative) != 0 ? HeapFrame::kNativeLine : LineOf(frame);
    return entry->second = {ids_.Of(owner), ToUtf8(method.name), ToUtf8(method.descriptor),
                            ToUtf8(OrEmpty(jvmti_.SourceFile(owner))), line};
  }

  int32_t LineOf(const jvmtiFrameInfo& frame) const {
    jvmtiLineNumberEntry nearest{-1, HeapFrame::kUnknownLine};
    for (const jvmtiLineNumberEntry& line : OrEmpty(jvmti_.LineNumbers(frame.method))) {
      if (line.start_location <= frame.location && line.start_location > nearest.start_location) {
        nearest = line;
      }
    }
    return nearest.line_number;
  }

  Jni jni_;
  Jvmti jvmti_;
  ObjectIds& ids_;
  HeapOutline& outline_;
  absl::flat_hash_map<std::pair<jmethodID, jlocation>, HeapFrame> described_;
};

}  // namespace

void OutlineThreads(Jni jni, Jvmti jvmti, ObjectIds& ids, const Survey& survey,
                    const WalkResult& walk, HeapOutline& outline) {
  absl::flat_hash_map<ObjectId, const SurveyedThread*> surveyed;
  for (const SurveyedThread& thread : survey.threads()) surveyed[thread.object] = &thread;
  ThreadOutliner outliner(jni, jvmti, ids, outline);
  absl::flat_hash_map<ObjectId, uint32_t> numbers;
  for (const auto& [thread_id, walked] : walk.threads) {
    numbers[walked.object] = outliner.Add(surveyed[walked.object], walked);
  }
  for (HeapRoot root : walk.roots) {
    if (root.kind == RootKind::kThread) {
      uint32_t& number = numbers[root.object];
      if (number == 0) number = outliner.Add(surveyed[root.object], {root.object, {}, {}});
      root.thread = number;
    }
    outline.roots.push_back(root);
  }
}

}  // namespace startrail
