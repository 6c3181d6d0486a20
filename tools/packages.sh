# SPDX-License-Identifier: MIT
# shellcheck shell=bash disable=SC2034
# Every package that ./run installs, and how it installs them.

build_packages=(
  gcc libc6-dev meson ninja-build pkg-config python3
  libgstreamer1.0-dev libgstreamer-plugins-base1.0-dev gstreamer1.0-tools
  libgstreamer-plugins-bad1.0-dev libpng-dev libyaml-dev ocl-icd-opencl-dev pocl-opencl-icd
  gobject-introspection libgirepository1.0-dev
)

packaging_packages=(build-essential debhelper lintian)

demo_packages=(
  gstreamer1.0-plugins-base gstreamer1.0-plugins-good gstreamer1.0-libav gstreamer1.0-x
  fonts-dejavu-core
)

test_packages=(
  # Tools
  clang clang-format clang-tidy libclang-rt-dev g++ git locales mypy oclgrind python3-venv
  abigail-tools clinfo shellcheck xz-utils
  # Neighbours in a pipeline
  gstreamer1.0-gl gstreamer1.0-plugins-bad gstreamer1.0-plugins-ugly libgl1-mesa-dri xauth xvfb
  gir1.2-gst-plugins-base-1.0 python3-gi python3-gst-1.0
  # Peers
  ffmpeg gstreamer1.0-opencv libopencv-core-dev libopencv-imgproc-dev libyuv-dev
  python3-matplotlib python3-opencv python3-pil python3-pyopencolorio python3-scipy python3-skimage
)

# From PyPI, since Debian 12 and Ubuntu 24.04 lack it.
ruff_requirement='ruff==0.14.*'

# From conda-forge, for ./run newest.
newest_packages=(
  c-compiler cxx-compiler meson pkg-config glib expat zlib libpng yaml
  gstreamer gst-plugins-base gst-plugins-good gst-plugins-bad ocl-icd opencl-headers pocl-cpu
  libgl-devel libegl-devel xorg-xorgproto xorg-libx11 libdrm # for gstreamer-cuda-1.0
)

# For ./run test intel: from PyPI, and from the distribution.
intel_requirements=('intel-opencl-rt==2026.1.2' 'intel-cmplr-lib-rt==2026.1.2')
gpu_compiler_packages=(intel-opencl-icd rocm-device-libs)

is_installed() {
  [[ $(dpkg-query -W -f '${db:Status-Status}\n' "$1" 2>/dev/null) =~ (^|$'\n')installed ]]
}

install_packages() {
  if ! command -v apt-get >/dev/null || ! command -v dpkg-query >/dev/null; then
    echo "This is not Debian or Ubuntu, so nothing is installed for you. If a step below fails,"
    echo "install your system's equivalents of these packages:"
    echo "$*" | fold -s -w 76 | sed 's/^/  /'
    return
  fi

  local package missing=() as_root=()
  for package in "$@"; do
    is_installed "$package" || missing+=("$package")
  done
  ((${#missing[@]})) || return 0

  if (($(id -u) != 0)); then
    if ! command -v sudo >/dev/null; then
      echo "Packages are missing, and there is no sudo. As root, run:" >&2
      echo "  apt-get install --no-install-recommends ${missing[*]}" >&2
      return 1
    fi
    as_root=(sudo)
  fi
  echo "Installing with ${as_root[*]:+sudo }apt-get: ${missing[*]}"
  # One unreachable third-party source fails the update, but need not stop the installation.
  "${as_root[@]}" apt-get update -qq || true
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get install -y -qq --no-install-recommends "${missing[@]}"
}

# Only a process whose OCL_ICD_VENDORS is FOLDER/vendors sees the driver.
install_intel_cpu_driver() {
  local folder=$1
  [[ ! -d $folder/vendors ]] || return 0
  echo "Installing ${intel_requirements[*]} with pip in $folder"
  python3 -m venv "$folder"
  "$folder/bin/pip" install --quiet --disable-pip-version-check "${intel_requirements[@]}"
  mkdir "$folder/vendors"
  echo "$folder/lib/libintelocl.so" >"$folder/vendors/intel.icd"
}

# unpack_packages FOLDER PACKAGE...: with whatever they need that the system lacks. Installing a
# driver would add its platform to every OpenCL program on the machine.
unpack_packages() {
  local folder=$1 missing package
  shift
  [[ ! -d $folder ]] || return 0
  echo "Unpacking in $folder: $*"
  missing=$(apt-get install --simulate --reinstall --no-install-recommends "$@" |
    awk '$1 == "Inst" { print $2 }')
  mkdir -p "$folder.part"
  (cd "$folder.part" && xargs apt-get download -qq -o APT::Sandbox::User="$(id -un)" <<<"$missing")
  for package in "$folder.part"/*.deb; do
    dpkg --extract "$package" "$folder.part"
    rm "$package"
  done
  mv "$folder.part" "$folder"
}
