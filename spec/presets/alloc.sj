# Allocations, with class, size and site.
use gc;
default { recorded: yes; env_id: yes; }

event ClassLoad { *: yes; }
event ObjectAlloc { class_id: yes; size: yes; is_array: yes; method_id: yes; offset: yes; }
