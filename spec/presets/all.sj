# Every event, with every field.
event * { recorded: yes; *: yes; }
