# All monitor events and parks, with object ids.
use gc;
default { recorded: yes; env_id: yes; }

event ThreadStart { thread_id: yes; }
event Monitor* { *: yes; }
event ThreadPark* { *: yes; }
event DataDumpRequest { *: yes; }
