# Method entries and exits, and every instruction.
use calls;
default { recorded: yes; env_id: yes; }

event InstructionStart { method_id: yes; offset: yes; }
