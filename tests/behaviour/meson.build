foreach area : ['caps', 'channels', 'depths', 'edges', 'measuring', 'stats']
  behaviour = executable('test-' + area, area + '.c', dependencies: test_reference_dep)
  foreach tuning : tunings
    test('@0@-@1@'.format(area, tuning), behaviour,
      env: test_env + {'CLPRIM_TUNING': tuning},
      suite: 'kernels',
      timeout: 600,
    )
  endforeach
endforeach

huge = executable('test-huge', 'huge.c', dependencies: test_reference_dep)
foreach tuning : tunings
  test('huge-' + tuning, huge,
    env: test_env + {'CLPRIM_TUNING': tuning},
    suite: 'slow',
    timeout: 600,
  )
endforeach

test('property-docs',
  executable('test-property-docs', 'property-docs.c', dependencies: test_elements_dep),
  env: test_env,
  suite: 'unit',
)

test('consistent-settings',
  executable('test-consistent-settings', 'consistent-settings.c', dependencies: test_support_dep),
  env: test_env,
  suite: 'threads',
  timeout: 300,
)
