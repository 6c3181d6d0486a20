# Files that the host asks for by name.
kernel_files = files(
  'adaptive.cl',
  'channel.cl',
  'clahe.cl',
  'custom.cl',
  'equalize.cl',
  'grade.cl',
  'histogram.cl',
  'integral.cl',
  'map.cl',
  'map_luma.cl',
  'palette.cl',
  'scan.cl',
  'statistics_array.cl',
  'statistics_image.cl',
  'stretch.cl',
  'table.cl',
  'threshold.cl',
)

embedded_kernels = custom_target('embedded-kernels',
  input: kernel_files,
  output: 'embedded-kernels.c',
  depfile: 'embedded-kernels.d',
  command: [python, files('embed.py'), '@OUTPUT@', '@DEPFILE@', '@INPUT@'],
)
