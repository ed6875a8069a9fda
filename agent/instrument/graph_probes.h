// Writes the probes that record the object graph. Like those of sites, they only ever copy the
// object that an instruction works on.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>

#include "agent/core/allocation_sites.h"
#include "agent/instrument/probe_writer.h"
#include "agent/instrument/selection.h"
#include "proto/graph/graph_words.h"

namespace startrail {

class GraphProbes {
 public:
  // Without a first site it writes nothing.
  GraphProbes(const MethodBody& body, const ProbeSelection& selection, uint32_t first_site,
              ProbeWriter& out)
      : body_(body),
        first_site_(first_site),
        stores_(selection.graph && first_site != 0),
        uses_(stores_ && selection.graph_uses),
        out_(out) {}

  bool WatchesFrame() const;
  void Enter();
  void Return();
  void Catch(uint32_t exception_local);
  // exception -> exception
  void Unwind();

  // These come right before the instruction, and right after it.
  void Before(size_t index);
  void After(size_t index);
  // ..., what the instruction has made -> the same. For `new`, that is the class.
  void Allocated(size_t index, Allocation allocation);

 private:
  // What a call does to objects, where the callee has no probes.
  enum class Effect : uint8_t {
    kNone,
    kUsesTop,
    kStartsThread,
    kAccessesAt,
    kPuts,
    kComparesAndSets,
    kComparesAndExchanges,
    kCopies,
    kMayCopy,
    kSetsElement,
    kMaySetElement,
    kMayPut,
    kReflects,
    kChangesFirst,
  };

  Effect EffectOf(const Instruction& call, const MemberRef& callee) const;
  void BeforeField(const Instruction& instruction);
  void BeforeElement(const Instruction& instruction);
  void BeforeCall(const Instruction& call);
  void AfterCall(const Instruction& call);
  bool HoldsReference(const Instruction& field) const;

  // Moves the values from the stack to locals, where they outlast the instruction, and back.
  void Keep(std::span<const std::string_view> types);
  void Restore(std::span<const std::string_view> types);
  void PushKept(std::span<const std::string_view> types, size_t which);
  void Forget(std::span<const std::string_view> types);
  void Probe(ProbeCall call, uint16_t offset, GraphKind kind);
  // The same on a copy of the top of the stack.
  void ProbeTop(ProbeCall call, uint16_t offset, GraphKind kind);

  const MethodBody& body_;
  const uint32_t first_site_;
  const bool stores_;
  const bool uses_;
  ProbeWriter& out_;
  uint32_t kept_local_ = 0;
};

}  // namespace startrail
