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
  'destinations': 'unit',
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
  'warping': 'unit',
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
      # These two make hundreds of contexts, and NVIDIA's driver makes one at a time.
      timeout: name in ['endurance', 'faults'] ? 1800 : 600,
    )
  endforeach
  # As on a discrete GPU and on an integrated one, with kernels that are compiled by now.
  foreach variant, memory : {'copied': 'copy', 'mapped': 'map'}
    if name in ['buffers', 'destinations', 'embedding', 'faults', 'neighbours', 'starving',
                'streaming', 'transfers']
      is_usual = memory == 'copy' or name in ['buffers', 'embedding', 'transfers']
      test('@0@-@1@'.format(name, variant), program,
        env: test_env + {'CLPRIM_TUNING': 'cpu', 'CLPRIM_MEMORY': memory},
        suite: is_usual ? suite : 'slow',
        timeout: 600,
      )
    endif
  endforeach
endforeach
