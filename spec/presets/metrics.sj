# All that the metrics need: bytecode and alloc, receiver classes, monitor contention.
use bytecode;
use alloc;
default { recorded: yes; env_id: yes; }

event InstructionStart { receiver_class: yes; }
event MonitorContendedEnter* { *: yes; object: no; }
