# Method entries and exits, and the tasks that threads hand to each other.
use gc;
default { recorded: yes; env_id: yes; method_id: yes; }

event ClassLoad { *: yes; }
event MethodEntry {}
event MethodExit { by_exception: yes; }
event Task* { *: yes; }
