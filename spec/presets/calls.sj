# Method entries and exits, exceptions, and the tasks that threads hand to each other.
use gc;
default { recorded: yes; env_id: yes; method_id: yes; }

event ClassLoad { *: yes; }
event MethodEntry {}
event MethodExit { by_exception: yes; }
event Exception* { *: yes; obj_id: no; time: no; }
event Task* { *: yes; }
