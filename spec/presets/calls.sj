# Method entries and exits.
use gc;
default { recorded: yes; env_id: yes; method_id: yes; }

event ClassLoad { *: yes; }
event MethodEntry {}
event MethodExit { by_exception: yes; }
