# What goes with the dumps that heapdump= asks for, and no probes.
use gc;

event DataDumpRequest { recorded: yes; *: yes; }
