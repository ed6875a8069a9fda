#!/usr/bin/env bash
# On bare Debian 11 and 13 with only a JDK added, a plain user unpacks, traces, gates and views.
# shellcheck source=tests/packages/common.sh
source "$(dirname "$0")/common.sh"

# shellcheck disable=SC2016
mirror=$(apt-get indextargets --format '$(REPO_URI)' 'Origin: Debian' 'Label: Debian' | sort -u | sed 1q)
if ((EUID != 0)) || [[ -z $mirror ]]; then
  echo "skipped: making such systems takes root, and Debian's repository"
  exit
fi

# in_system ROOT USER COMMAND...
in_system() {
  # shellcheck disable=SC2016
  unshare --mount --pid --fork sh -ec 'mount -t proc proc "$1/proc"
    exec env -i PATH=/usr/sbin:/usr/bin:/sbin:/bin DEBIAN_FRONTEND=noninteractive "$(command -v chroot)" \
      --userspec="$0:$0" "$@"' "$2" "$1" "${@:3}"
}

for release in bullseye trixie; do
  root=$cache/$release
  if [[ ! -f $root/installed ]]; then
    rm -rf --one-file-system "$root"
    unshare --mount debootstrap --variant=minbase $release "$root" "$mirror" >/dev/null
    in_system "$root" 0 apt-get install -qq --no-install-recommends default-jdk-headless >/dev/null
    touch "$root/installed"
  fi
  rm -rf "${root:?}/home/user"
  mkdir "$root/home/user"
  cp "$source"/build/packages/startrail-*-linux-"$(uname -m)".tar.gz \
    "$source/tests/packages/first_steps.sh" "$root/home/user"
  chown -R 1000:1000 "$root/home/user"
  in_system "$root" 1000 bash /home/user/first_steps.sh
done
