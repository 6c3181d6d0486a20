gst_controller_dep = dependency('gstreamer-controller-1.0')

conformance = executable('test-conformance', 'conformance.c',
  dependencies: [test_elements_dep, gst_controller_dep],
)
# clstats' kernel has made PoCL's compiler read freed memory. Without glibc's cache of freed blocks,
# Meson's MALLOC_PERTURB_ turns that from a rare crash into a sure one.
conformance_env = {'clstats': {'GLIBC_TUNABLES': 'glibc.malloc.tcache_count=0'}}

foreach tuning : tunings
  foreach element : elements
    test('conformance-@0@-@1@'.format(element, tuning), conformance,
      args: element,
      env: test_env + {'CLPRIM_TUNING': tuning} + conformance_env.get(element, {}),
      suite: 'kernels',
      timeout: 600,
    )
  endforeach
endforeach
