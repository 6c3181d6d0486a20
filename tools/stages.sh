# SPDX-License-Identifier: MIT
# shellcheck shell=bash disable=SC2154,SC2034
# The stages of ./run test. Each runs in a subshell that stops at its first failing command.

usual_stages=(build lint suites asan oclgrind)
slow_stages=(tsan small-groups portable) # which `./run test all` adds
named_stages=(intel package)             # which run only when they are named
all_stages=("${usual_stages[@]}" "${slow_stages[@]}" "${named_stages[@]}")
build=$root/build
results=$build/results
selection=() # more arguments for `meson test`

# The tests that each stage leaves out, as patterns of their names. PoCL takes seconds to compile each
# kernel of the GPU tuning, so Oclgrind and `small-groups` check those. Under a sanitizer, one way
# through memory stands for the others in the longest tests.
declare -A left_out=(
  [suites]='^(?!drivers-|clprim-large-).*-gpu$'
  [asan]='-gpu$|^(faults|neighbours|streaming)-(cpu|mapped)$'
  [tsan]='-gpu$'
  [newest]='-gpu$'
)
# Those that the usual run leaves to `all`.
declare -A left_to_all=(
  [suites]='^faults-|^(buffers|neighbours|streaming)-(copied|mapped)$'
  [asan]='^(buffers|embedding|transfers)-(cpu|mapped)$|^(convert|drivers|neighbours|rehearsal|release|streaming)-|^kernel-changes$'
  [oclgrind]='.-cpu$'
)

configure() {
  local tree=$1
  shift
  if [[ ! -e $tree/build.ninja ]]; then
    meson setup "$tree" "$root" "$@"
  elif [[ ! -e $tree/options || $(<"$tree/options") != "$*" ]]; then
    meson configure "$tree" "$@"
  fi
  echo "$*" >"$tree/options"
}

build_with_tests() {
  configure "$@" -Dtests=enabled -Dwerror=true
  ninja -C "$1" | sed '/^\[[0-9]*\/[0-9]*\] /d'
}

# Runs `meson test` in a build tree, and keeps its log for tools/count-cases.py.
run_suites() {
  local tree=$1 status=0
  shift
  rm -f "$tree/meson-logs/$stage"*
  meson test -C "$tree" --no-rebuild --print-errorlogs --logbase "$stage" "$@" "${selection[@]}" ||
    status=$?
  cp "$tree/meson-logs/$stage"*.json "$results/$stage.json"
  return "$status"
}

