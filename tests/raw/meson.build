foreach name : ['debayer', 'balance']
  program = executable('test-' + name, name + '.c', dependencies: test_reference_dep)
  foreach tuning : tunings
    test('@0@-@1@'.format(name, tuning), program,
      env: test_env + {'CLPRIM_TUNING': tuning},
      suite: 'kernels',
      timeout: 1800,
    )
  endforeach
endforeach
