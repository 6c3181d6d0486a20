test('fuzz', find_program('run'),
  args: [meson.current_build_dir() / 'work', '-seed=1', '-runs=20000'],
  suite: 'slow',
  timeout: 600,
)
