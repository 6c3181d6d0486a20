# SPDX-License-Identifier: MIT
test_shim_deps = [glib_dep, opencl_dep, cc.find_library('dl', required: false)]
test_shim = static_library('test-shim', 'commands.c', 'ledger.c', 'nvidia.c', 'objects.c', 'quirks.c',
  dependencies: test_shim_deps,
)
test_shim_dep = declare_dependency(
  link_whole: test_shim,
  # The plugin's calls must find the test's functions before the loader's.
  link_args: '-rdynamic',
  include_directories: '.',
  dependencies: test_shim_deps,
)

test('shim-covers-every-call', find_program('check-coverage'),
  args: [test_shim, clprim, gstcl],
  suite: 'unit',
)
