# Each allocation, each use of an object, and each write of a reference with its target.
use alloc;

event ObjectGraph { recorded: yes; }
