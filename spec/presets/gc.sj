# JVM, thread, class and GC events. Every other preset builds on this one.
default { recorded: yes; env_id: yes; time: yes; }

event JVM* {}
event GC* { *: yes; }

# thread_id is an object id, which costs a tag.
event ThreadStart { *: yes; thread_id: no; }
event ThreadEnd {}

# The other fields of ClassLoad need the class-file hook, which turns class-data sharing off.
event ClassLoad { class_id: yes; class_name: yes; }
event ClassUnload { class_id: yes; }
