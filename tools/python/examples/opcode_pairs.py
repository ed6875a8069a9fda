"""The commonest pairs of consecutive bytecodes: the candidates for superinstructions.

Usage: opcode_pairs.py TRACE
"""
import sys

import numpy as np

import startrail

CODES = max(startrail.OPCODES) + 1
pairs = np.zeros((CODES, CODES), np.int64)
last_opcode: dict[int, int] = {}  # by thread
for rows in startrail.Trace(sys.argv[1]).where(space="app").arrays("InstructionStart"):
    for thread in np.unique(rows["thread"]).tolist():
        opcodes = rows["opcode"][rows["thread"] == thread]
        if thread in last_opcode:
            pairs[last_opcode[thread], opcodes[0]] += 1
        np.add.at(pairs, (opcodes[:-1], opcodes[1:]), 1)
        last_opcode[thread] = opcodes[-1]

found = [(pairs[first, second], first, second) for first, second in np.argwhere(pairs)]
for count, first, second in sorted(found, reverse=True)[:20]:
    print(count, startrail.OPCODES[first], startrail.OPCODES[second])
