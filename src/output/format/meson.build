sources += files(
  'ps-cost-output.c',
  'ps-csv.c',
  'ps-format.c',
  'ps-hex.c',
  'ps-json.c',
  'ps-text-table.c',
)
