# How often each instruction, method and allocation site ran, without order or receivers.
use gc;
default { recorded: yes; env_id: yes; }

event ClassLoad { *: yes; }
event MonitorContendedEnter* { *: yes; object: no; }
event PathCounts {}
event AllocationCounts {}