# Like run_suites, but for the tests that the stage leaves out. A run with a selection or a chosen
# device leaves none out.
run_own_suites() {
  local tree=$1 names=() pattern=${left_out[$stage]:-^$}
  shift
  [[ ${CLFILTERS_TEST_THOROUGH:-} ]] || pattern+="|${left_to_all[$stage]:-^$}"
  [[ ${GST_CL_DEVICE:-} || ${#selection[@]} != 0 ]] ||
    mapfile -t names < <(meson test -C "$tree" --no-rebuild --list "$@" | sed 's/.*[ :]//' | grep -Pv -e "$pattern")
  run_suites "$tree" "$@" "${names[@]}"
}

# GStreamer's plugin scanner cannot load a sanitized plugin, so the tests scan in their own process.
# A registry that already lists the system's plugins keeps those out of that process.
build_sanitized() {
  build_with_tests "$1" -Db_sanitize="$2" -Db_lundef=false -Doptimization=1 -Ddebug=false -Dc_args=-g1
  env -u GST_PLUGIN_PATH GST_REGISTRY="$1/tests/registry.bin" gst-inspect-1.0 coreelements >/dev/null
  export GST_REGISTRY_FORK=no G_SLICE=always-malloc
  # Intel's GPU driver loads a library in a way that sanitizers abort at, even with no such GPU.
  [[ ${GST_CL_DEVICE:-} ]] || export OCL_ICD_VENDORS=${OCL_ICD_VENDORS:-pocl.icd}
}

# Prints the project's files that match any of the name patterns.
sources() {
  local pattern
  for pattern in "$@"; do
    find . \( -path './build*' -o -name .git \) -prune -o -type f -name "$pattern" -printf '%P\n'
  done
}

shell_scripts() {
  sources '*.sh'
  sources '*' | xargs -d '\n' awk 'FNR == 1 && /^#!.*[ \/](ba)?sh$/ { print FILENAME } { nextfile }'
}

# Only what the build compiles, since clang-tidy needs each file's flags.
compiled_c_files() {
  sources '*.c' | while read -r file; do
    if grep -qF "\"file\": \"../$file\"" "$build/compile_commands.json"; then echo "$file"; fi
  done
}

tidy() {
  # One of GCC's flags is an error to clang.
  mkdir -p "$build/tidy"
  sed 's/ -mstringop-strategy=libcall//' "$build/compile_commands.json" >"$build/tidy/compile_commands.json"
  compiled_c_files | xargs -d '\n' -n 4 -P "$(nproc)" clang-tidy --quiet -p "$build/tidy" 2>&1 |
    sed '/ warnings\? generated\.$/d'
}

ruff() {
  if [[ ! -x $build/venv/bin/ruff ]]; then
    echo "Installing $ruff_requirement with pip in $build/venv"
    python3 -m venv "$build/venv"
    "$build/venv/bin/pip" install --quiet --disable-pip-version-check "$ruff_requirement"
  fi
  RUFF_CACHE_DIR=$build/cache/ruff "$build/venv/bin/ruff" "$@"
}

stage_build() {
  build_with_tests "$build"
}

stage_lint() {
  configure "$build" -Dtests=enabled -Dwerror=true
  ninja -C "$build" build.ninja >/dev/null
  cd "$root" || return
  local status=0
  tidy & # beside the other linters, which use one core
  local tidying=$!
  sources '*.c' '*.h' '*.cl' '*.cu' '*.cpp' | xargs -d '\n' clang-format --dry-run -Werror || status=1
  shell_scripts | xargs -d '\n' shellcheck --external-sources || status=1
  ruff check . || status=1
  ruff format --check . || status=1
  sources '*.py' | grep -v '^tests/' |
    xargs -d '\n' mypy --cache-dir "$build/cache/mypy" || status=1
  wait "$tidying" || status=1
  return "$status"
}

stage_suites() {
  local without=()
  build_with_tests "$build"
  [[ ${CLFILTERS_TEST_THOROUGH:-} || ${#selection[@]} != 0 ]] || without=(--no-suite slow)
  [[ ${GST_CL_DEVICE:-} != gpu ]] || export CLFILTERS_TEST_EXHAUSTIVE=1
  run_own_suites "$build" "${without[@]}"
}

stage_asan() {
  build_sanitized "$build/asan" address,undefined
  # PoCL's compiler replaces the signal stack, and NVIDIA's driver maps memory in the shadow gap.
  # The leak check misreads glibc's thread-local blocks at some addresses, and then crashes.
  export ASAN_OPTIONS=use_sigaltstack=0:protect_shadow_gap=0:intercept_tls_get_addr=0
  export LSAN_OPTIONS=suppressions=$root/tools/lsan.supp:print_suppressions=0
  export UBSAN_OPTIONS=halt_on_error=1:print_stacktrace=1
  export GST_TRACERS=leaks GST_DEBUG=GST_TRACER:7
  CLFILTERS_TEST_SMALL=1 run_own_suites "$build/asan" \
    --no-suite slow --no-suite python --timeout-multiplier 3
}

stage_tsan() {
  build_sanitized "$build/tsan" thread
  export TSAN_OPTIONS=ignore_noninstrumented_modules=1
  # Older runtimes cannot start under a recent kernel's wider address randomization.
  local fixed_addresses=()
  if setarch -R true 2>/dev/null; then fixed_addresses=(--wrapper 'setarch -R'); fi
  CLFILTERS_TEST_THOROUGH='' run_own_suites "$build/tsan" --suite threads --timeout-multiplier 3 "${fixed_addresses[@]}"
}

stage_oclgrind() {
  unset GST_CL_DEVICE
  build_with_tests "$build"
  CLFILTERS_TEST_SMALL=1 run_own_suites "$build" --suite kernels --wrapper "'$root/tools/under-oclgrind'"
}

# One tuning's kernels on PoCL, on small frames.
run_small_kernels_of() {
  local names=()
  build_with_tests "$build"
  ((${#selection[@]})) ||
    mapfile -t names < <(meson test -C "$build" --list --suite kernels | grep -o "[^ ]*-$1\$")
  GST_CL_DEVICE=cpu CLFILTERS_TEST_SMALL=1 run_suites "$build" --suite kernels "${names[@]}"
}

stage_small-groups() {
  POCL_MAX_WORK_GROUP_SIZE=32 run_small_kernels_of gpu
}

stage_portable() {
  POCL_EXTRA_BUILD_FLAGS=-DCLP_PORTABLE run_small_kernels_of cpu
}

# The kernel suites on Intel's CPU driver, and then their programs through two GPU compilers.
stage_intel() {
  local prefix=$build/intel status=0
  install_intel_cpu_driver "$prefix/cpu"
  unpack_packages "$prefix/gpu" "${gpu_compiler_packages[@]}"
  build_with_tests "$build"
  rm -rf "$prefix/programs"
  mkdir "$prefix/programs"
  unset GST_CL_DEVICE OCL_ICD_FILENAMES
  OCL_ICD_VENDORS=$prefix/cpu/vendors CLPRIM_DUMP=$prefix/programs \
    run_suites "$build" --suite kernels || status=1
  python3 "$root/tools/compile-for-gpus.py" "$prefix/programs" "$prefix/gpu" "$prefix/compiled" ||
    status=1
  return "$status"
}

stage_package() {
  build_debs
  try_debs_in_a_fresh_root
}

stage_newest() {
  local prefix=$build/conda
  if ! command -v micromamba >/dev/null; then
    echo "./run newest needs micromamba: see https://mamba.readthedocs.io" >&2
    return 1
  fi
  [[ -d $prefix/conda-meta ]] ||
    micromamba create --yes --quiet --prefix "$prefix" --channel conda-forge "${newest_packages[@]}"
  set +u # conda's activation scripts read unset variables
  eval "$(micromamba shell activate --shell bash --prefix "$prefix")"
  micromamba list --prefix "$prefix" | grep -E '^ *(gstreamer|glib|pocl-cpu) '
  build_with_tests "$build/newest"
  # The peers in the `python` suite are the distribution's, and would mix two GStreamers.
  run_own_suites "$build/newest" --no-suite python --no-suite slow
}

run_stages() {
  local stage started status outcomes=()
  export XDG_CACHE_HOME=$build/cache
  rm -rf "$results"
  mkdir -p "$results" "$XDG_CACHE_HOME"
  for stage in "$@"; do
    printf '\n==== %s\n' "$stage"
    started=$SECONDS
    # Not `|| status=$?`, under which bash would ignore `set -e` inside the stage.
    set +e
    (
      set -e
      "stage_$stage"
    )
    status=$?
    set -e
    printf '==== %s took %d s\n' "$stage" $((SECONDS - started))
    outcomes+=("$stage:$status:$((SECONDS - started))")
    if [[ $stage == build && $status != 0 ]]; then break; fi
  done
  python3 "$root/tools/count-cases.py" "$results" "${outcomes[@]}"
}
