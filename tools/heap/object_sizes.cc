#include "tools/heap/object_sizes.h"

#include <algorithm>
#include <array>
#include <bit>
#include <optional>
#include <set>
#include <string_view>

namespace startrail {
namespace {

using Layout = ObjectSizes::Layout;
using Sizes = std::vector<uint64_t>;  // by class

// With and without compressed references and class pointers, and with compact headers. Of those
// that fit equally well the first counts: before JDK 15, which lacks the third, it ties with the
// second.
constexpr std::array<Layout, 6> k64BitLayouts = {
    {{4, 12, 16}, {8, 16, 24}, {8, 12, 16}, {4, 16, 24}, {4, 8, 12}, {8, 8, 12}}};
constexpr Layout k32BitLayout = {4, 8, 12};
constexpr uint64_t kMaxAlignment = 256;
// Fewer ids could all be multiples of 16 by chance.
constexpr uint64_t kObjectsToTellAlignment = 64;

// HotSpot adds fields that no dump lists to these and their subclasses, or pads them against false
// sharing. More than `most` bytes after such an object are free memory.
struct Enlarged {
  std::string_view name;
  uint64_t most;
};
constexpr uint64_t kMostHidden = 48;
constexpr uint64_t kMostPadding = 640;
constexpr std::array<Enlarged, 17> kEnlarged = {{
    {"java.lang.Class", kMostHidden},
    {"java.lang.ClassLoader", kMostHidden},
    {"java.lang.InternalError", kMostHidden},
    {"java.lang.Module", kMostHidden},
    {"java.lang.StackFrameInfo", kMostHidden},
    {"java.lang.Thread", kMostPadding},
    {"java.lang.invoke.CallSite", kMostHidden},
    {"java.lang.invoke.MemberName", kMostHidden},
    {"java.lang.invoke.MethodHandleNatives$CallSiteContext", kMostHidden},
    {"java.lang.invoke.ResolvedMethodName", kMostHidden},
    {"java.util.concurrent.ConcurrentHashMap$CounterCell", kMostPadding},
    {"java.util.concurrent.Exchanger$Node", kMostPadding},
    {"java.util.concurrent.Exchanger$Slot", kMostPadding},
    {"java.util.concurrent.ForkJoinPool", kMostPadding},
    {"java.util.concurrent.ForkJoinPool$WorkQueue", kMostPadding},
    {"java.util.concurrent.SubmissionPublisher$BufferedSubscription", kMostPadding},
    {"java.util.concurrent.atomic.Striped64$Cell", kMostPadding},
}};

uint64_t RoundUp(uint64_t bytes, uint64_t unit) { return (bytes + unit - 1) & ~(unit - 1); }

bool HasField(const HeapClass* type, std::string_view name) {
  return type != nullptr && std::ranges::count(type->fields, name, &InstanceField::name) != 0;
}

uint64_t AlignmentOf(const SizeEvidence& evidence) {
  if (evidence.objects < kObjectsToTellAlignment) return 8;
  return std::max(uint64_t{8},
                  uint64_t{1} << std::countr_zero(evidence.address_bits | kMaxAlignment));
}

// The constants of Unsafe, which the dump has as statics, give the layout away. The size of ids
// does not: the old hprof agent writes 4 bytes on any JVM.
std::optional<Layout> LayoutOfUnsafe(const ClassTable& classes) {
  const HeapClass* unsafe = classes.FindBootClass("jdk.internal.misc.Unsafe");
  if (unsafe == nullptr) unsafe = classes.FindBootClass("sun.misc.Unsafe");
  if (unsafe == nullptr) return std::nullopt;
  uint64_t scale = 0;
  uint64_t base = 0;
  for (const StaticField& field : unsafe->statics) {
    if (field.name == "ARRAY_OBJECT_INDEX_SCALE") scale = field.value;
    if (field.name == "ARRAY_BYTE_BASE_OFFSET") base = field.value;
  }
  if ((scale != 4 && scale != 8) || base < 12 || base > 24) return std::nullopt;
  return Layout{scale, std::min<uint64_t>(base - 4, 16), base};
}

// What a class itself declares.
struct Fields {
  uint64_t primitive_bytes = 0;
  uint64_t long_bytes = 0;  // of those, in longs and doubles
  uint64_t references = 0;
};

// Up to JDK 14 each class starts at a multiple of a reference's size, with its longs first and its
// references last. Only its own fields can use the 4 bytes that aligning the longs leaves.
uint64_t EndBeforeJdk15(uint64_t start, Fields own, uint64_t reference) {
  if (own.long_bytes > 0 && start % 8 != 0) {
    start += 4;
    const uint64_t small = std::min<uint64_t>(own.primitive_bytes - own.long_bytes, 4);
    own.primitive_bytes -= small;
    if (small == 0 && own.references > 0) --own.references;
  }
  return RoundUp(start + own.primitive_bytes, reference) + own.references * reference;
}

Sizes SizesFromFields(const ClassTable& classes, const Layout& layout) {
  // Hidden classes came in JDK 15, as did the layout that leaves no gap which a field could fill.
  const HeapClass* class_class = classes.FindBootClass("java.lang.Class");
  const bool fills_gaps = HasField(class_class, "classData");
  std::vector<Fields> fields;
  for (const HeapClass& type : classes.all()) {
    Fields& own = fields.emplace_back();
    for (const InstanceField& field : type.fields) {
      const uint64_t bytes = SizeOf(field.type, 0);
      own.primitive_bytes += bytes;
      own.long_bytes += bytes == 8 ? 8 : 0;
      own.references += bytes == 0 ? 1 : 0;
    }
  }
  Sizes sizes;
  for (const HeapClass& type : classes.all()) {
    std::vector<const Fields*> chain;
    for (const HeapClass* owner = &type; owner != nullptr; owner = classes.SuperOf(*owner)) {
      chain.push_back(&fields[classes.IndexOf(*owner)]);
    }
    uint64_t end = layout.header;
    for (; !chain.empty(); chain.pop_back()) {
      const Fields& own = *chain.back();
      end = fills_gaps ? end + own.primitive_bytes + own.references * layout.reference
                       : EndBeforeJdk15(end, own, layout.reference);
    }
    sizes.push_back(RoundUp(end, layout.alignment));
  }
  return sizes;
}

// For each class, the least room that one of its instances has, or 0 if that is unknown.
Sizes LeastRoom(const ClassTable& classes, const SizeEvidence& evidence) {
  // Class objects lie among the others, but are written apart from them.
  std::set<uint64_t> class_objects;
  for (const HeapClass& type : classes.all()) class_objects.insert(static_cast<uint64_t>(type.id));
  Sizes room(classes.all().size());
  for (const auto& [id, gap] : evidence.least_gaps) {
    const HeapClass* type = classes.Find(id);
    if (type == nullptr) continue;
    const auto next = class_objects.upper_bound(gap.address);
    room[classes.IndexOf(*type)] =
        next == class_objects.end() ? gap.bytes : std::min(gap.bytes, *next - gap.address);
  }
  return room;
}

size_t Matches(const Sizes& sizes, const Sizes& room) {
  size_t matches = 0;
  for (size_t type = 0; type < sizes.size(); ++type) matches += sizes[type] == room[type] ? 1 : 0;
  return matches;
}

// Then ids are addresses, and objects lie side by side in the file's order.
bool FitsTightly(const Sizes& sizes, const SizeEvidence& evidence, const Sizes& room) {
  return 4 * Matches(sizes, room) > 3 * evidence.least_gaps.size();
}

Layout FindLayout(const ClassTable& classes, const SizeEvidence& evidence, const Sizes& room,
                  size_t id_size) {
  const auto aligned = [alignment = AlignmentOf(evidence)](Layout layout) {
    layout.alignment = alignment;
    return layout;
  };
  if (const std::optional<Layout> layout = LayoutOfUnsafe(classes)) return aligned(*layout);
  if (id_size == 4) return aligned(k32BitLayout);
  const Layout best = aligned(std::ranges::max(k64BitLayouts, {}, [&](const Layout& layout) {
    return Matches(SizesFromFields(classes, aligned(layout)), room);
  }));
  return FitsTightly(SizesFromFields(classes, best), evidence, room) ? best : aligned({});
}

void AddHiddenBytes(const ClassTable& classes, const Sizes& room, Sizes& sizes) {
  Sizes most(sizes.size());
  for (const auto& [name, bytes] : kEnlarged) {
    if (const HeapClass* type = classes.FindBootClass(name)) most[classes.IndexOf(*type)] = bytes;
  }
  for (const HeapClass& type : classes.all()) {
    const size_t index = classes.IndexOf(type);
    for (const HeapClass* owner = &type; owner != nullptr; owner = classes.SuperOf(*owner)) {
      if (room[index] > sizes[index] &&
          room[index] - sizes[index] <= most[classes.IndexOf(*owner)]) {
        sizes[index] = room[index];
      }
    }
  }
}

}  // namespace

void SizeEvidence::NoteObject(ObjectId id, ObjectId type) {
  const auto address = static_cast<uint64_t>(id);
  if (last_type != ObjectId::kNone && address > last_address) {
    const Gap gap{last_address, address - last_address};
    Gap& least = least_gaps.try_emplace(last_type, gap).first->second;
    if (gap.bytes < least.bytes) least = gap;
  }
  ++objects;
  address_bits |= address;
  last_address = address;
  last_type = type;
}

ObjectSizes::ObjectSizes(const ClassTable& classes, const SizeEvidence& evidence, size_t id_size,
                         bool is_android) {
  // Android lists the header as fields of Object, also after hprof-conv has changed the version.
  if (is_android || HasField(classes.FindBootClass("java.lang.Object"), "shadow$_klass_")) {
    layout_ = k32BitLayout;
    for (const HeapClass& type : classes.all()) {
      const uint64_t declared = evidence.declared.at(type.id);
      instances_.push_back(RoundUp(std::max(declared, layout_.header), layout_.alignment));
    }
  } else {
    const Sizes room = LeastRoom(classes, evidence);
    layout_ = FindLayout(classes, evidence, room, id_size);
    instances_ = SizesFromFields(classes, layout_);
    if (FitsTightly(instances_, evidence, room)) AddHiddenBytes(classes, room, instances_);
  }
  const HeapClass* class_class = classes.FindBootClass("java.lang.Class");
  for (const HeapClass& type : classes.all()) {
    uint64_t bytes = class_class != nullptr ? instances_[classes.IndexOf(*class_class)] : 0;
    for (const StaticField& field : type.statics) {
      if (!field.name.starts_with('<')) bytes += SizeOf(field.type, layout_.reference);
    }
    class_objects_.push_back(RoundUp(bytes, layout_.alignment));
  }
}

uint64_t ObjectSizes::OfFields(uint64_t bytes) const {
  return RoundUp(layout_.header + bytes, layout_.alignment);
}

uint64_t ObjectSizes::OfArray(BasicType element, uint64_t length) const {
  return RoundUp(layout_.array_header + length * SizeOf(element, layout_.reference),
                 layout_.alignment);
}

}  // namespace startrail
