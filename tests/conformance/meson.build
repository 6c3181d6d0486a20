gst_controller_dep = dependency('gstreamer-controller-1.0')

conformance = executable('test-conformance', 'conformance.c', 'subjects.c',
  dependencies: [test_reference_dep, gst_controller_dep],
)
conformance_subjects = [
  'clthreshold',
  'clthreshold-auto',
  'clthreshold-local',
  'cllut',
  'clhisteq',
  'cllevels',
  'clclahe',
  'clcolormap',
  'clstats',
  'clkernel',
]
# clstats' kernel has made PoCL's compiler read freed memory. Without glibc's cache of freed blocks,
# Meson's MALLOC_PERTURB_ turns that from a rare crash into a sure one.
conformance_env = {'clstats': {'GLIBC_TUNABLES': 'glibc.malloc.tcache_count=0'}}

foreach tuning : tunings
  foreach subject : conformance_subjects
    test('conformance-@0@-@1@'.format(subject, tuning), conformance,
      env: test_env + {'CLPRIM_TUNING': tuning, 'CK_RUN_CASE': subject}
        + conformance_env.get(subject, {}),
      suite: 'kernels',
      timeout: 600,
    )
  endforeach
endforeach
