# The one list of elements. Each has a file of its name here; see subjects.h.
elements = [
  'clbalance',
  'clblobs',
  'clblur',
  'clclahe',
  'clcolormap',
  'clconvertscale',
  'cldenoise',
  'cldebayer',
  'cledges',
  'clhisteq',
  'clkernel',
  'cllevels',
  'cllut',
  'clmorphology',
  'clmotion',
  'clredact',
  'clsharpen',
  'clstats',
  'cltensor',
  'clthreshold',
  'clwarp',
]

element_sources = []
element_macro = '-DELEMENTS='
foreach element : elements
  element_sources += element + '.c'
  element_macro += 'ELEMENT(@0@)'.format(element)
endforeach

test_elements_dep = declare_dependency(
  link_with: [
    static_library('test-subjects', 'subjects.c',
      c_args: element_macro,
      link_with: static_library('test-elements', element_sources, dependencies: test_reference_dep),
      dependencies: test_reference_dep,
    ),
  ],
  include_directories: '.',
  dependencies: test_reference_dep,
)

test('element-list',
  executable('test-element-list', 'test-list.c', dependencies: test_elements_dep),
  env: test_env,
  suite: 'unit',
)
