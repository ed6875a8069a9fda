# Turns a pprof profile, as protoc prints it, into lines that do not depend on its ids: one for each
# sample with its stack and values, one for each function, and one with the values' types and the
# fields of the whole profile.
/^[a-z_]+ \{$/ { message = $1; count[message]++; next }
/^\}$/ { message = ""; next }
/^string_table: / { text[strings++] = substr($0, 16, length($0) - 16) }
/^(time|duration)_nanos: / { times = times " " $2 }
/^default_sample_type: / { default_type = $2 }
message == "sample_type" { types = types " " $2 }
message == "sample" && $1 == "location_id:" { stack[count[message]] = $2 " " stack[count[message]] }
message == "sample" && $1 == "value:" { values[count[message]] = values[count[message]] " " $2 }
$1 == "id:" { id = $2 }
message == "location" && $1 == "function_id:" { function_at[id] = $2 }
message == "function" && $1 == "name:" { name[id] = $2 }
message == "function" && $1 == "system_name:" { system_name[id] = $2 }
message == "function" && $1 == "filename:" { file[id] = $2 }
message == "function" && $1 == "start_line:" { line[id] = $2 }
END {
  printf "#"
  words = split(types, word)
  for (i = 1; i <= words; i++) printf " %s", text[word[i]]
  print ", by " text[default_type] times
  for (sample = 1; sample <= count["sample"]; sample++) {
    words = split(stack[sample], word)
    for (i = 1; i <= words; i++) {
      used[function_at[word[i]]]
      printf "%s%s", i == 1 ? "" : ";", text[name[function_at[word[i]]]]
    }
    print values[sample]
  }
  for (id in used) print "~", text[name[id]], text[system_name[id]], text[file[id] + 0], line[id] + 0
}
