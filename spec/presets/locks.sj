# All monitor events, with object ids.
use gc;
default { recorded: yes; env_id: yes; }

event ThreadStart { thread_id: yes; }
event Monitor* { *: yes; }
event DataDumpRequest { *: yes; }
