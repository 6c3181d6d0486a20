# Files that the host asks for by name.
kernel_files = files(
  'custom/custom.cl',
  'fusion/histogram.cl',
  'fusion/map.cl',
  'fusion/table.cl',
  'local/adaptive.cl',
  'local/channel.cl',
  'local/clahe.cl',
  'lut/grade.cl',
  'measure/integral.cl',
  'measure/scan.cl',
  'measure/statistics_array.cl',
  'measure/statistics_image.cl',
  'tone/equalize.cl',
  'tone/map_luma.cl',
  'tone/palette.cl',
  'tone/stretch.cl',
  'tone/threshold.cl',
)

embedded_kernels = custom_target('embedded-kernels',
  input: kernel_files,
  output: 'embedded-kernels.c',
  depfile: 'embedded-kernels.d',
  command: [python, files('embed.py'), '@OUTPUT@', '@DEPFILE@', '@INPUT@'],
)
