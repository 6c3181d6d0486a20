# SPDX-License-Identifier: MIT
pipeline_deps = [
  test_elements_dep,
  test_shim_dep,
  gstcl_dep,
  gst_app_dep,
  dependency('gstreamer-allocators-1.0'),
]
pipeline_support = static_library('test-pipeline', 'filters.c', 'pipeline.c',
  dependencies: pipeline_deps,
)

pipeline_suites = {
  'buffers': 'unit',
  'contexts': 'unit',
  'devices': 'unit',
  'embedding': 'threads',
  'endurance': 'slow',
  'faults': 'unit',
  'framing': 'unit',
  'fusion': 'threads',
  'limits': 'unit',
  'negotiating': 'unit',
  'neighbours': 'unit',
  'processes': 'slow',
  'rehearsal': 'unit',
  'starving': 'unit',
  'streaming': 'threads',
  'tensors': 'unit',
  'transfers': 'unit',
}
foreach name, suite : pipeline_suites
  program = executable('test-' + name, name + '.c',
    link_with: pipeline_support,
    dependencies: pipeline_deps,
  )
  foreach tuning : tunings
    test('@0@-@1@'.format(name, tuning), program,
      env: test_env + {'CLPRIM_TUNING': tuning},
      suite: suite,
      timeout: 600,
    )
  endforeach
  # As on an integrated GPU. The CPU tuning's kernels are compiled by now, and run faster.
  if name in ['buffers', 'embedding', 'faults', 'neighbours', 'starving', 'streaming', 'transfers']
    test(name + '-mapped', program,
      env: test_env + {'CLPRIM_TUNING': 'cpu', 'CLPRIM_MEMORY': 'map'},
      suite: name in ['buffers', 'embedding', 'transfers'] ? suite : 'slow',
      timeout: 600,
    )
  endif
endforeach
