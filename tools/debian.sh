# SPDX-License-Identifier: MIT
# shellcheck shell=bash disable=SC2154
# Builds the Debian packages, and tries them as a user would.

debs=$build/package

# In a copy, since dpkg-buildpackage writes in the source tree and beside it.
build_debs() {
  install_packages "${build_packages[@]}" "${packaging_packages[@]}"
  rm -rf "$debs"
  mkdir -p "$debs/clfilters"
  tar -C "$root" -c --exclude='./build*' --exclude='./.*' --exclude=__pycache__ . |
    tar -C "$debs/clfilters" -x
  (cd "$debs/clfilters" && dpkg-buildpackage --build=binary --no-sign)
  rm -rf "$debs/clfilters"
  lintian --allow-root --fail-on error,warning "$debs"/*.changes
}

# Where this machine gets debootstrap itself.
distribution_mirror() {
  apt-get download --print-uris debootstrap | sed -E "s|^'(.*)/pool/.*|\1|"
}

# Its mounts end with the command.
in_root() {
  # shellcheck disable=SC2016
  env -i PATH=/usr/sbin:/usr/bin HOME=/root DEBIAN_FRONTEND=noninteractive \
    unshare --mount sh -ec 'for part in dev proc sys; do mount --rbind "/$part" "$0/$part"; done
      exec chroot "$0" "$@"' "$@"
}

try_debs_in_a_fresh_root() {
  local fresh=$debs/root
  if (($(id -u) != 0)); then
    echo "debootstrap needs root: sudo ./run test package" >&2
    return 1
  fi
  install_packages debootstrap
  # shellcheck source=/dev/null
  debootstrap --variant=minbase "$(source /etc/os-release && echo "$VERSION_CODENAME")" "$fresh" \
    "$(distribution_mirror)" >/dev/null
  cp "$debs"/*.deb "$root/tests/usage/use-packages" "$fresh/root"
  # The packages may need the updates that they were built against.
  cp -r /etc/apt/sources.list* "$fresh/etc/apt"
  in_root "$fresh" /root/use-packages
  rm -rf "$fresh"
}
