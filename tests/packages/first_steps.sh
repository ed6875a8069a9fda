#!/usr/bin/env bash
# What a new user does with the tarball beside this file, on a system with little but bash and a JDK.
set -euo pipefail
trap 'echo "failed: $BASH_COMMAND" >&2' ERR
cd "$(dirname "$0")"
tar -xzf startrail-*.tar.gz
PATH=$(echo "$PWD"/startrail-*/bin):$PATH

# sum takes 4 instructions to start, 9 for each number and 5 to end.
cat >Sum.java <<'END'
public class Sum {
  static int sum(int n) { int sum = 0; for (int i = 0; i < n; i++) sum += i; return sum; }
  public static void main(String[] args) { System.out.println(sum(Integer.parseInt(args[0]))); }
}
END
javac Sum.java
java "-agentpath:$(echo "$PWD"/startrail-*/lib/libstartrail.so)=spec=metrics,out=run.trail" Sum 100
startrail check run.trail
[[ $(startrail counts run.trail | awk '$1 == "Sum" && $2 == "sum" { n += $6 } END { print n }') == 909 ]]

startrail run --gate costs.tsv --method Sum.sum --update -- java Sum 100
startrail run --gate costs.tsv --method Sum.sum -- java Sum 100
status=0
startrail run --gate costs.tsv --method Sum.sum -- java Sum 200 >verdict 2>&1 || status=$?
((status != 0))
grep '909 to 1,809 bytecodes' verdict

touch address
startrail view run.trail --no-open >address 2>&1 &
trap 'kill $!' EXIT
for _ in {1..100}; do grep -q 'http://' address || sleep 0.1; done
[[ $(<address) =~ http://([0-9.]+):([0-9]+)(/[^[:space:]]*) ]]
exec 3<>"/dev/tcp/${BASH_REMATCH[1]}/${BASH_REMATCH[2]}"
printf 'GET %s HTTP/1.0\r\nHost: %s:%s\r\n\r\n' "${BASH_REMATCH[3]}" "${BASH_REMATCH[@]:1:2}" >&3
[[ $(cat <&3) == *'<title>Startrail</title>'* ]]
echo "passed as user $EUID, with $(getconf GNU_LIBC_VERSION) and $(java --full-version)"
