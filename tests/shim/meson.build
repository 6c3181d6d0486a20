# SPDX-License-Identifier: MIT
test_shim_deps = [glib_dep, opencl_dep, cc.find_library('dl', required: false)]
test_shim_dep = declare_dependency(
  link_whole: static_library('test-shim', 'commands.c', 'ledger.c', 'objects.c',
    dependencies: test_shim_deps,
  ),
  # The plugin's calls must find the test's functions before the loader's.
  link_args: '-rdynamic',
  include_directories: '.',
  dependencies: test_shim_deps,
)
