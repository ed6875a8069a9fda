# The heap's layout at each collection, and what goes with heapdump=. It needs no probes.
use gc;

event HeapLayout { recorded: yes; *: yes; }
event DataDumpRequest { recorded: yes; *: yes; }
