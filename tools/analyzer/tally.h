// Counts tokens as the flow is decoded, and multiplies them out into a Profile. It is a visitor
// for FlowDecoder, and the inline members are the analyzer's inner loop.
#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "proto/flow_decoder.h"
#include "proto/trace.h"
#include "tools/analyzer/problems.h"
#include "tools/analyzer/profile.h"
#include "tools/analyzer/program.h"

namespace startrail {

class Tally {
 public:
  Tally(const Schema& schema, const Program& program, Problems& problems);
  ~Tally();

  // Comes before a run of words, and after any change to the flow tables.
  void SwitchTo(ThreadId thread);
  // Frees what is kept about a thread that has ended.
  void Forget(ThreadId thread);

  void Enter(const Path& path) { ++tokens_[path.first_token + kEntryNode].count; }
  void Run(Token token, uint32_t skip) {
    ++tokens_[token].count;
    if (skip != 0) Uncount(token, skip);
  }
  void Exit() { ++exits_; }
  void Operand(Token token, ClassId class_id, uint32_t length) {
    const Operands operands = program_.tables()[token].operands;
    const SiteCache& site = sites_[tokens_[token].site];
    const auto key = static_cast<uint64_t>(class_id);
    if (operands == Operands::kCallReceiver) {
      if (site.key != (thread_key_ | key)) return ChangeReceiver(token, class_id);
      ++site.change->calls;
    } else if (operands == Operands::kInstance || operands == Operands::kArray) {
      const SiteCache& found = site.key == key ? site : ChangeAllocation(token, class_id);
      AddObject(*found.allocation, found.layout.SizeOf(length));
    }
  }

  // As if the decoder had been fed this kPath word `count` times, each in its right place.
  void AddPaths(Token token, uint64_t count);

  // `top` is the method on top of the thread's stack.
  void Count(const Record& record, MethodId top);

  // Everything so far. Counting can go on afterwards.
  Profile MultiplyOut() const;

 private:
  struct TokenCount {
    uint64_t count = 0;  // runs of the path; for a method's entry node, entries
    uint32_t site = 0;   // in sites_, once the path has had an operand
  };
  struct Change : ReceiverChange {
    Site site;
    Change* next = nullptr;  // the one that followed it last time, and is likely to again
  };
  // Remembers the last class that a site saw, so that only a change can take a hash lookup.
  struct SiteCache {
    uint64_t key = UINT64_MAX;  // the class, and for a call the thread's key too
    Change* change = nullptr;
    AllocationProfile* allocation = nullptr;
    ObjectLayout layout;
  };
  struct Indexes;

  static void AddObject(AllocationProfile& allocation, uint64_t size) {
    ++allocation.objects;
    allocation.bytes += size;
    size_t size_class = 0;
    while (size_class < kObjectSizeBounds.size() && size > kObjectSizeBounds[size_class]) {
      ++size_class;
    }
    ++allocation.objects_by_size[size_class];
  }

  void CountSample(Site instruction);
  void Uncount(Token token, uint32_t skip);
  uint32_t SiteOf(Token token);
  void ChangeReceiver(Token token, ClassId class_id);
  Change* FindChange(Token token, Change* last, ClassId class_id);
  const SiteCache& ChangeAllocation(Token token, ClassId class_id);
  AllocationProfile& AllocationAt(Site site, ClassId class_id);
  void AddInstructions(Token node, uint64_t count, MethodProfile& method) const;

  const Program& program_;
  Problems& problems_;
  std::vector<TokenCount> tokens_;
  std::vector<SiteCache> sites_;  // the first matches no class
  uint64_t exits_ = 0;
  uint64_t thread_key_ = 0;  // a number for the current thread, in the upper half
  std::unique_ptr<Indexes> indexes_;
};

}  // namespace startrail
