# SPDX-License-Identifier: MIT
foreach name, its_tunings : {'cache': ['cpu'], 'ranking': ['cpu'], 'quirks': tunings}
  program = executable('test-drivers-' + name, name + '.c', 'own-cache.c',
    link_with: pipeline_support,
    dependencies: pipeline_deps,
  )
  foreach tuning : its_tunings
    test('drivers-@0@-@1@'.format(name, tuning), program,
      env: test_env + {'CLPRIM_TUNING': tuning},
      suite: 'unit',
      timeout: 600,
    )
  endforeach
endforeach
