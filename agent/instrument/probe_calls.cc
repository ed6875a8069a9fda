#include "agent/instrument/probe_calls.h"

#include <array>
#include <utility>

namespace startrail {

MemberRef MemberOf(ProbeCall call) {
  using Signature = std::pair<std::string_view, std::string_view>;
  static constexpr std::array<Signature, kProbeCallCount> kSignatures = {{
      {"path", "(I)V"},
      {"withReceiver", "(Ljava/lang/Object;I)V"},
      {"receiver", "(Ljava/lang/Object;)V"},
      {"pathApart", "(I)V"},
      {"withReceiverApart", "(Ljava/lang/Object;I)V"},
      {"instance", "(Ljava/lang/Class;I)V"},
      {"array", "(Ljava/lang/Object;II)V"},
      {"made", "(Ljava/lang/Object;I)V"},
      {"ifCloned", "(Ljava/lang/Object;Ljava/lang/Object;)Ljava/lang/Object;"},
      {"ifSuperCloned", "(Ljava/lang/Object;Ljava/lang/Class;)Ljava/lang/Object;"},
      {"ifReaches", "(Ljava/lang/Object;II)I"},
      {"ifInherits", "(Ljava/lang/Class;II)I"},
      {"pathIf", "(II)V"},
      {"pathUnless", "(II)V"},
      {"linked", "(Ljava/lang/Object;I)I"},
      {"ifLinkedOn", "(Ljava/lang/Object;IZ)I"},
      {"ifLinkedClone", "(Ljava/lang/Object;I)Ljava/lang/Object;"},
      {"elementClass", "(Ljava/lang/Object;)Ljava/lang/Class;"},
      {"compare", "(IIII)V"},
      {"compare", "(Ljava/lang/Object;Ljava/lang/Object;II)V"},
      {"switchKey", "(II)V"},
      {"caught", "(Ljava/lang/Object;I)V"},
      {"unwound", "(Ljava/lang/Object;I)V"},
      {"unwinding", "(Ljava/lang/Object;I)V"},
      {"exception", "(Ljava/lang/Object;III)V"},
      {"values", "(Ljava/lang/Object;JLjava/lang/Object;JLjava/lang/Object;JII)V"},
      {"bits", "(F)J"},
      {"bits", "(D)J"},
      {"reached", "(I)V"},
      {"passOn", "(Ljava/lang/Throwable;)Ljava/lang/Throwable;"},
      {"report", "(Ljava/lang/Object;IIII)V"},
      {"reportClass", "(Ljava/lang/Class;IIII)V"},
      {"reportIfContended", "(Ljava/lang/Object;IIII)V"},
      {"monitor", "(Ljava/lang/Object;IIII)V"},
      {"mute", "()J"},
      {"unmute", "(J)V"},
      {"ownClass", "(Ljava/lang/String;)Ljava/lang/Class;"},
      {"isOwnClass", "(Ljava/lang/Class;)Z"},
      {"openWindow", "()V"},
      {"catchUp", "()V"},
      {"mounting", "(Ljava/lang/Object;)V"},
      {"enteringContinuation", "()V"},
      {"leftContinuation", "(Ljava/lang/Object;)V"},
      {"graphEnter", "(Ljava/lang/Object;I)V"},
      {"graphEvent", "(Ljava/lang/Object;I)V"},
      {"graphEvent", "(I)V"},
      {"graphField", "(Ljava/lang/Object;I)V"},
      {"graphStatic", "(Ljava/lang/Class;I)V"},
      {"graphElement", "(Ljava/lang/Object;II)V"},
      {"graphAccessAt", "(Ljava/lang/Object;JI)V"},
      {"graphStored", "(Ljava/lang/Object;Ljava/lang/Object;I)V"},
      {"graphStoredStatic", "(Ljava/lang/Object;Ljava/lang/Class;I)V"},
      {"graphStoredElement", "(Ljava/lang/Object;ILjava/lang/Object;I)V"},
      {"graphStoredAt", "(ZLjava/lang/Object;JLjava/lang/Object;I)V"},
      {"isSame", "(Ljava/lang/Object;Ljava/lang/Object;)Z"},
      {"graphChanged", "(Ljava/lang/Object;I)V"},
      {"graphRoot", "(Ljava/lang/Object;I)V"},
      {"graphCopying", "(Ljava/lang/Object;ILjava/lang/Object;IILjava/lang/Object;I)V"},
      {"graphCopied", "(Ljava/lang/Object;ILjava/lang/Object;III)V"},
      {"graphReflecting", "(Ljava/lang/Object;[Ljava/lang/Object;I)V"},
      {"graphReflected", "(Ljava/lang/Object;Ljava/lang/Object;[Ljava/lang/Object;I)V"},
      {"graphMayPut", "(Ljava/lang/Object;Ljava/lang/Object;JLjava/lang/Object;I)V"},
      {"graphNew", "(Ljava/lang/Class;I)V"},
      {"graphConstructing", "(Ljava/lang/Object;I)V"},
      {"graphArray", "(Ljava/lang/Object;I)V"},
      {"graphMade", "(Ljava/lang/Object;I)V"},
      {"graphArrays", "(Ljava/lang/Object;I)V"},
  }};
  const auto& [name, descriptor] = kSignatures[static_cast<size_t>(call)];
  return {kProbesClass, name, descriptor};
}

}  // namespace startrail
