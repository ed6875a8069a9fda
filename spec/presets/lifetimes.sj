# Allocations with object ids, and frees.
use alloc;
default { recorded: yes; env_id: yes; }

event ThreadStart { thread_id: yes; }
event ObjectAlloc { obj_id: yes; }
event ObjectFree { obj_id: yes; }
