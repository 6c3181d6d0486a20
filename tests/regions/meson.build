region_tests = {
  'labels': executable('test-labels', 'labels.c',
    include_directories: '../clprim',
    link_with: clprim_rig,
    dependencies: clprim_test_deps,
  ),
  'motion': executable('test-motion', 'motion.c', dependencies: [test_reference_dep, math_dep]),
  'blobs': executable('test-blobs', 'blobs.c',
    include_directories: '../pipelines',
    link_with: pipeline_support,
    dependencies: pipeline_deps,
  ),
}
foreach name, program : region_tests
  foreach tuning : tunings
    test('@0@-@1@'.format(name, tuning), program,
      env: test_env + {'CLPRIM_TUNING': tuning},
      # The shim, which counts transfers, would lead past Oclgrind.
      suite: name == 'blobs' ? 'unit' : 'kernels',
      timeout: 900,
    )
  endforeach
endforeach
