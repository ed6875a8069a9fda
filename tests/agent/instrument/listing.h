// Prints a method's code and its flow table for people to read.
#pragma once

#include <span>
#include <string>

#include "classfile/class_file.h"
#include "classfile/code.h"
#include "proto/flow/flow.h"

namespace startrail {

Code CodeOf(const ClassFile& file, const Member& method);

// Gives each instruction a local variable whose range is that instruction. The rewriter moves the
// ranges along, and so ListCode can tell the original instructions from the probes.
void MarkInstructions(ClassFile& file, Member& method);

// A line has the original offset, or + for a probe; the offset; and the instruction. A colon after
// the offset stands for a stack map frame. The method must have been marked.
std::string ListCode(const ClassFile& file, const Member& method);

// A line has a token, the original offsets of its whole path, its flags and its operands.
std::string ListFlowTable(const Code& original, Token first_token, std::span<const FlowNode> nodes);

}  // namespace startrail
